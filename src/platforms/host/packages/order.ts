import type { Operation } from '../../../model/resource-type.ts';
import type { Host } from '../host.ts';
import { isVersion, LATEST } from './inventory.ts';
import type { Manager, Package, Step } from './manager.ts';

/** One resource's part in a transaction. */
export interface Order {
  readonly host: Host;
  readonly manager: Manager;
  readonly operation: Operation;
  readonly name: string;
  /** Left out for a removal. */
  readonly wanted?: { readonly version?: string | undefined; readonly source?: string | undefined };
  /** The stamp of the package as the plan saw it. Left out if it was not there. */
  readonly seen?: string | undefined;
  /** The other packages that it may remove. */
  readonly mayRemove?: readonly string[];
}

const SHOWN_VERSIONS = 8;

/** Whether nothing is left to do. Only the tool can tell whether `latest` is reached. */
export function isFulfilled({ manager, wanted }: Order, found: Package | undefined): boolean {
  if (wanted === undefined || found === undefined) return wanted === undefined && found === undefined;
  const { version, source = found.source } = wanted;
  const hasVersion = version === undefined || version === LATEST || isVersion(version, found.version, manager);
  return hasVersion && source === found.source && found.unfinished === undefined;
}

/** Whether the lists hold what an order asks for. */
export function isOffered({ manager, wanted }: Order, offered: readonly string[]): boolean {
  const version = wanted?.version ?? LATEST;
  return offered.some((one) => version === LATEST || isVersion(version, one, manager));
}

/** What to ask of the tool. `offered` is left out if the manager does not say. Throws if it cannot be had. */
export async function stepFor(order: Order, found: Package | undefined, offered?: readonly string[]): Promise<Step> {
  const { host, manager, wanted } = order;
  const name = found?.name ?? order.name;
  if (wanted === undefined) return { action: 'remove', name };
  const action = found !== undefined && wanted.version === LATEST ? 'upgrade' : 'install';
  const isRepair =
    action === 'install' && found !== undefined && isFulfilled(order, { ...found, unfinished: undefined });
  const step = { action, name, source: wanted.source, isRepair } as const;
  const version = wanted.version === LATEST ? undefined : wanted.version;
  if (offered === undefined) return { ...step, version };

  if (version !== undefined && offered.length > 0) {
    const match = offered.includes(version) ? version : offered.find((one) => isVersion(version, one, manager));
    if (match !== undefined) return { ...step, version: match };
    const others = offered.slice(0, SHOWN_VERSIONS).join(', ') + (offered.length > SHOWN_VERSIONS ? ' and more' : '');
    throw new Error(`version ${version} of ${name} is not on offer; ${manager.name} has ${others}`);
  }
  if (offered.length > 0 || (version === undefined && (found || !manager.providers))) return step;

  const [provider, ...rivals] = (await manager.providers?.(host, name)) ?? [];
  if (provider === undefined) throw new Error(`${manager.name} has no package ${name} in the host's sources`);
  if (version !== undefined) throw new Error(`${name} is a virtual package, which has no version`);
  if (rivals.length === 0) return { ...step, name: provider };
  throw new Error(`${name} is a virtual package: declare one of ${[provider, ...rivals].join(', ')} in its place`);
}

export function heldMessage(manager: Manager): string {
  const release = manager.name === 'brew' ? 'brew unpin' : 'apt-mark unhold';
  return `it is held, and trueup never overrides that: release it with "${release}"`;
}
