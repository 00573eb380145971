import { billing } from './apps/billing.ts';
import { fleet } from './apps/fleet.ts';
import { overrides } from './apps/overrides.ts';
import { tenants } from './apps/tenants.ts';
import { describeApps } from './run.ts';

describeApps(billing, fleet, tenants, overrides);
