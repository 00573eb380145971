import { batcher } from '../../../support/batcher.ts';
import { cached, groupBy } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import type { Package } from './manager.ts';
import type { Order } from './order.ts';
import { type Outcome, Transaction } from './transaction.ts';

/** By machine rather than by connection, as `sudo` is a second way to the same one. */
const queues = new Map<string | Host, (order: Order) => Promise<Outcome>>();

/** Orders that are placed together, or while the machine's last transaction is under way, share the next one. */
export async function place(order: Order): Promise<Package | undefined> {
  const outcome = await cached(queues, order.host.place ?? order.host, () => batcher(transactAll))(order);
  if (outcome instanceof Error) throw outcome;
  return outcome;
}

async function transactAll(orders: readonly Order[]): Promise<Outcome[]> {
  const outcomes = new Map<Order, Outcome>();
  for (const onHost of groupBy(orders, ({ host }) => host).values()) {
    for (const together of groupBy(onHost, ({ manager }) => manager).values())
      for (const [order, outcome] of await new Transaction(together).run()) outcomes.set(order, outcome);
  }
  return orders.map((order) => outcomes.get(order));
}
