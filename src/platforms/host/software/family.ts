import type { Family } from '../family.ts';

export const softwareFamily: Family = { types: [], finders: {} };
