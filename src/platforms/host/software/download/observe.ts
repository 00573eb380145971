import type { Observation, ReadRequest, StackFacts } from '../../../../model/resource-type.ts';
import { equal, hasUnknown, isMap, type Plain, type PlainMap, type ValueMap } from '../../../../model/value.ts';
import { reportAttributes } from '../../attributes.ts';
import { quote } from '../../command.ts';
import { type Attributes, type Entry, type Host, versionOf } from '../../host.ts';
import { dataBeforeCreate, noteMadeParents } from '../../parents.ts';
import { pathFrom } from '../../paths.ts';
import { runTool } from '../../tools.ts';
import { checksumScript } from './checksum.ts';
import { AS_DOWNLOADED, headersIn, type Source, sourceIn } from './spec.ts';
import tree from './tree.sh?raw';

/** Nothing on a host says where a file came from, so the private data does. */
export type Installed = {
  readonly source: Source;
  /** Of the file, or the fingerprint of the unpacked folder. */
  readonly digest: string;
  /** The id of the release asset. */
  readonly asset?: number;
};

function installedIn(data: Plain | undefined): Installed | undefined {
  return isMap(data) ? (data.installed as Installed | undefined) : undefined;
}

export function withInstalled(data: Plain | undefined, installed: Installed): PlainMap {
  return { ...(isMap(data) && data), installed };
}

export function report(identity: string, source: Source, attributes: Attributes, like: ValueMap): PlainMap {
  return { path: identity, ...source, ...reportAttributes(attributes, like), content: AS_DOWNLOADED };
}

export async function observe(host: Host, request: ReadRequest, stack: StackFacts): Promise<Observation> {
  const { identity = '', spec, data, pending } = request;
  const path = pathFrom(host.root, identity);
  const declared = spec && sourceIn(spec);
  const hasSource = declared?.url !== undefined || declared?.github !== undefined;
  const last = (pending?.checkpoint as Installed | undefined) ?? installedIn(data);
  // A declaration of absence need not say which of the two it means.
  const unpacks = hasSource ? Boolean(declared.unpack) : last && Boolean(last.source.unpack);

  noteMadeParents(host, path, data);
  const [{ entry, canonical, missingParents }, fingerprint] = await Promise.all([
    host.inspect(path),
    unpacks === false ? undefined : fingerprintOf(host, path),
  ]);
  if (entry === undefined)
    return { status: 'absent', canonical, data: dataBeforeCreate(host, path, stack, missingParents, data) };
  if (entry.unreadable !== undefined) throw new Error(`cannot read ${path}: ${entry.unreadable}`);

  const digest = entry.kind === 'directory' ? fingerprint : entry.digest;
  const wanted = hasSource && !hasUnknown(declared) ? declared : undefined;
  const installed = (wanted && (await provenBy(host, path, entry, wanted, last))) ?? last;
  const isIntact = installed !== undefined && installed.digest === digest && entry.kind !== 'symlink';
  const like = spec === undefined || hasUnknown([spec.owner ?? null, spec.group ?? null]) ? request.recorded() : spec;
  const obstacle = obstacleAt(entry, unpacks);
  return {
    status: 'present',
    value: {
      ...report(identity, installed?.source ?? wanted ?? {}, entry, like),
      ...(!isIntact && {
        content: `${installed ? 'changed' : 'of unknown origin'} (${digest?.slice(0, 12) ?? 'no digest'})`,
      }),
      ...(obstacle && { obstacle }),
    },
    version: versionOf({ ...entry, digest }),
    canonical,
    data: installed && withInstalled(data, installed),
    outputs: { sha256: digest ?? '' },
    outdated: isIntact && wanted ? await whyOutdated(host, installed, wanted, spec as ValueMap) : undefined,
    attempt: pending && isIntact ? 'finished' : undefined,
    changedAt: entry.kind === 'directory' ? undefined : new Date(entry.changedAt * 1000).toISOString(),
  };
}

/** Undefined unless it is a folder with a manifest. */
async function fingerprintOf(host: Host, path: string): Promise<string | undefined> {
  const { stdout, stderr } = await host.query(`${tree}\n[ ! -d ${quote(path)} ] || fingerprint ${quote(path)}`);
  const complaint = stderr.split('\n').find((line) => line !== '' && !/No such file|Not a directory/.test(line));
  if (complaint !== undefined) throw new Error(`cannot read ${path}: ${complaint}`);
  return stdout.toString().trim() || undefined;
}

/** A file with the declared checksum is the download, whoever put it there. */
async function provenBy(
  host: Host,
  path: string,
  { kind, digest }: Entry,
  source: Source,
  last: Installed | undefined,
): Promise<Installed | undefined> {
  const { checksum, extract, unpack } = source;
  if (checksum === undefined || extract !== undefined || unpack || kind !== 'file' || digest === undefined)
    return undefined;
  if (checksum.startsWith('sha256:')) return checksum === `sha256:${digest}` ? { source, digest } : undefined;
  const isKnown = last?.digest === digest && last.source.checksum === checksum && last.source.extract === undefined;
  if (isKnown) return { source, digest };
  const { stdout } = await runTool(host, `checking ${path}`, checksumScript(checksum, path));
  return stdout.toString() === checksum ? { source, digest } : undefined;
}

function obstacleAt({ kind }: Entry, unpacks: boolean | undefined): string | undefined {
  const fits = kind === 'directory' ? unpacks !== false : kind !== 'special' && unpacks !== true;
  const found = kind === 'special' ? 'device, socket or pipe' : kind;
  return fits ? undefined : `a ${found} is at this path, and trueup does not destroy it: move it away first`;
}

async function whyOutdated(
  host: Host,
  installed: Installed,
  wanted: Source,
  spec: ValueMap,
): Promise<string | undefined> {
  // A field that has left the declaration is not compared, though the download depends on it.
  const essence = (source: Source): PlainMap => ({ unpack: false, strip: 0, ...source, checksum: '' });
  if (!equal(essence(installed.source), essence(wanted))) return 'its source has changed';

  const { github, checksum } = wanted;
  if (github === undefined || (github.tag ?? 'latest') !== 'latest' || checksum !== undefined) return undefined;
  if (hasUnknown([spec.token ?? null, spec.headers ?? null])) return undefined;
  const { findAsset } = await import('./github.ts');
  const { id, tag } = await findAsset(host, github, headersIn(spec as PlainMap));
  return id === installed.asset ? undefined : `the latest release is now ${tag}`;
}
