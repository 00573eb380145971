import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import * as z from 'zod';
import { type Content, digestOf } from '../../model/bytes.ts';
import type { Context, SourceFiles } from '../../model/context.ts';
import { fail, messageOf, UserError } from '../../model/diagnostic.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { CODE, editsIn } from '../../support/code/edited-copy.ts';
import { stringifyJson } from '../../support/json.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { runWithDeadline } from '../../support/code/deadline.ts';
import { diskFiles } from '../../support/source-files.ts';
import type { Account } from '../cloudformation/account.ts';
import { type Assembly, readAssembly } from './assembly.ts';
import { readJson } from './json-file.ts';
import { lookUp } from './look-ups.ts';

const CONTEXT = z.record(z.string(), z.custom<Plain>());
const text = z.string().min(1).optional();
const CONFIG = z.object({ app: text, build: text, output: text, profile: text, context: CONTEXT.optional() });

/** What the CDK's own command line sets. Without the first two, a template says nothing of constructs or nested files. */
const USUAL_CONTEXT = {
  'aws:cdk:enable-path-metadata': true,
  'aws:cdk:enable-asset-metadata': true,
  'aws:cdk:bundling-stacks': ['**'],
};

/** Linux takes no variable much longer than this. */
const LONGEST_VARIABLE = 100_000;
const LINES_SHOWN = 20;
/** In seconds. An app may build images and bundles. */
const LONGEST_RUN = 1800;

export interface App {
  readonly folder: string;
  readonly command: string;
  readonly build?: string | undefined;
  readonly output?: string | undefined;
  readonly profile?: string | undefined;
  readonly context: PlainMap;
  /** What `cdk.context.json` holds. */
  readonly saved: PlainMap;
  /** What is looked up is not added to that file. */
  readonly savesNothing?: boolean | undefined;
}

export interface Synthesized {
  readonly assembly: Assembly;
  readonly files: SourceFiles;
}

export async function readApp(folder: string, { files, env }: Context, given: PlainMap): Promise<App> {
  const ifThere = async <T>(file: string, schema: z.ZodType<T>, from: SourceFiles): Promise<T | undefined> =>
    (await from.kind(file)) === 'file' ? readJson(from, file, schema) : undefined;
  const file = join(folder, 'cdk.json');
  const personal = env.HOME ? await ifThere(join(env.HOME, '.cdk.json'), CONFIG, diskFiles()) : undefined;
  const own = await readJson(files, file, CONFIG);
  const saved = (await ifThere(join(folder, 'cdk.context.json'), CONTEXT, diskFiles())) ?? {};
  const { app, ...settings } = { ...personal, ...own };
  const command =
    app ?? fail('cdk.json has no "app"', 'Set it to the command that runs the app.', { file, line: 1, column: 1 });
  return {
    ...settings,
    folder,
    command,
    saved,
    context: { ...USUAL_CONTEXT, ...personal?.context, ...saved, ...own.context, ...given },
  };
}

export async function codeEditsOf({ folder }: App, { files }: Context): Promise<[string, Content | null][]> {
  return [...(await editsIn(folder, files))].filter(([file]) => CODE.test(file));
}

/** Once for each version of its code. */
export async function synthesize(app: App, account: Account, context: Context): Promise<Synthesized> {
  const finished = resolve(app.folder, app.command);
  if ((await context.files.kind(finished).catch(() => undefined)) === 'folder')
    return { assembly: await readAssembly(finished, context.files), files: context.files };
  const edits = (await codeEditsOf(app, context)).map(([file, content]) => [file, content && digestOf(content)]);
  const version = [app.folder, app.command, app.context, account.id, account.region, context.edition ?? 0, edits];
  return context.once(`synthesize ${stringifyJson(version)}`, async () =>
    edits.length === 0
      ? synthesizeAnew(app, account, context)
      : (await import('./rerun.ts')).synthesizeInCopy(app, account, context),
  );
}

