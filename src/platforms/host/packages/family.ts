import type { Family } from '../family.ts';

export const packageFamily: Family = { types: [], finders: {} };
