import * as z from 'zod';
import {
  type CreateRequest,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type ReadRequest,
  type Setting,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import type { PlainMap, ValueMap } from '../../../../model/value.ts';
import type { Host } from '../../host.ts';
import { pathFrom } from '../../paths.ts';
import { appearedSinceRead, changedSinceRead } from '../../untouched.ts';
import { nameIn, observeAll, traitsOf } from '../requests.ts';
import { type Entry, FSTAB } from './fstab.ts';
import { holdsPassword, isBind } from './options.ts';
import { ENTRY_FIELDS, isSameEntry, isSameIn, type Point, Survey, versionOf } from './survey.ts';
import { MountWriter } from './write.ts';

const EXPOSED = { exposed: true };

export const mountType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.mount',
  description: `A mounted file system and its line in \`/etc/fstab\`. A missing mount point is made.

Changed options are applied by a remount, and a changed source or type by unmounting first. The line is written only
once the mount has worked. It stays mounted when its declaration is removed, unless \`onRemove: delete\` is set.`,
  example: `path: /srv/data
source: LABEL=data
fstype: ext4
options: noatime,nofail`,
  schema: z.lazy(() => {
    const line = z.string().regex(/^\P{Cc}+$/u, 'must be one line of text');
    return z.strictObject({
      path: line.startsWith('/', 'must be absolute').describe('The mount point, with no symlink on the way.'),
      source: line
        .optional()
        .describe('A device, `UUID=…`, a share, or the folder to bind. Needed for a mount and for a line.'),
      fstype: z
        .string()
        .regex(/^\w[\w.,-]*$/, "must be a file system's type, such as ext4")
        .optional()
        .describe('`auto` by default.'),
      options: line.optional().describe('As for `mount -o`, with no password among them. `defaults` by default.'),
      mounted: z.boolean().optional().describe('Whether it is mounted now. True by default.'),
      fstab: z
        .union([z.boolean(), z.literal('keep')], 'must be true, false or "keep"')
        .optional()
        .describe('Whether it has a line in `/etc/fstab`. True by default. With `keep`, that is not looked after.'),
    });
  }),
  outputs: { path: { description: 'The mount point.', stable: true, derivedFrom: ['path'] } },
  onRemove: 'keep',
  spreads: true,
  // One mount may hide or hold another.
  parallelism: 1,
  identity: { fields: [['path']], of: ({ path }) => identityOf(path as string) },
  traits: traitsOf({ source: EXPOSED, fstype: EXPOSED, options: EXPOSED }),
  prepare,
  predict: ({ path = null }) => ({ path }),
  review: (action, live) =>
    action === 'delete' && live.status === 'present' && live.value.path === '/' ? 'trueup never unmounts /' : undefined,
  read(host, requests) {
    const sources = requests.map(({ spec }) => spec?.source).filter((source) => typeof source === 'string');
    return observeAll(requests, Survey.of(host, sources), observe);
  },
  async create(host, request, operation) {
    const survey = await Survey.of(host);
    if (isThere(survey.at(nameIn(request)), request.spec)) throw appearedSinceRead(request.identity);
    return write(host, survey, request, undefined, operation);
  },
  async update(host, request, operation) {
    const survey = await Survey.of(host);
    if (versionOf(survey.at(nameIn(request))) !== request.live.version) throw changedSinceRead(request.identity);
    return write(host, survey, request, entryIn(request.live.value), operation);
  },
  async delete(host, request, operation) {
    const survey = await Survey.of(host);
    const point = survey.at(nameIn(request));
    if (!isThere(point, request.live.value)) return;
    if (versionOf(point) !== request.live.version) throw changedSinceRead(request.identity);
    const writer = new MountWriter(host, survey, point.path, operation);
    await writer.unmount();
    if (request.live.value.fstab !== 'keep') await writer.setLine(undefined);
  },
};

export function identityOf(path: string): string {
  return `mount ${path}`;
}

