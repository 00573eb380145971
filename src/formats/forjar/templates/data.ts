import { resolve } from 'node:path';
import { messageOf } from '../../../model/diagnostic.ts';
import { UNKNOWN } from '../../../model/value.ts';
import { CONFINED_HINT, notAllowed } from '../../../support/confinement.ts';
import { runProgram } from '../../../support/process.ts';
import { parseDuration } from '../../../support/time.ts';
import type { Config } from '../config.ts';
import { Entry } from '../entry.ts';
import { DATA } from '../shapes.ts';
import { type Names, plainText, type Rendered, render } from './render.ts';

/** Rejects with why there is no value. */
type LookUp = (config: Config, subject: string, source: Entry) => Promise<string>;

const LOOK_UPS: Readonly<Record<string, LookUp>> = {
  file: async ({ request, folder }, path) => (await request.context.files.text(resolve(folder, path))).trim(),
  command: outputOf,
  dns: ({ request }, name) =>
    request.context.once(
      `forjar dns ${name}`,
      async () => (await (await import('node:dns/promises')).lookup(name)).address,
    ),
  'forjar-state': stateOutput,
};

export function checkData({ data, report }: Config): void {
  for (const [name, source] of data) {
    const shape = source.at('type').text === 'forjar-state' ? DATA : { ...DATA, required: ['type', 'value'] };
    report.check(source, shape, `data source "${name}"`);
    const staleness = source.at('max_staleness');
    if (staleness.text !== undefined && parseDuration(staleness.text) === undefined) {
      report.error(staleness, '"max_staleness" must be a length of time', 'Write it as 30m, 24h or 7d.');
    }
  }
}

export async function dataValue(config: Config, source: Entry, names: Names): Promise<Rendered> {
  const type = source.at('type').text ?? '';
  const field = source.at(type === 'forjar-state' ? 'state_dir' : 'value');
  const { value, obstacle } = await render(field, names);
  const subject = plainText(field, value);
  const lookUp = Object.hasOwn(LOOK_UPS, type) ? LOOK_UPS[type] : undefined;
  // Checking a config must be safe for one that is not trusted, so that runs nothing and asks no server.
  const reachesOut = type === 'command' || type === 'dns';
  const isHeldBack = config.request.secrets === 'skipped' && reachesOut;
  if (subject === undefined || lookUp === undefined || isHeldBack) return { value: UNKNOWN, obstacle };
  if (reachesOut && config.request.context.confinement) {
    const detail = notAllowed(`use a data source of the type "${type}"`);
    return { value: UNKNOWN, obstacle: config.report.refuse(source, 'refused', detail, CONFINED_HINT) };
  }
  try {
    return { value: await lookUp(config, subject, source) };
  } catch (error) {
    if (source.at('default').isSet) return render(source.at('default'), names);
    const detail = `data source "${source.name}" has no value: ${messageOf(error)}`;
    const hint = 'Mend it, or give it a "default".';
    return { value: UNKNOWN, obstacle: config.report.refuse(source, 'read-failed', detail, hint) };
  }
}

async function outputOf({ request: { context } }: Config, command: string): Promise<string> {
  const ran = await context.once(`forjar command ${command}`, () => runProgram(context, 'sh', ['-c', command]));
  if (ran.status === 0) return ran.stdout.toString().trim();
  const ending = ran.status === null ? 'was ended by a signal' : `exited with status ${ran.status}`;
  throw new Error([`its command ${ending}`, ran.stderr.trim().split('\n').at(-1)].filter(Boolean).join(': '));
}

async function stateOutput({ request, folder, report }: Config, stateFolder: string, source: Entry): Promise<string> {
  const { context } = request;
  const lock = await Entry.read(resolve(folder, stateFolder || 'state', 'forjar.lock.yaml'), context.files);
  const age = context.now().getTime() - Date.parse(lock.at('last_apply').text ?? '');
  const staleness = source.at('max_staleness');
  if (age > (parseDuration(staleness.text ?? '') ?? Number.POSITIVE_INFINITY)) {
    report.warn(staleness, `data source "${source.name}" is stale`, 'Apply the config that it reads with forjar.');
  }

  const outputs = lock.at('outputs');
  const wanted = source.at('outputs').texts;
  if (wanted.length === 0 && outputs.isSet) {
    return JSON.stringify(Object.fromEntries(outputs.members.map(({ name, text }) => [name, text])));
  }
  const found = wanted.map((name) => outputs.at(name).text).find((text) => text !== undefined);
  if (found === undefined) throw new Error(`${lock.file.path} has no such output`);
  return found;
}
