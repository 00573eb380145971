import { archive } from './apps/archive.ts';
import { media } from './apps/media.ts';
import { orders } from './apps/orders.ts';
import { portal } from './apps/portal.ts';
import { describeApps } from './run.ts';

describeApps(orders, media, archive, portal);
