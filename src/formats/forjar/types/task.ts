import { resolve } from 'node:path';
import { Secret, type Value } from '../../../model/value.ts';
import { quote } from '../../../platforms/host/command.ts';
import type { Fields } from '../fields.ts';
import { concatenate, transform } from '../templates/render.ts';
import { type Mapping, refuse, type Subject, specOf, type Translation } from './translation.ts';

/** Without one of these, the task would do something other than what its author meant. */
const REFUSED_KEYS = [
  'quality_gate',
  'health_check',
  'restart_policy',
  'restart_delay',
  'gpu_device',
  'gather',
  'scatter',
  'ambient_inputs',
  'output_equivalence',
];

/** forjar runs hooks, checks and gates as they stand, so that only their last command decides. */
export const LENIENT_SHELL = 'set +euo pipefail\n';

export const task: Translation = {
  states: ['present'],
  keys: [
    'command',
    'stages',
    'working_dir',
    'timeout',
    'completion_check',
    'task_inputs',
    'output_artifacts',
    'task_mode',
    'cache',
    'phony',
    ...REFUSED_KEYS,
  ],
  translate(subject) {
    const { fields } = subject;
    if (!fields.has('stages')) fields.need('command');
    const stages = fields.each('stages');
    const script = stages.length > 0 ? scriptOf(fields, stages) : fields.get('command');
    const place = placeOf(subject);
    const command = place.enter(script);
    const pathsUnder = (key: string, stageKey: string): Mapping => {
      const paths = [...(fields.list(key) ?? []), ...stages.flatMap((stage) => stage.list(stageKey) ?? [])];
      return { key, value: paths.length > 0 ? [...new Set(paths)].map(place.locate) : undefined };
    };
    const spec = specOf(fields, {
      command: { key: 'command', value: command && fields.flag('sensitive') ? new Secret(command) : command },
      check: { key: 'completion_check', value: place.enter(fields.get('completion_check')) },
      inputs: pathsUnder('task_inputs', 'inputs'),
      outputs: pathsUnder('output_artifacts', 'outputs'),
      cwd: { key: 'working_dir', value: place.cwd },
      timeout: { key: 'timeout', value: fields.number('timeout') || undefined },
      manual: { key: 'phony', value: fields.flag('phony') || undefined },
      shell: { value: 'bash' },
    });
    return [{ type: 'host.task', ...spec, obstacle: obstacleOf(subject) }];
  },
};

function obstacleOf(subject: Subject): ReturnType<typeof refuse> | undefined {
  const { fields } = subject;
  if (fields.choice('task_mode', ['batch', 'pipeline', 'dispatch', 'service']) === 'service') {
    const hint = 'Give it a systemd unit, and a resource of type "service".';
    return refuse(subject, 'task_mode', 'trueup does not run a task with "task_mode: service"', hint);
  }
  return REFUSED_KEYS.filter((key) => fields.has(key)).map((key) =>
    refuse(subject, key, `trueup does not run a task with "${key}"`, 'Do that in its command, and remove the key.'),
  )[0];
}

/** Any stage that fails ends the script. Each says its name first, so that the last lines tell which one did. */
function scriptOf({ entry }: Fields, stages: readonly Fields[]): Value {
  const lines = stages.flatMap((stage, index) => {
    const command = stage.get('command') ?? 'true';
    const heading = `printf '%s\\n' ${quote(`stage ${stage.text('name') ?? index + 1}`)} >&2\n`;
    return stage.flag('gate') ? [heading, `(${LENIENT_SHELL}`, command, '\n)\n'] : [heading, command, '\n'];
  });
  return concatenate(entry, lines);
}

/** Where a command runs. */
export interface Place {
  readonly cwd: Value | undefined;
  /** A command, as it has to be given to run there. */
  readonly enter: (command: Value | undefined) => Value | undefined;
  /** Likewise, a path that may start there. */
  readonly locate: (path: Value) => Value;
}

/** A task's `cwd` has to be absolute, and over SSH only the machine knows the login folder that others start at. */
export function placeOf({ config, machine, fields }: Subject): Place {
  const { folder, request } = config;
  const written = fields.get('working_dir');
  const at = (cwd: Value | undefined): Place => ({ cwd, enter: (command) => command, locate: (path) => path });
  if (typeof written !== 'string') return at(written ?? (machine.isLocal && request.parent ? folder : undefined));
  if (written.startsWith('/')) return at(written);

  const below = written.replace(/^~(?:\/|$)/, './');
  if (machine.isLocal) return at(resolve(below === written ? folder : (request.context.env.HOME ?? folder), below));
  const { entry } = fields;
  return {
    cwd: undefined,
    enter: (command) => command && concatenate(entry, [`cd -- ${quote(below)}\n`, command]),
    locate: (path) =>
      transform(entry, `under ${below}`, [path], ([text = '']) => (text.startsWith('/') ? text : `${below}/${text}`)),
  };
}
