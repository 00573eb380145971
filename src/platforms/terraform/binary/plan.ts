import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { sha256 } from '../../../model/bytes.ts';
import type { Plain, PlainMap } from '../../../model/value.ts';
import { parseJson, stringifyJson } from '../../../support/json.ts';
import { eventsIn, failureOf } from './events.ts';
import type { Stage } from './stage.ts';

export interface Difference {
  readonly actions: readonly string[];
  readonly before?: Plain;
  readonly after?: Plain;
  /** Each has the shape of the value, with `true` for a part that is so. */
  readonly after_unknown?: Plain;
  readonly before_sensitive?: Plain;
  readonly after_sensitive?: Plain;
  readonly importing?: object;
}

export interface ResourceChange {
  readonly address: string;
  readonly previous_address?: string;
  readonly change: Difference;
}

export type Outputs = Readonly<Record<string, { readonly value?: Plain; readonly sensitive?: boolean }>>;

/** What `show -json` says of a plan. */
export interface Shown {
  readonly format_version?: string;
  readonly resource_changes?: readonly ResourceChange[];
  readonly resource_drift?: readonly ResourceChange[];
  readonly output_changes?: Readonly<Record<string, Difference>>;
  readonly configuration?: Plain;
}

export interface Planned {
  readonly stage: Stage;
  readonly file: string;
  /** The flags that gave it its variables. */
  readonly variables: readonly string[];
  /** Left out if it has no changes and nobody asked. */
  readonly shown: Shown | undefined;
}

export interface Wish {
  readonly values?: PlainMap | undefined;
  readonly isDestroy?: boolean;
  /** Read the plan even if it has no changes. */
  readonly isShown?: boolean;
}

const NEEDS_INIT =
  /\b(?:tofu|terraform) init\b|init(?:ialization)? required|plugins are not installed|Inconsistent dependency lock/i;

let plans = 0;

export async function planOn(stage: Stage, { values = stage.spec.values, isDestroy, isShown }: Wish): Promise<Planned> {
  const [file, valuesFile] = ['tfplan', 'tfvars.json'].map((ending) => join(stage.folder, `${plans++}.${ending}`)) as [
    string,
    string,
  ];
  await writeFile(valuesFile, stringifyJson(values ?? {}));
  const varFiles = [...(stage.spec.varFiles ?? []).map((path) => resolve(stage.workshop.root, path)), valuesFile];
  const variables = varFiles.map((path) => `-var-file=${path}`);
  const flags = ['-json', '-detailed-exitcode', `-out=${file}`, ...variables, ...(isDestroy ? ['-destroy'] : [])];
  const hasFailed = ({ status }: { status: number | null }): boolean => status !== 0 && status !== 2;

  let ended = await stage.run('plan', ...flags);
  if (hasFailed(ended) && NEEDS_INIT.test(failureOf('plan', ended).message)) {
    await stage.initialiseAgain();
    ended = await stage.run('plan', ...flags);
  }
  if (hasFailed(ended)) throw failureOf('plan', ended);
  const unused = eventsIn(ended.stdout).flatMap(({ diagnostic: { detail = '' } = {} }) =>
    detail.includes(valuesFile) ? (/does not declare a variable named ("[^"]+")/.exec(detail)?.[1] ?? []) : [],
  );
  if (unused.length > 0 && !isDestroy) throw new Error(`its module has no variable ${unused.join(' or ')}`);
  const shown = ended.status === 2 || isShown ? shownIn(await stage.must('show', '-json', file)) : undefined;
  return { stage, file, variables, shown };
}

/** An address escapes `${` and `%{` in its key, and so would hide a secret from the masks. */
function shownIn(text: string): Shown {
  const shown = parseJson(text) as Shown;
  // In another format, deletions might go unseen.
  if (!/^[01]\./.test(shown.format_version ?? ''))
    throw new Error(`the binary shows its plans in format ${shown.format_version}, which trueup cannot read`);
  const plainly = (changes: readonly ResourceChange[] = []): ResourceChange[] =>
    changes.map((each) => ({ ...each, address: each.address.replace(/([$%])\1\{/g, '$1{') }));
  return { ...shown, resource_changes: plainly(shown.resource_changes), resource_drift: plainly(shown.resource_drift) };
}

/** Changes with all that applying it would do, and with the code that would do it. */
export function versionOf({
  stage,
  shown: { resource_changes = [], output_changes = {}, configuration } = {},
}: Planned): string {
  return sha256(stringifyJson([resource_changes, output_changes, configuration, stage.configuration]));
}
