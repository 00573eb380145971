import { relative, resolve } from 'node:path';
import { fail } from '../../model/diagnostic.ts';
import type { LoadRequest } from '../../model/format.ts';
import { located } from '../../support/expressions/derive.ts';
import { realPath } from '../../support/source-files.ts';
import { Entry } from './entry.ts';
import { choose, type Report } from './report.ts';
import { CONFIG, ENVIRONMENT, INCLUDED_CONFIG, MACHINE_OVERRIDE } from './shapes.ts';

const VERSION = '1.0';
const MERGED = ['params', 'machines', 'resources', 'outputs', 'data', 'checks'] as const;
const MAIN_FILE_ONLY = ['includes', 'secrets', 'environments'];

/** A config with its included files laid over it. */
export interface Config extends Readonly<Record<(typeof MERGED)[number], ReadonlyMap<string, Entry>>> {
  readonly request: LoadRequest;
  readonly report: Report;
  /** The top of the main file. */
  readonly main: Entry;
  /** The top of each file, the main one first. */
  readonly files: readonly Entry[];
  /** Absolute: the main file's. */
  readonly folder: string;
  readonly policy: Entry;
  /** The one that is chosen. */
  readonly environment: Entry | undefined;
}

/** Throws a `UserError` if the main file cannot be read at all. */
export async function readConfig(request: LoadRequest, report: Report): Promise<Config> {
  const main = await Entry.read(request.path, request.context.files);
  checkFile(main, report, true);
  const files = [main];
  for (const item of main.at('includes').items) {
    const included = await report.attempt(() => readIncluded(item, request));
    if (included === undefined) continue;
    checkFile(included, report, false);
    files.push(included);
  }
  const sections = Object.fromEntries(MERGED.map((section) => [section, merge(files, section, report)]));
  const merged = sections as Record<(typeof MERGED)[number], Map<string, Entry>>;
  return {
    ...merged,
    request,
    report,
    main,
    files,
    folder: main.file.folder,
    policy: policyOf(files, report),
    environment: chooseEnvironment(main, merged.machines, request, report),
  };
}

function checkFile(top: Entry, report: Report, isMain: boolean): void {
  report.add(top.file.diagnostics);
  report.check(top, isMain ? CONFIG : INCLUDED_CONFIG, 'a forjar config');
  const version = top.at('version');
  if (version.isSet && version.text !== VERSION) {
    report.error(version, `"version" must be "${VERSION}"`, `trueup reads version ${VERSION} of forjar's format.`);
  }
  for (const key of isMain ? [] : MAIN_FILE_ONLY.filter((name) => top.at(name).isSet)) {
    report.warn(top.at(key), `"${key}" has no effect in an included file`, 'Move it to the main file.');
  }
}

async function readIncluded(item: Entry, { path, context }: LoadRequest): Promise<Entry> {
  const included = resolve(item.file.folder, item.text ?? '');
  if (realPath(included) === realPath(path)) item.fail('the config includes itself', 'Remove the entry.');
  try {
    return await Entry.read(included, context.files);
  } catch (error) {
    throw located(error, () => item.locate());
  }
}

function merge(files: readonly Entry[], section: string, report: Report): Map<string, Entry> {
  const merged = new Map<string, Entry>();
  for (const entry of files.flatMap((top) => top.at(section).members)) {
    warnOfReplacing(merged.get(entry.name), entry, `${section}.${entry.name}`, report);
    merged.set(entry.name, entry);
  }
  return merged;
}

/** An included file that has no policy leaves the earlier one standing. */
function policyOf(files: readonly Entry[], report: Report): Entry {
  return files
    .map((top) => top.at('policy'))
    .reduce((earlier, later) => {
      if (later.isSet && earlier.isSet) warnOfReplacing(earlier, later, 'policy', report);
      return later.isSet ? later : earlier;
    });
}

function warnOfReplacing(earlier: Entry | undefined, later: Entry, name: string, report: Report): void {
  if (earlier === undefined) return;
  const message = `"${name}" replaces the one in ${relative(later.file.folder, earlier.file.path)}`;
  report.warn(later, message, 'An included file wins. Keep one of the two.');
}

function chooseEnvironment(
  main: Entry,
  machines: ReadonlyMap<string, Entry>,
  { environment: name, parent }: LoadRequest,
  report: Report,
): Entry | undefined {
  const environments = main.at('environments').members;
  for (const environment of environments) {
    report.check(environment, ENVIRONMENT, `environment "${environment.name}"`);
    for (const override of environment.at('machines').members) {
      report.check(override, MACHINE_OVERRIDE, "an environment's machine");
      if (machines.has(override.name)) continue;
      const hint = choose(override.name, machines.keys(), 'Declare it under "machines".');
      report.error(override, `there is no machine "${override.name}"`, hint);
    }
  }
  const chosen = environments.find((environment) => environment.name === name);
  // The environment may be one of the including file alone.
  if (chosen !== undefined || name === undefined || parent !== undefined) return chosen;
  const names = environments.map((environment) => environment.name);
  const hint = choose(name, names, 'Declare it under "environments".');
  return fail(`there is no environment "${name}"`, hint, main.at('environments').locate());
}
