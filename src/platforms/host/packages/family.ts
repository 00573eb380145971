import type { Family } from '../family.ts';
import { findPackages } from './find.ts';
import { packageType } from './package.ts';

export const packageFamily: Family = { types: [packageType], finders: { package: findPackages } };
