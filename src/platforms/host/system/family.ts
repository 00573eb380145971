import type { Family } from '../family.ts';

export const systemFamily: Family = { types: [], finders: {} };
