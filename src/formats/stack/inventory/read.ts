import { dirname, extname, join } from 'node:path';
import type { ZodType } from 'zod';
import { LOCAL_TARGET } from '../../../model/address.ts';
import type { SourceFiles } from '../../../model/context.ts';
import { type Diagnostic, fail } from '../../../model/diagnostic.ts';
import { isMap } from '../../../model/value.ts';
import { together } from '../../../support/problems.ts';
import { ansibleHosts } from './ansible-hosts.ts';
import { readAnsibleYaml } from './ansible-yaml.ts';
import { isVaultFile, readAnsibleData, readData } from './data-file.ts';
import { Groups } from './groups.ts';
import type { Inventory, InventoryHost } from './host.ts';
import { HostNames } from './host-names.ts';
import { readIni } from './ini.ts';
import { type HostEntry, isOwnFormat, layEntries, readOwnFormat } from './own-format.ts';
import { VarsFiles, YAML_ENDINGS } from './vars-files.ts';

/** All paths are absolute. */
export interface InventoryRequest {
  /** Files and folders that exist, weakest first. */
  readonly paths: readonly string[];
  /** Files and folders that are not to be read. */
  readonly leftOut: ReadonlySet<string>;
  /** That of the stack file. */
  readonly folder: string;
  readonly files: SourceFiles;
  /** That of a host target. */
  readonly schema: ZodType;
}

/** What Ansible passes over in a folder. */
const PASSED_OVER =
  /^\.|^(?:group_vars|host_vars|vars_plugins)$|(?:~|\.(?:py[co]|swp|bak|rpm|md|txt|rst|orig|cfg|retry))$/;
/** The first line that is no comment starts a document or a map. */
const LOOKS_LIKE_YAML = /^(?:---|\{|[^\s=[]+ *:(?:\s|$))/;

const SAVE_IT = 'Save its hosts with "ansible-inventory --list --yaml", and name that file.';

/** Reads the files of one inventory, in any of its formats. Throws a `UserError` with the problems of all of them. */
export async function readInventory(request: InventoryRequest): Promise<{ hosts: Inventory; warnings: Diagnostic[] }> {
  const { paths, leftOut, folder, files, schema } = request;
  const names = new HostNames();
  const groups = new Groups(names);
  const ownFiles: HostEntry[][] = [];
  const warnings: Diagnostic[][] = [];

  async function read(path: string): Promise<void> {
    if (leftOut.has(path)) return;
    if ((await files.kind(path)) === 'folder') {
      const inside = (await files.list(path)).filter((name) => !PASSED_OVER.test(name));
      await together(inside.map((name) => () => read(join(path, name))));
      return;
    }
    const text = await files.text(path);
    refuseUnreadable(path, text);
    if (!isYaml(path, text)) return readIni(path, text, groups);
    const file = readAnsibleData(path, text);
    if (isMap(file.data) && typeof file.data.plugin === 'string') {
      fail('inventory plugins are not supported', SAVE_IT, file.locate(['plugin']));
    }
    if (isOwnFormat(file.data)) ownFiles.push(readOwnFormat(path, readData(path, text), { folder, names, schema }));
    else warnings.push(readAnsibleYaml(file, groups));
  }
  await together(paths.map((path) => () => read(path)));

  const folders: string[] = [];
  for (const path of paths) folders.push((await files.kind(path)) === 'folder' ? path : dirname(path));
  const found = await ansibleHosts({ groups, folders, varsFiles: new VarsFiles(files, leftOut) }, schema);
  for (const entries of ownFiles) layEntries(found, entries);
  refuseRemoteLocal(found.get(LOCAL_TARGET));
  const hosts = new Map(Array.from(names.all, (name) => [name, found.get(name) as InventoryHost]));
  return { hosts, warnings: warnings.flat() };
}

function refuseUnreadable(path: string, text: string): void {
  const start = { file: path, line: 1, column: 1 };
  if (text.startsWith('#!')) fail('inventory scripts are not supported', SAVE_IT, start);
  if (isVaultFile(text)) fail('encrypted inventories are not supported', 'Keep the hosts in a plain file.', start);
  if (extname(path) === '.toml') fail('TOML inventories are not supported', SAVE_IT, start);
}

function isYaml(path: string, text: string): boolean {
  const ending = extname(path).toLowerCase();
  if (ending !== '') return YAML_ENDINGS.includes(ending);
  return LOOKS_LIKE_YAML.test(/^[^\S\n\r]*([^\s#].*)/m.exec(text)?.[1] ?? '');
}

/** What is meant for another machine must never be done to this one. */
function refuseRemoteLocal(host: InventoryHost | undefined): void {
  if (host === undefined || host.settings.connection === 'local') return;
  const hint = 'Rename the host. If it is this machine, set its connection to local.';
  fail(`"${LOCAL_TARGET}" is the name of the machine that runs trueup`, hint, host.locate([]));
}
