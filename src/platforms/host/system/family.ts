import type { Family } from '../family.ts';
import { findServices, serviceType } from './service/type.ts';

export const systemFamily: Family = { types: [serviceType], finders: { service: findServices } };
