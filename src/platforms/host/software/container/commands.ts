import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../../model/diagnostic.ts';
import { Untouched } from '../../../../model/resource-type.ts';
import { quote, quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import { runTool } from '../../tools.ts';
import { type Live, survey } from './inspect.ts';
import type { Container, Runtime } from './spec.ts';
import { wordsOf } from './syntax.ts';
import { ATTEMPT_LABEL, isRunning } from './view.ts';

/** How long a container must last to count as started. */
const SETTLING_MS = 1000;
const LOG_LINES = 20;
/** The runtimes read a file of variables line by line, into a buffer of 64 KiB. */
const LONGEST_LINE_BYTES = 60_000;

export async function pull(host: Host, runtime: Runtime, image: string): Promise<void> {
  const script = `${runtime} image inspect ${quote(image)} >/dev/null 2>&1 || ${runtime} pull -q ${quote(image)}`;
  await runTool(host, `pulling ${image}`, script).catch((error: unknown) => {
    throw new Untouched(messageOf(error));
  });
}

/**
 * Makes the container without starting it. Variables come through a pipe, as in the client's own environment a name
 * such as `DOCKER_HOST` would steer it. Only a value that no line can hold goes that way.
 */
export async function make(host: Host, runtime: Runtime, container: Container, token: string): Promise<void> {
  const { name, image, command = [], env = {}, labels, ports = [], volumes = [], restart, network, user } = container;
  const fitsLine = ([, value]: [string, string]): boolean =>
    !/[\r\n]/.test(value) && Buffer.byteLength(value) < LONGEST_LINE_BYTES;
  const lines = Object.entries(env)
    .filter(fitsLine)
    .map(([key, value]) => `${key}=${value}\n`);
  const inherited = Object.entries(env).filter((variable) => !fitsLine(variable));
  const options = [
    ...Object.entries({ name, restart, network, user }).flatMap(([option, value]) =>
      value ? `--${option}=${value}` : [],
    ),
    ...Object.entries({ ...labels, [ATTEMPT_LABEL]: token }).map(([key, value]) => `--label=${key}=${value}`),
    ...ports.map((port) => `--publish=${port}`),
    ...volumes.map((volume) => `--volume=${volume}`),
    ...inherited.map(([key]) => `--env=${key}`),
    '--env-file=/dev/stdin',
  ];
  const words = quoteAll([...options, image, ...wordsOf(command)]);
  const script = `printf %s ${quote(lines.join(''))} | ${runtime} create ${words}`;
  await runTool(host, `${runtime} create`, script, { env: Object.fromEntries(inherited) });
}

/** Each verb is a command of the runtime. They go by id, which no other container can take on. */
export async function perform(host: Host, { runtime, Id }: Live, ...verbs: readonly string[]): Promise<void> {
  for (const verb of verbs) await runTool(host, `${runtime} ${verb}`, `${runtime} ${verb} ${quote(Id)} >/dev/null`);
}

/** Throws, with its last log lines, if a container that was just started does not last. */
export async function awaitSettling(host: Host, started: Live, name: string): Promise<void> {
  const { runtime, Id } = started;
  await sleep(SETTLING_MS);
  const live = (await survey(host, runtime, [name])).find(name);
  if (live?.Id !== Id) throw new Error(`container ${name} went away as soon as it was started`);
  const hasRestarted = live.State.Restarting || (live.RestartCount ?? 0) > 0;
  if (isRunning(live) && !hasRestarted) return;
  const { stdout } = await runTool(
    host,
    `${runtime} logs`,
    `${runtime} logs --tail ${LOG_LINES} ${quote(Id)} 2>&1 || true`,
  );
  const how = hasRestarted ? 'keeps restarting' : `exited at once with status ${live.State.ExitCode}`;
  const log = stdout.toString().trimEnd();
  throw new Error(`container ${name} ${how}${log === '' ? ', and logged nothing' : `:\n${log}`}`);
}
