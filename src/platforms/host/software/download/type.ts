import { notObserved } from '../../../../model/platform.ts';
import {
  type CreateRequest,
  type DeleteRequest,
  type FieldTraits,
  type ObjectType,
  type Operation,
  type Present,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import type { Plain } from '../../../../model/value.ts';
import { attributeChanges, reportAttributes } from '../../attributes.ts';
import { type Attributes, type Host, Moved, type State, stateOf } from '../../host.ts';
import { dataAfterCreate, parentsToPrune } from '../../parents.ts';
import { pathOf } from '../../paths.ts';
import { type Installed, observe, report, withInstalled } from './observe.ts';
import { AS_DOWNLOADED, downloadSchema, prepareDownload, secretsInDownload } from './spec.ts';

const TRAITS = new Map<unknown, FieldTraits>([
  ['content', { implied: true }],
  ['absolutePath', { implied: true, directive: true }],
  ['token', { directive: true, secret: true }],
  ['headers', { directive: true, secret: true }],
  ['extract', { exposed: true }],
  ['owner', { exposed: true }],
  ['group', { exposed: true }],
  ['mode', { exposed: true }],
]);

export const downloadType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.download',
  description: `A file that the host fetches from a URL or a GitHub release, one member of an archive, or a whole
archive unpacked into a folder.

It is fetched and verified out of sight, so a failed download leaves what was there. A change to it on the host is
drift, and is mended by fetching again. A file that already has the checksum is adopted.`,
  example: `path: /usr/local/bin/rg
github: { repo: BurntSushi/ripgrep, tag: 14.1.1, asset: "*-x86_64-unknown-linux-musl.tar.gz" }
extract: rg
mode: "0755"`,
  schema: downloadSchema,
  outputs: {
    path: { description: 'The absolute path.', stable: true, derivedFrom: ['path'] },
    sha256: { description: 'The SHA-256 of the file in hex. With `unpack`, a digest of all that was unpacked.' },
  },
  parallelism: 4,
  spreads: true,
  identity: { fields: [['path']], of: (spec) => spec.path as string },
  traits: ([field]) => TRAITS.get(field),
  prepare: prepareDownload,
  predict: (spec) => ({ path: spec.absolutePath ?? spec.path ?? null }),
  secretsIn: secretsInDownload,
  review: (_action, live) => (live.status === 'present' ? (live.value.obstacle as string | undefined) : undefined),
  read: (host, requests, stack) =>
    Promise.all(requests.map((request) => observe(host, request, stack).catch(notObserved))),
  create,
  update,
  delete: remove,
};

function plannedState({ value, version }: Present): State {
  if (typeof value.obstacle === 'string') throw new Untouched(value.obstacle);
  return stateOf(version as string);
}

function written(
  host: Host,
  request: CreateRequest | UpdateRequest,
  { installed, attributes }: { installed: Installed; attributes: Attributes },
  data: Plain | undefined,
): Written {
  return {
    value: report(request.identity as string, installed.source, attributes, request.spec),
    outputs: { path: pathOf(host, request), sha256: installed.digest },
    data: withInstalled(data, installed),
  };
}

async function create(host: Host, request: CreateRequest, operation: Operation): Promise<Written> {
  const { install } = await import('./install.ts');
  const path = pathOf(host, request);
  const dataNow = (): Plain | undefined => dataAfterCreate(host, path, operation, request.data);
  const announce = (installed: Installed): Promise<void> => operation.checkpoint(installed);
  try {
    const outcome = await install(host, { path, spec: request.spec, expected: undefined, announce });
    return written(host, request, outcome, dataNow());
  } catch (error) {
    if (error instanceof Untouched) await host.prune(parentsToPrune(host, path, operation, dataNow()));
    throw error;
  }
}

async function update(host: Host, request: UpdateRequest): Promise<Written> {
  const { spec, live, changed, data } = request;
  const path = pathOf(host, request);
  const expected = plannedState(live);
  const isTree = expected.kind === 'directory';
  const inPlace = new Set<unknown>(isTree ? ['mode', 'sudo'] : ['mode', 'owner', 'group', 'sudo']);

  if (live.outdated === undefined && changed.every(([field]) => inPlace.has(field))) {
    const state = isTree ? { ...expected, digest: undefined } : expected;
    const attributes = await host.adjust(path, attributeChanges(spec, live.value, state), state);
    return { value: { ...live.value, ...reportAttributes(attributes, spec) } };
  }
  if (spec.content !== AS_DOWNLOADED)
    throw new Untouched(`${path} has changed live, and a new download would overwrite that drift, which is to be left`);
  const { install } = await import('./install.ts');
  return written(host, request, await install(host, { path, spec, expected }), data);
}

async function remove(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const path = pathOf(host, request);
  const expected = plannedState(request.live);
  const parents = parentsToPrune(host, path, operation, request.data);
  try {
    if (expected.kind !== 'directory') return await host.remove(path, expected, parents);
    const { removeTree } = await import('./install.ts');
    const isGone = await removeTree(host, path, expected, request.declaredAbsent);
    if (!isGone) operation.notice(`${path} holds files that trueup did not put there, so it stays`);
  } catch (error) {
    if (!(error instanceof Moved) || (await host.inspect(path)).entry !== undefined) throw error;
  }
  await host.prune(parents);
}
