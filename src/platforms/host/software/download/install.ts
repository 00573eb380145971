import { basename, normalize } from 'node:path/posix';
import type { PlainMap } from '../../../../model/value.ts';
import { wantedAttributes } from '../../attributes.ts';
import { quote } from '../../command.ts';
import { type Attributes, type Host, NotEmpty, type State } from '../../host.ts';
import { parseAttributes } from '../../ssh/replies.ts';
import { confirm, setMode, setOwner } from '../../ssh/steps.ts';
import { fetchAsset } from './fetch.ts';
import { findAsset } from './github.ts';
import type { Installed } from './observe.ts';
import { headersIn, type Source, sourceIn } from './spec.ts';
import { Stage } from './stage.ts';

const SHOWN_NAMES = 10;

export interface Installation {
  readonly path: string;
  readonly spec: PlainMap;
  /** An unpacked folder's digest is its fingerprint. */
  readonly expected: State | undefined;
  /** Is told what is about to be put in place. */
  readonly announce?: (installed: Installed) => Promise<void>;
}

export async function install(
  host: Host,
  { path, spec, expected, announce }: Installation,
): Promise<{ installed: Installed; attributes: Attributes }> {
  const source = sourceIn(spec);
  const stage = new Stage(host, 'download', path, expected);
  const headers = headersIn(spec);
  const asset =
    source.github &&
    (await findAsset(host, source.github, headers).catch((error: Error) =>
      Promise.reject(stage.refusal(error.message)),
    ));
  try {
    await stage.open();
    const checksum = source.checksum ?? asset?.checksum;
    await fetchAsset(stage, { url: source.url as string, headers, ...asset, checksum });
    const steps = source.unpack ? treeSteps(stage, spec) : await fileSteps(stage, spec);
    const [digest = '', stat = ''] = (await stage.run(...steps, 'stat -c %f:%u:%g:%U:%G new')).split('\n').slice(-2);
    const installed = { source, digest, ...(asset && { asset: asset.id }) };
    await announce?.(installed);
    await (source.unpack ? placeTree(stage) : placeFile(stage));
    return { installed, attributes: parseAttributes(stat.split(':')) };
  } finally {
    await stage.close();
  }
}

async function fileSteps(stage: Stage, spec: PlainMap): Promise<string[]> {
  const { extract } = spec as Source;
  const isArchive = extract !== undefined && (await stage.run('open_archive', '[ ! -d tree ] || echo opened')) !== '';
  const wanted = wantedAttributes(spec, stage.expected?.kind === 'file' ? stage.expected : undefined);
  return [
    isArchive ? `take_member ${quote(await findMember(stage, extract))}` : 'mv asset new',
    'flush_files new',
    'sha256sum <new | cut -c1-64',
    ...setOwner(wanted, 'new'),
    ...setMode(wanted.mode, 'new'),
  ];
}

/** Of several that end in the name, the one nearest the top: a program often has a namesake among its completions. */
async function findMember(stage: Stage, extract: string): Promise<string> {
  const names = (await stage.host.list(`${stage.folder}/tree`, Number.POSITIVE_INFINITY)).toSorted();
  const ending = normalize(`/${extract}`);
  const depthOf = (name: string): number => name.split('/').length;
  const matches = names.filter((name) => `/${name}`.endsWith(ending)).toSorted((a, b) => depthOf(a) - depthOf(b));
  const [best] = matches;
  if (best === undefined) {
    const alike = names.filter((name) => basename(name).includes(basename(ending)));
    throw stage.refusal(`the archive has no "${extract}"; it has ${listed(alike.length > 0 ? alike : names)}`);
  }
  const rivals = matches.filter((name) => depthOf(name) === depthOf(best));
  if (rivals.length > 1) throw stage.refusal(`the archive has several "${extract}", so give a path: ${listed(rivals)}`);
  return best;
}

function listed(names: readonly string[]): string {
  const more = names.length > SHOWN_NAMES ? `, and ${names.length - SHOWN_NAMES} more` : '';
  return (names.slice(0, SHOWN_NAMES).join(', ') || 'no files') + more;
}

function treeSteps({ path, expected }: Stage, spec: PlainMap): string[] {
  const top = wantedAttributes(spec, expected);
  return [
    'open_archive',
    `take_tree ${(spec as Source).strip ?? 0}`,
    ...setOwner(wantedAttributes(spec), '-R new'),
    `claim ${quote(path)}`,
    'sync -f new',
    'fingerprint new',
    ...setOwner(top, 'new'),
    ...setMode(top.mode, 'new'),
  ];
}

function conditions({ path, expected }: Stage): string[] {
  if (expected === undefined) return [`confirm_vacant ${quote(path)}`];
  if (expected.kind !== 'directory') return confirm([{ path, expected }]);
  const { digest = '' } = expected;
  const folder = { ...expected, digest: undefined };
  return [...confirm([{ path, expected: folder }]), `confirm_tree ${quote(digest)} ${quote(path)}`];
}

async function placeFile(stage: Stage): Promise<void> {
  const move = `mv ${stage.expected === undefined ? '-n' : '-f'}T new ${quote(stage.path)}`;
  // `mv -n` passes over a name that is taken, in some versions without a word.
  await stage.run(...conditions(stage), move, 'confirm_vacant new', 'flush_folders ..');
}

async function placeTree(stage: Stage): Promise<void> {
  const path = quote(stage.path);
  await stage.run(...conditions(stage), `swap_in ${path}`, 'no_way_back', `hand_over ${path}`, 'flush_folders ..');
}

/** Removes what was unpacked, and the folder if that leaves it empty. With `isWhole`, it is all or nothing. */
export async function removeTree(host: Host, path: string, expected: State, isWhole: boolean): Promise<boolean> {
  const stage = new Stage(host, 'remove', path, expected);
  try {
    await stage.open();
    const foreign = await stage.run(...conditions(stage), `sort_out ${quote(path)}`, 'head -n 1 foreign');
    if (isWhole && foreign !== '') throw new NotEmpty(path);
    return (await stage.run('no_way_back', `remove_ours ${quote(path)}`, `rmdir ${quote(path)} || echo stays`)) === '';
  } finally {
    await stage.close();
  }
}