/** Runs the app until it lacks no context. What has been looked up is saved, as the CDK saves it. */
export async function synthesizeAnew(app: App, account: Account, context: Context): Promise<Synthesized> {
  if (app.build) await run(app.build, app.folder, {}, context);
  const [found, lasting]: [Record<string, Plain>, Record<string, Plain>] = [{}, {}];
  for (;;) {
    const synthesized = await synthesizeOnce(app, { ...app.context, ...found }, account, context);
    const { aws } = account;
    const { missing } = synthesized.assembly;
    if (missing.length === 0 || aws === undefined || missing.some(({ key }) => Object.hasOwn(found, key)))
      return synthesized;
    const answers = await Promise.allSettled(
      missing.map(async (request) => {
        const { value, isMadeUp } = await lookUp(aws, request);
        found[request.key] = value;
        if (!isMadeUp) lasting[request.key] = value;
      }),
    );
    // One that fails may have been asked with the made-up answer to another, and is then not asked again.
    const failures = answers.flatMap((answer) => (answer.status === 'rejected' ? diagnosticsOf(answer.reason) : []));
    if (failures.length === answers.length) throw new UserError(failures);
    if (Object.keys(lasting).length > 0 && !app.savesNothing)
      await writeFile(join(app.folder, 'cdk.context.json'), `${stringifyJson({ ...app.saved, ...lasting }, 2)}\n`);
  }
}

async function synthesizeOnce(app: App, values: PlainMap, account: Account, context: Context): Promise<Synthesized> {
  const output = resolve(app.folder, app.output ?? 'cdk.out');
  const json = stringifyJson(values);
  const overflow =
    Buffer.byteLength(json) > LONGEST_VARIABLE ? await mkdtemp(join(tmpdir(), 'trueup-context-')) : undefined;
  // An app that writes nothing must not pass for the one before it.
  await rm(join(output, 'manifest.json'), { force: true });
  try {
    if (overflow) await writeFile(join(overflow, 'context.json'), json);
    const variables = {
      CDK_OUTDIR: output,
      CDK_DEFAULT_ACCOUNT: account.id,
      CDK_DEFAULT_REGION: account.region,
      ...(overflow ? { CONTEXT_OVERFLOW_LOCATION_ENV: join(overflow, 'context.json') } : { CDK_CONTEXT_JSON: json }),
    };
    await run(commandLineOf(app), app.folder, variables, context);
  } finally {
    if (overflow) await rm(overflow, { recursive: true });
  }
  const files = diskFiles();
  if ((await files.kind(join(output, 'manifest.json'))) !== 'file')
    fail(
      `the app has written no assembly to ${output}`,
      'Check that "app" in cdk.json runs a program that makes an App, with no outdir of its own.',
    );
  return { assembly: await readAssembly(output, files), files };
}

export function commandLineOf({ command }: App): string {
  return /^\S+\.[cm]?js(?:\s|$)/.test(command) ? `node ${command}` : command;
}

export function searchPathIn(folder: string, env: Context['env']): string {
  return [join(folder, 'node_modules/.bin'), env.PATH].filter(Boolean).join(delimiter);
}

async function run(command: string, cwd: string, variables: Context['env'], context: Context): Promise<void> {
  const PATH = searchPathIn(cwd, context.env);
  const origin = { file: join(cwd, 'cdk.json'), line: 1, column: 1 };
  const { status, stdout, stderr } = await runWithDeadline(context, command, [], LONGEST_RUN, {
    cwd,
    shell: true,
    env: { ...context.env, PATH, ...variables },
  }).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    return fail(`cannot run the app: ${messageOf(error)}`, 'Check "app" in cdk.json.', origin);
  });
  if (status === 0) return;
  // Node prints the line that failed before the error, and in a bundled library that line is very long.
  const said = (stderr.trim() || stdout.toString().trim())
    .split('\n')
    .filter((line) => line.length < 1000 && line.trim() !== '');
  fail(
    `\`${command}\` ${status === null ? 'was killed' : `exited with ${status}`}`,
    said.slice(-LINES_SHOWN).join('\n') || 'It printed nothing.',
    origin,
  );
}