function prepare(spec: ValueMap, { absent }: Setting): ValueMap {
  const { source, fstype = 'auto', options = 'defaults', mounted = true, fstab = true, ...rest } = spec;
  const path = typeof spec.path === 'string' ? pathFrom('/', spec.path) : (spec.path ?? null);
  if (path === '/' && (absent || mounted === false))
    throw new InvalidSpec(['path'], 'trueup never unmounts /', 'Check the path.');
  for (const field of ['source', 'options']) {
    const text = spec[field];
    if (typeof text !== 'string' || !holdsPassword(text)) continue;
    const hint = 'Put it in a file that only root reads, and name that with an option such as "credentials=".';
    throw new InvalidSpec([field], `"${field}" holds a password, which every user of the host could read`, hint);
  }
  if (absent) return { ...rest, path };
  if (mounted === false && (fstab === false || fstab === 'keep')) return { ...rest, path, mounted, fstab };
  if (source === undefined) throw new InvalidSpec(['source'], 'a mount needs "source"', 'Add what is to be mounted.');
  if (typeof source === 'string' && typeof options === 'string' && isBind(options) && !source.startsWith('/'))
    throw new InvalidSpec(['source'], 'the source of a bind mount must be absolute', 'Start it with "/".');
  return { ...rest, path, source, fstype, options, mounted, fstab };
}

function entryIn({ source, fstype, options }: ValueMap): Entry | undefined {
  const isWhole = typeof source === 'string' && typeof fstype === 'string' && typeof options === 'string';
  return isWhole ? { source, fstype, options } : undefined;
}

function isThere({ line, mount }: Point, { fstab }: ValueMap): boolean {
  return mount !== undefined || (line !== undefined && fstab !== 'keep');
}

async function observe(survey: Survey, request: ReadRequest): Promise<Observation> {
  const point = survey.at(nameIn(request));
  const { path, mount } = point;
  const like = request.spec ?? request.recorded();
  const asksForNothing = like.mounted === false && like.fstab !== true && !request.absentSpec;
  if (!isThere(point, like) && !asksForNothing) return { status: 'absent' };

  const line = like.fstab === 'keep' ? undefined : point.line;
  const [declared, recorded] = [entryIn(request.spec ?? {}), entryIn(request.recorded())];
  const shown = mount && { source: mount.source, fstype: mount.fstype, options: 'defaults' };
  const presumed = line ?? recorded ?? declared ?? shown;
  const entry = presumed && mount ? await survey.inForce(presumed, mount) : presumed;
  const fstab = like.fstab === 'keep' ? 'keep' : line !== undefined;
  const isLineBehind = line && declared && entry && isSameEntry(entry, declared) && !isSameEntry(line, declared);
  return {
    status: 'present',
    value: { path, ...(entry && speltAs(entry, [declared, recorded])), mounted: mount !== undefined, fstab },
    version: versionOf(point),
    outdated: isLineBehind ? `its line in ${FSTAB} differs from what is mounted` : undefined,
  };
}

function speltAs(entry: Entry, likes: readonly (Entry | undefined)[]): PlainMap {
  const speller = (field: keyof Entry): Entry => likes.find((like) => like && isSameIn(field, like, entry)) ?? entry;
  return Object.fromEntries(ENTRY_FIELDS.map((field) => [field, speller(field)[field]]));
}

/** The mount comes first, so that no line that would break the next boot is left by one that fails. */
async function write(
  host: Host,
  survey: Survey,
  request: CreateRequest | UpdateRequest,
  current: Entry | undefined,
  operation: Operation,
): Promise<Written> {
  const { mounted = true, fstab = true } = request.spec;
  const [path, wanted] = [nameIn(request), entryIn(request.spec)];
  const writer = new MountWriter(host, survey, path, operation);
  if (mounted === false) await writer.unmount();
  else if (wanted) await writer.mount(wanted, current);
  if (fstab === false) await writer.setLine(undefined);
  else if (fstab === true && wanted) await writer.setLine(wanted);
  return { value: { path, ...wanted, mounted, fstab }, outputs: { path } };
}
