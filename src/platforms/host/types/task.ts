import { resolve } from 'node:path/posix';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { LOCAL_TARGET } from '../../../model/address.ts';
import { notObserved } from '../../../model/platform.ts';
import type {
  FieldTraits,
  NotObserved,
  Operation,
  Probe,
  Ran,
  Setting,
  TaskType,
} from '../../../model/resource-type.ts';
import { isList, isMap, mapValues, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { type Command, describeFailure, type Ended, throughBash } from '../command.ts';
import { digestInputs, digestOutputs } from '../digests.ts';
import type { Host } from '../host.ts';
import { textWithoutNul } from '../schemas.ts';
import { preparePath, refuseTilde } from '../paths.ts';

const DEFAULT_CHECK_TIMEOUT_SECONDS = 60;
const DEFAULT_INTERVAL_SECONDS = 2;
const CHECKS_AT_ONCE = 8;
const SECONDS_IN: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600 };

const TRAITS = new Map<unknown, FieldTraits>([
  ['timeout', { directive: true }],
  ['manual', { directive: true }],
  ['retries', { directive: true }],
  ['interval', { directive: true }],
  ['absolutePath', { directive: true }],
  // Over SSH these make up the arguments of `stat` and `sha256sum`.
  ['cwd', { exposed: true }],
  ['inputs', { exposed: true }],
  ['outputs', { exposed: true }],
]);

/** A prepared spec with nothing unknown. */
interface Task {
  readonly command: string;
  readonly check?: string;
  readonly inputs?: readonly string[];
  readonly outputs?: readonly string[];
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly shell?: 'sh' | 'bash';
  readonly timeout?: number;
  readonly retries?: number;
  readonly interval?: number;
}

const filledText = textWithoutNul.min(1);
const time = z
  .union([z.number(), z.string()])
  .refine((given) => secondsOf(given) > 0, 'must be a number of seconds, or a time such as 30s, 5m or 1h');

export const taskType: TaskType<Host> = {
  kind: 'task',
  name: 'host.task',
  description: `A shell command that runs when it is stale: it has never run, its declaration changed, the bytes of an
input changed, an output is missing or altered, or its check fails. Times are never looked at.

It runs after the resources that are its inputs or its \`cwd\`, and after the tasks whose outputs it reads. It fails if
the command does, if an output is missing afterwards, or if the check still fails.`,
  example: `command: make app
cwd: /srv/app
inputs: [Makefile, "src/**/*.c"]
outputs: [app]
timeout: 10m`,
  schema: z.strictObject({
    command: filledText.describe('Run by `sh -e`, with nothing to read on its standard input.'),
    check: filledText
      .optional()
      .describe('A command that succeeds when there is nothing to do. Every plan runs it, so it must change nothing.'),
    inputs: z
      .array(filledText)
      .optional()
      .describe("Files, folders and globs that it reads, relative to `cwd`. The task's own outputs never count."),
    outputs: z.array(filledText).optional().describe('Files and folders that it makes, relative to `cwd`.'),
    cwd: filledText
      .optional()
      .describe("Where it runs. Left out, the declaring file's folder on `local`, and the login folder over SSH."),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([textWithoutNul, z.number(), z.boolean()]), {
        error: ({ code }) => (code === 'invalid_key' ? 'must be named with letters, digits and "_"' : undefined),
      })
      .optional()
      .describe('Variables for the command and the check. The place for secrets: they are in no argument list.'),
    shell: z.enum(['sh', 'bash']).optional().describe('`bash` runs the command and the check with `-euo pipefail`.'),
    timeout: time
      .optional()
      .describe(
        'Seconds, or a time such as `30s`, `5m` or `1h`, after which the command or the check is stopped with its ' +
          `whole process group. Left out, the command has no limit and the check has ${DEFAULT_CHECK_TIMEOUT_SECONDS} s.`,
      ),
    retries: z.int().min(0).optional().describe('How many more times a command that fails is tried.'),
    interval: time.optional().describe(`The pause before each of those. ${DEFAULT_INTERVAL_SECONDS} s by default.`),
    manual: z.boolean().optional().describe('Only `trueup run` starts it.'),
  }),
  outputs: {
    stdout: {
      description: 'What the command last printed, trimmed; at most its last 64 KiB.',
      derivedFrom: ['command', 'env'],
    },
  },
  parallelism: 4,
  spreads: true,
  traits: ([field]) => TRAITS.get(field),
  prepare,
  isManual: (spec) => spec.manual === true,
  isWatchful: ({ check, inputs }) => check !== undefined || (isList(inputs) ? inputs.length > 0 : inputs !== undefined),
  probe,
  run,
};

