import { quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import { queryText } from '../../tools.ts';
import { IS_BOOTED } from '../unit-reload.ts';

const PROPERTIES = [
  'Id',
  'LoadState',
  'ActiveState',
  'SubState',
  'UnitFileState',
  'FragmentPath',
  'SourcePath',
  'WantedBy',
  'RequiredBy',
  'NeedDaemonReload',
  'Type',
  'RemainAfterExit',
  'InvocationID',
] as const;

/** What `systemctl show` says. A property that does not apply is empty. */
export type Unit = Readonly<Record<(typeof PROPERTIES)[number], string>>;

const SUFFIX = /\.(?:service|socket|timer|path|target|mount|automount|swap|slice|scope|device)$/;
const LONGEST_NAME = 255;

export function fullName(name: string): string {
  return SUFFIX.test(name) ? name : `${name}.service`;
}

export function shortName(full: string): string {
  const short = full.replace(/\.service$/, '');
  return fullName(short) === full ? short : full;
}

export function isUnitName(name: string): boolean {
  const full = fullName(name);
  return full.length <= LONGEST_NAME && name !== '' && /^[\w:.\\-][\w:.\\@-]*\.[a-z]+$/.test(full);
}

export function isTemplate(name: string): boolean {
  return /^[^@]+@\.[a-z]+$/.test(name);
}

/** One unit for each full name, in order. */
export async function showUnits(host: Host, names: readonly string[]): Promise<Unit[]> {
  const [templates, others] = [names.filter(isTemplate), names.filter((name) => !isTemplate(name))];
  const script = [
    `command -v systemctl >/dev/null || { echo 'this host has no systemd: there is no "systemctl"' >&2; exit 1; }`,
    `${IS_BOOTED} || { echo 'this host was not booted with systemd' >&2; exit 1; }`,
    // `show` refuses a template, which has a file and no state.
    `for name in ${quoteAll(templates)}; do printf 'Id=%s\\nUnitFileState=%s\\n\\n' "$name" "$(systemctl is-enabled -- "$name" 2>&1)"; done`,
    others.length > 0 ? `systemctl show --property=${PROPERTIES.join()} -- ${quoteAll(others)}` : '',
  ];
  const blocks = (await queryText(host, script.join('\n'))).trim().split('\n\n').map(parseUnit);
  if (blocks.length !== names.length) throw new Error(`systemctl showed ${blocks.length} of ${names.length} units`);
  let [nextTemplate, nextOther] = [0, templates.length];
  return names.map((name) =>
    isTemplate(name) ? asTemplate(blocks[nextTemplate++] as Unit) : (blocks[nextOther++] as Unit),
  );
}

export async function showUnit(host: Host, name: string): Promise<Unit> {
  return (await showUnits(host, [name]))[0] as Unit;
}

function parseUnit(block: string): Unit {
  const shown = new Map(block.split('\n').map((line) => [line.split('=', 1)[0], line.slice(line.indexOf('=') + 1)]));
  return Object.fromEntries(PROPERTIES.map((name) => [name, shown.get(name) ?? ''])) as Unit;
}

function asTemplate(unit: Unit): Unit {
  const state = unit.UnitFileState;
  if (/^not-found$|No such file/.test(state)) return { ...unit, LoadState: 'not-found', UnitFileState: '' };
  if (state.includes(' ')) throw new Error(state);
  return { ...unit, LoadState: state.startsWith('masked') ? 'masked' : 'loaded' };
}
