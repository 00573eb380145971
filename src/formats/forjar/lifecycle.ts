import type { FieldPath } from '../../model/field-path.ts';
import type { Declaration } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE, type Lifecycle } from '../../model/lifecycle.ts';
import type { Hook } from '../../model/procedure.ts';
import { asMap, type Value } from '../../model/value.ts';
import { Fields } from './fields.ts';
import { choose } from './report.ts';
import { concatenate } from './templates/render.ts';
import { LENIENT_SHELL } from './types/task.ts';
import type { Draft, Subject } from './types/translation.ts';

export function lifecycleOf(subject: Subject, draft: Draft, tags: readonly string[]): Lifecycle {
  const { config, state } = subject;
  const { defaults } = config.request;
  const own = lifecycleFields(subject);
  const isKept = own.flag('prevent_destroy') === true;
  if (isKept && state === 'absent') {
    const message = `"${subject.fields.entry.name}" is declared absent, but "prevent_destroy" keeps it`;
    config.report.warn(own.entry.at('prevent_destroy'), message, 'To have it removed, take that key out.');
  }
  const onRemove = isKept ? 'keep' : (defaults.onRemove ?? (draft.isDisposable ? 'delete' : undefined));
  return {
    ...DEFAULT_LIFECYCLE,
    onDrift: defaults.onDrift ?? DEFAULT_LIFECYCLE.onDrift,
    policy: isKept && state === 'absent' ? 'observe' : (defaults.policy ?? DEFAULT_LIFECYCLE.policy),
    ...(onRemove && { onRemove }),
    ignore: own.has('ignore_drift') ? ignoredIn(draft, own.texts('ignore_drift')) : [],
    tags: [...new Set([...(defaults.tags ?? []), ...tags])],
  };
}

function lifecycleFields({ fields }: Subject): Fields {
  const values = fields.get('lifecycle');
  return new Fields(fields.entry.at('lifecycle'), asMap(values));
}

/** A field goes by forjar's key as well as by its own name. */
function ignoredIn({ spec, spellings }: Draft, names: readonly string[]): FieldPath[] {
  return Object.keys(spec)
    .filter((field) => field !== 'sudo')
    .filter((field) => names.some((name) => name === '*' || name === field || name === spellings[field]?.key))
    .map((field) => [field]);
}

export function checkIgnored(subject: Subject, drafts: readonly Draft[]): void {
  const own = lifecycleFields(subject);
  if (!own.has('ignore_drift') || subject.state === 'absent') return;
  const known = drafts.flatMap(({ spellings }) =>
    Object.entries(spellings).flatMap(([field, { key }]) => [key, field]),
  );
  for (const name of own.texts('ignore_drift').filter((each) => each !== '*' && !known.includes(each))) {
    const hint = choose(name, known, 'Name a key of the resource, or "*".');
    subject.config.report.warn(own.entry.at('ignore_drift'), `there is no field "${name}" to ignore`, hint);
  }
}

/** A resource's hooks run on its machine, as the user who logs in. All its declarations there share them. */
export function hooksOf({ config, fields }: Subject, verify: Value | undefined): Pick<Declaration, 'before' | 'after'> {
  const hook = (name: string, lines: readonly Value[]): Hook => ({
    name,
    type: 'host.task',
    spec: { command: concatenate(fields.entry, [LENIENT_SHELL, ...lines]), shell: 'bash' },
    folder: config.folder,
    locate: () => fields.entry.at(name).locate(),
  });
  const [before, after] = [fields.get('pre_apply'), fields.get('post_apply')];
  const verifying = verify === undefined ? [] : ['(\n', verify, '\n) || exit\n'];
  return {
    ...(before !== undefined && { before: hook('pre_apply', [before]) }),
    ...((after ?? verify) !== undefined && {
      after: hook(after === undefined ? 'completion_check' : 'post_apply', [...verifying, after ?? '']),
    }),
  };
}
