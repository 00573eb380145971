import { LOCAL_TARGET } from '../../model/address.ts';
import type { Obstacle } from '../../model/format.ts';
import type { Procedure, Rollout, RunHook, Tally } from '../../model/procedure.ts';
import type { Value, ValueMap } from '../../model/value.ts';
import type { Config } from './config.ts';
import type { Entry } from './entry.ts';
import type { Machines } from './machines.ts';
import { CHECK, NOTIFY, POLICY } from './shapes.ts';
import { isOwnExpression } from './templates/names.ts';
import { concatenate, type Names, obstacleAmong, type Piece, piecesOf } from './templates/render.ts';
import { LENIENT_SHELL } from './types/task.ts';

const EVERY_HOST = { percent: 100 };
/** Stands for a pair of braces that is left as it is written. */
const UNTOUCHED = null;

const NOT_HONOURED: Readonly<Record<string, string>> = {
  ssh_retries: 'For more attempts to connect, set ConnectionAttempts in your SSH configuration.',
  convergence_budget: 'A run takes as long as it needs. Give its tasks a "timeout".',
  snapshot_generations: '`trueup history` keeps what each run has overwritten.',
  logs: '`trueup history` lists the runs.',
};

const TALLIED = new Map<string | undefined, keyof Tally>([
  ['machine', 'target'],
  ['converged', 'changed'],
  ['unchanged', 'unchanged'],
  ['failed', 'failed'],
  ['drift_count', 'drifted'],
]);

/** Checks `policy`, and gives what in it keeps the whole config from being applied. */
export function checkPolicy({ policy, report }: Config): Obstacle | undefined {
  report.check(policy, POLICY, '"policy"');
  report.check(policy.at('notify'), NOTIFY, '"notify"');
  if (policy.at('serial').number === 0) report.error(policy.at('serial'), '"serial" must be at least 1', 'Correct it.');
  for (const [key, hint] of Object.entries(NOT_HONOURED)) {
    const entry = policy.at(key);
    const isIdle = !entry.isSet || entry.number === 0 || (key === 'ssh_retries' && entry.number === 1);
    if (!isIdle) report.warn(entry, `"${key}" has no effect in trueup`, hint);
  }
  const gate = policy.at('security_gate');
  const hint = 'Run the scan with forjar and remove the key, or write its demands as "policies".';
  return gate.isSet
    ? report.refuse(gate, 'refused', 'trueup cannot run the scan that "security_gate" asks for', hint)
    : undefined;
}

/** The obstacle is that of `pre_apply`, without which nothing may be changed. Other hooks that have one are left out. */
export async function hooksOf(
  config: Config,
  machines: Machines,
  names: Names,
): Promise<{ hooks: RunHook[]; obstacle: Obstacle | undefined }> {
  const { policy, report, folder } = config;
  const hooks: RunHook[] = [];
  let obstacle: Obstacle | undefined;
  // A command may have braces of its own, as in `docker ps --format '{{.Names}}'`.
  const read = (entry: Entry): Promise<Piece[]> =>
    piecesOf(entry, (name, reader) => (isOwnExpression(name) ? names(name, reader) : { value: UNTOUCHED }));

  const notify = policy.at('notify');
  for (const [when, entry] of [
    ['before', policy.at('pre_apply')],
    ['after', policy.at('post_apply')],
    ['success', notify.at('on_success')],
    ['failure', notify.at('on_failure')],
    ['drift', notify.at('on_drift')],
  ] as const) {
    const pieces = entry.text === undefined ? undefined : await report.attempt(() => read(entry));
    const lack = pieces && obstacleAmong(pieces);
    if (when === 'before') obstacle = lack;
    if (pieces === undefined || lack) continue;
    const specFor = (tally?: Tally): ValueMap => ({
      command: concatenate(entry, ['set +e\n', ...pieces.map((piece) => textOf(piece, tally))]),
      cwd: folder,
    });
    const hook = { name: entry.name, type: 'host.task', spec: specFor(), folder, locate: () => entry.locate() };
    hooks.push({ ...hook, target: LOCAL_TARGET, when, ...(when !== 'before' && when !== 'after' && { specFor }) });
  }

  for (const [name, check] of config.checks) {
    if (!report.check(check, CHECK, `check "${name}"`)) continue;
    await report.attempt(async () => {
      const reader = check.at('machine');
      const places = reader.text === undefined ? machines.byDefault(reader) : [machines.named(reader.text, reader)];
      const pieces = await read(check.at('command'));
      const spec = { command: checkScript(check, pieces), shell: 'bash' };
      const hook = { name: `check ${name}`, type: 'host.task', spec, folder, locate: () => check.locate() };
      for (const { target } of places.filter((machine) => !obstacleAmong([machine, ...pieces]))) {
        hooks.push({ ...hook, target, when: 'always' });
      }
    });
  }
  return { hooks, obstacle };
}

function textOf({ value, inner, source }: Piece, tally?: Tally): Value {
  const field = TALLIED.get(inner);
  if (tally !== undefined && field !== undefined) return String(tally[field]);
  return value === UNTOUCHED ? source : value;
}

function checkScript(check: Entry, pieces: readonly Piece[]): Value {
  const command = pieces.map((piece) => textOf(piece));
  const expected = check.at('expect_exit').number ?? 0;
  if (expected === 0) return concatenate(check, [LENIENT_SHELL, ...command]);
  const verdict = `status=$?\n[ $status = ${expected} ] || { echo "it exited with $status, not ${expected}" >&2; exit 1; }`;
  return concatenate(check, [`${LENIENT_SHELL}(\n`, ...command, `\n)\n${verdict}`]);
}

export function procedureOf({ policy }: Config, targets: readonly string[], hooks: readonly RunHook[]): Procedure {
  return {
    rollout: rolloutOf(policy, targets),
    isSequential: policy.at('parallel_resources').text !== 'true',
    stopsAtFailure: policy.at('failure').text !== 'continue_independent',
    hooks,
  };
}

function rolloutOf(policy: Entry, targets: readonly string[]): Rollout | undefined {
  const serial = policy.at('serial').number;
  const size = policy.at('parallel_machines').text === 'true' ? serial : 1;
  if (size === undefined || targets.length < 2) return undefined;
  // Without `serial`, forjar has one batch, and so never stops between two.
  const percent = serial === undefined ? undefined : policy.at('max_fail_percentage').number;
  return { targets, serial: [size], maxFailures: percent === undefined ? EVERY_HOST : { percent }, isPerBatch: true };
}
