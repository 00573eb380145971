import * as z from 'zod';
import { type Connection, type Platform, Unreachable } from '../../src/model/platform.ts';
import {
  type DeleteRequest,
  type FieldTraits,
  type NestedChange,
  type ObjectType,
  type Observation,
  type Present,
  type ReadRequest,
  type TaskType,
  Untouched,
} from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { Account, type Cloud, type Item } from './cloud.ts';

export interface Link extends Connection {
  readonly cloud: Cloud;
  readonly account: Account;
}

const traitsOf = (traits: Record<string, FieldTraits>) => (path: readonly unknown[]) =>
  path.length === 1 ? traits[String(path[0])] : undefined;

function present({ id, value, version, ready, manager, author, controlled }: Item): Present {
  return {
    status: 'present',
    id,
    value,
    version: String(version),
    ready,
    manager,
    ...(author && { authorOf: () => ({ name: author }) }),
    controlled: controlled?.map((key) => [key]),
  };
}

async function readAll(
  { cloud }: Link,
  kind: string,
  requests: readonly ReadRequest[],
  readOne: (request: ReadRequest) => Observation,
) {
  try {
    await cloud.call(`read ${kind}`);
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return requests.map((): Observation => ({ status: 'not-observed', reason: error.reason, detail: error.message }));
  }
  return requests.map(readOne);
}

/** The item, if it is still as it was read. */
function unmoved({ account }: Link, live: Present) {
  const item = account.items.get(live.id!);
  if (item?.version !== Number(live.version)) throw new Untouched('it has changed since it was read');
  return item;
}

async function remove(link: Link, kind: string, { live, identity }: DeleteRequest) {
  await link.cloud.call(`delete ${kind} ${identity ?? live.id}`);
  if (link.account.items.has(live.id!)) link.account.items.delete(unmoved(link, live).id);
}

const machineOutputs = ({ id, value }: Item) => ({
  id,
  account: id,
  address: `${id}.${value.size as string}.toy`,
  adminKey: `admin-key-of-${id}`,
});

/** Its id is made by the server, and it is made in two slow steps. */
export const machineType: ObjectType<Link> = {
  kind: 'object',
  name: 'toy.machine',
  description: 'A machine.',
  schema: z.strictObject({
    size: z.string(),
    zone: z.string().optional(),
    password: z.string().optional(),
    peer: z.string().optional(),
  }),
  outputs: {
    id: { description: 'Made by the server.', stable: true },
    account: { description: 'An account that exists once the machine does.', stable: true },
    address: { description: 'Changes with its size.' },
    adminKey: { description: 'Made by the server.', stable: true, secret: true },
  },
  restartable: true,
  traits: traitsOf({
    zone: { replace: true },
    password: { writeOnly: true, secret: true },
    size: { normalize: (size) => (size as string).toLowerCase() },
  }),
  read: (link, requests) =>
    readAll(link, 'machine', requests, ({ id, pending }) => {
      const item =
        link.account.items.get(id ?? '') ??
        link.account.ofKind('machine').find(({ token }) => token === pending?.token);
      if (item === undefined) return { status: 'absent' };
      return {
        ...present(item),
        outputs: machineOutputs(item),
        attempt: pending && (item.ready ? 'finished' : 'unfinished'),
      };
    }),
  async create({ cloud, account }, { spec: { password, ...value }, token, checkpoint }, operation) {
    let item = account.items.get(checkpoint as string);
    if (item === undefined) {
      await cloud.call('create machine');
      item =
        account.ofKind('machine').find((other) => other.token === token) ?? cloud.add(account, 'machine', value, token);
      await operation.checkpoint(item.id);
    }
    await cloud.call(`boot machine ${item.id}`);
    Object.assign(item, { ready: true, password });
    cloud.accounts.set(item.id, new Account(`account-${item.id}`));
    return { id: item.id, value: item.value, outputs: machineOutputs(item) };
  },
  async update(link, { spec: { password, ...value }, live, triggered }) {
    await link.cloud.call(`update machine ${live.id}`);
    const item = unmoved(link, live);
    link.account.edit(item, value);
    Object.assign(item, { password, restarts: item.restarts + Number(triggered) });
    return { id: item.id, value: item.value, outputs: machineOutputs(item) };
  },
  delete: (link, request) => remove(link, 'machine', request),
};

