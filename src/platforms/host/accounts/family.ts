import type { Family } from '../family.ts';

export const accountFamily: Family = { types: [], finders: {} };
