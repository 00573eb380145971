import {
  type ObjectType,
  type Operation,
  type Present,
  Untouched,
  type Written,
} from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { approvedLosses } from './losses.ts';
import type { ManagerName, Package } from './manager.ts';
import { identityOf, MANAGERS, managerOn, nameIn } from './managers.ts';
import { type Memo, readPackages, reportOf } from './observe.ts';
import { heldMessage } from './order.ts';
import { place } from './queue.ts';
import { packageSchema, packageSpecOf, preparePackage } from './spec.ts';

export const packageType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.package',
  description: `A package of apt, dnf, apk, cargo, uv or Homebrew. A host's changes go in one transaction, which removes
no other package unasked. A package stays installed when its declaration is removed. See [Packages](packages.md).`,
  example: `name: nginx
version: "1.22.1"`,
  schema: packageSchema,
  outputs: { version: { description: 'The installed version, in full.', onDemand: true } },
  identity: {
    fields: [['name'], ['manager']],
    of: ({ name, manager }) => identityOf(name as string, manager as ManagerName | undefined),
  },
  onRemove: 'keep',
  spreads: true,
  // Only changes that are under way together can share a transaction.
  parallelism: 10_000,
  traits: ([field]) => (field === 'name' || field === 'version' || field === 'source' ? { exposed: true } : undefined),
  prepare: preparePackage,

  read: readPackages,
  create: (host, { spec }, operation) => install(host, spec, undefined, operation),
  update: (host, { spec, live }, operation) => install(host, spec, live, operation),

  async delete(host, { identity = '', live }, operation) {
    const { manager, isVirtual } = memoOf(live);
    if (isVirtual) return operation.notice(`it is a virtual package, so ${providerIn(live)}, which provides it, stays`);
    if (host.route !== undefined && nameIn(identity).split(':')[0] === 'openssh-server')
      throw new Untouched('it is the SSH server by which trueup comes in, and removing it would shut that out');
    const removal = { name: nameIn(identity), seen: live.version, mayRemove: approvedLosses(live) };
    await place({ host, manager: MANAGERS[manager], operation, ...removal });
  },

  review: (_action, live) =>
    live.status === 'present' && live.value.isHeld ? heldMessage(MANAGERS[memoOf(live).manager]) : undefined,
};

async function install(host: Host, spec: PlainMap, live: Present | undefined, operation: Operation): Promise<Written> {
  const { name, manager: managerName, ...wanted } = packageSpecOf(spec);
  const manager = managerOn(host, managerName);
  const actual = live && memoOf(live).isVirtual ? providerIn(live) : name;
  const found = (await place({ host, manager, operation, name: actual, wanted, seen: live?.version })) as Package;
  const isVirtual = found.name !== name && !found.aliases?.includes(name);
  return reportOf(manager, found, wanted.version === undefined ? [] : [wanted.version], isVirtual);
}

function memoOf({ data }: Present): Memo {
  return data as Memo;
}

/** A stamp starts with the package's own name. */
function providerIn({ version = '' }: Present): string {
  return version.slice(0, version.indexOf(' '));
}