function namedType(
  kind: string,
): Pick<ObjectType<Link>, 'kind' | 'identity' | 'outputs' | 'read' | 'create' | 'update' | 'delete'> {
  return {
    kind: 'object',
    identity: { fields: [['name']], of: (spec) => spec.name as string },
    outputs: { id: { description: 'Made by the server.', stable: true } },
    read: (link, requests) =>
      readAll(link, kind, requests, ({ identity, spec }) => {
        const item = link.account.named(identity!);
        if (item === undefined) return { status: 'absent' };
        const added = Object.keys(item.value).filter((key) => spec !== undefined && !(key in spec) && key !== 'name');
        return { ...present(item), outputs: { id: item.id }, added: added.map((key) => [key]) };
      }),
    async create({ cloud, account }, { spec, identity, token }) {
      await cloud.call(`create ${kind} ${identity}`);
      if (account.named(identity!)) throw new Untouched('it exists already');
      const { id, value } = cloud.add(account, kind, spec, token);
      return { id, value, outputs: { id } };
    },
    async update(link, { spec, live, identity }) {
      await link.cloud.call(`update ${kind} ${identity}`);
      const item = unmoved(link, live);
      Object.assign(item, { value: spec, version: item.version + 1 });
      return { id: item.id, value: spec, outputs: { id: item.id } };
    },
    delete: (link, request) => remove(link, kind, request),
  };
}

/** A document: fields that people add count, and those that leave the source are removed. */
export const noteType: ObjectType<Link> = {
  ...namedType('note'),
  name: 'toy.note',
  description: 'A note.',
  document: true,
  schema: z.looseObject({ name: z.string(), text: z.string().optional(), lock: z.string().optional() }),
  traits: traitsOf({ shape: { replace: true }, readers: { unordered: true }, rules: { keyedBy: ['name'] } }),
  locks: ({ lock }) => (typeof lock === 'string' ? [lock] : []),
};

/** Has a plan of its own: each of its parts is made or removed. */
export const bundleType: ObjectType<Link> = {
  ...namedType('bundle'),
  name: 'toy.bundle',
  description: 'A bundle of parts.',
  schema: z.strictObject({ name: z.string(), parts: z.array(z.string()) }),
  async preview({ cloud }, { spec, live, identity }) {
    await cloud.call(`preview bundle ${identity}`);
    const [wanted, there] = [spec.parts, live.status === 'present' ? live.value.parts : []] as string[][];
    const beyond = (these: string[], those: string[], action: NestedChange['action']) =>
      these.filter((part) => !those.includes(part)).map((address) => ({ address, action }));
    return { changes: [...beyond(wanted!, there!, 'create'), ...beyond(there!, wanted!, 'delete')] };
  },
};

const noFiles = { status: 'probed', inputs: {}, outputs: {} } as const;

export const jobType: TaskType<Link> = {
  kind: 'task',
  name: 'toy.job',
  description: 'A job with no check, which leaves only a call behind.',
  schema: z.strictObject({ name: z.string() }),
  outputs: {},
  isManual: () => false,
  isWatchful: () => false,
  probe: async (_link, specs) => specs.map(() => noFiles),
  async run({ cloud }, spec: PlainMap) {
    await cloud.call(`run job ${spec.name as string}`);
    return { probe: noFiles, outputs: {} };
  },
};

export function toyPlatform(cloud: Cloud): Platform<Link> {
  return {
    name: 'toy',
    targetSchema: z.strictObject({ account: z.string(), token: z.string().optional() }),
    secretSettings: ['token'],
    types: [machineType, noteType, bundleType, jobType],
    async connect({ settings }) {
      await cloud.call(`connect ${settings.account as string}`);
      const account = cloud.accounts.get(settings.account as string);
      if (account === undefined) throw new Unreachable('no-binding', 'there is no such account');
      return { cloud, account, pin: account.pin, close: async () => {} };
    },
  };
}
