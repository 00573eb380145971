import { archive } from './apps/archive.ts';
import { billing } from './apps/billing.ts';
import { fleet } from './apps/fleet.ts';
import { media } from './apps/media.ts';
import { orders } from './apps/orders.ts';
import { overrides } from './apps/overrides.ts';
import { portal } from './apps/portal.ts';
import { tenants } from './apps/tenants.ts';
import { type App, expectsEdit } from './case.ts';
import { MISSED } from './missed.ts';

export const APPS: readonly App[] = [orders, media, archive, portal, billing, fleet, tenants, overrides];

/** Of the cases that expect an edit, those that are captured. Each app's test holds `MISSED` to what really happens. */
export function score() {
  const areCaptured = APPS.flatMap((app) =>
    app.cases.filter(expectsEdit).map(({ name }) => !MISSED[app.name]?.includes(name)),
  );
  const captured = areCaptured.filter(Boolean).length;
  return { captured, expected: areCaptured.length, share: captured / areCaptured.length };
}