function secondsOf(timeout: string | number): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(String(timeout)) ?? [];
  return Number(amount) * (SECONDS_IN[unit] ?? 1);
}

function prepare(spec: ValueMap, setting: Setting): ValueMap {
  const { cwd = setting.target === LOCAL_TARGET ? '.' : undefined, env, timeout, interval } = spec;
  for (const field of ['inputs', 'outputs']) {
    const names = spec[field];
    if (!isList(names)) continue;
    for (const [index, name] of names.entries()) if (typeof name === 'string') refuseTilde([field, index], name);
  }
  const asText = (value: Value): Value => (typeof value === 'object' ? value : String(value));
  return {
    ...spec,
    ...(typeof cwd === 'string' && preparePath('cwd', cwd, setting)),
    ...(isMap(env) && { env: mapValues(env, asText) }),
    ...(typeof timeout === 'string' && { timeout: secondsOf(timeout) }),
    ...(typeof interval === 'string' && { interval: secondsOf(interval) }),
  };
}

function taskOf(host: Host, spec: PlainMap): Task & Required<Pick<Task, 'cwd' | 'inputs' | 'outputs'>> {
  const task = spec as PlainMap & Task;
  return { inputs: [], outputs: [], ...task, cwd: resolve(host.root, task.cwd ?? '.') };
}

function commandOf({ cwd, env, shell }: Task, script: string, timeout: number | undefined): Command {
  return { script: shell === 'bash' ? throughBash(script) : script, cwd, env, timeout };
}

function checkOf(task: Task): Command | undefined {
  const { check, timeout = DEFAULT_CHECK_TIMEOUT_SECONDS } = task;
  return check === undefined ? undefined : commandOf(task, check, timeout);
}

async function runCommand(host: Host, task: Task, signal: AbortSignal): Promise<Ended> {
  const { retries = 0, interval = DEFAULT_INTERVAL_SECONDS } = task;
  const command = commandOf(task, task.command, task.timeout);
  for (let retried = 0; ; retried++) {
    const ended = await host.run(command);
    if (ended.status === 0) return ended;
    // A signal of its own, as the run's would warn of a leak when many tasks listen to it at once.
    const pause = (): Promise<boolean> => sleep(interval * 1000, true, { signal: AbortSignal.any([signal]) });
    if (retried < retries && (await pause().catch(() => false))) continue;
    const subject = retried === 0 ? 'the command' : `the command, tried ${retried + 1} times,`;
    throw new Error(describeFailure(subject, command, ended));
  }
}

function probe(host: Host, specs: readonly PlainMap[]): Promise<(Probe | NotObserved)[]> {
  // Each check waits for the one `CHECKS_AT_ONCE` before it.
  const checks: Promise<Ended>[] = [];
  async function passes(check: Command): Promise<boolean> {
    const start = (): Promise<Ended> => host.run({ ...check, quiet: true });
    const running = checks.at(-CHECKS_AT_ONCE)?.then(start, start) ?? start();
    checks.push(running);
    const ended = await running;
    if (ended.status === 'timed-out') throw new Error(describeFailure('the check', check, ended));
    return ended.status === 0;
  }

  async function probeOne(spec: PlainMap): Promise<Probe> {
    const task = taskOf(host, spec);
    const check = checkOf(task);
    const [inputs, outputs, checkPassed] = await Promise.all([
      digestInputs(host, task.cwd, task.inputs, task.outputs),
      digestOutputs(host, task.cwd, task.outputs),
      check && passes(check),
    ]);
    return { status: 'probed', inputs, outputs, checkPassed };
  }

  return Promise.all(specs.map((spec) => probeOne(spec).catch(notObserved)));
}

async function run(host: Host, spec: PlainMap, { signal }: Operation): Promise<Ran> {
  const task = taskOf(host, spec);
  const inputs = await digestInputs(host, task.cwd, task.inputs, task.outputs);

  const ended = await runCommand(host, task, signal);

  const outputs = await digestOutputs(host, task.cwd, task.outputs);
  const missing = task.outputs.filter((name) => outputs[name] === null);
  if (missing.length > 0) throw new Error(`the command succeeded but did not make ${missing.join(', ')}`);

  const check = checkOf(task);
  if (check !== undefined) {
    const checked = await host.run(check);
    if (checked.status !== 0) throw new Error(describeFailure('the command succeeded but its check', check, checked));
  }
  return {
    probe: { status: 'probed', inputs, outputs, checkPassed: check && true },
    outputs: { stdout: ended.stdout.toString().trim() },
  };
}
