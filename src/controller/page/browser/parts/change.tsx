import type { VNode } from 'preact';
import type { Action, ChangeDocument, NestedDocument } from '../types.ts';
import { sentence, visible } from '../words.ts';
import { Fields } from './fields.tsx';
import type { AnyHealth } from './health.tsx';
import { usePaged } from './paged.tsx';
import { Value } from './value.tsx';

const TONES: Readonly<Record<string, AnyHealth>> = {
  create: 'healthy',
  update: 'out-of-sync',
  run: 'out-of-sync',
  replace: 'failing',
  delete: 'failing',
  blocked: 'blocked',
} satisfies Partial<Record<Action, AnyHealth>>;

export function ActionTag({ action, text }: { action: string; text?: string }): VNode {
  return <span class={`badge action ${TONES[action] ?? 'unknown'}`}>{text ?? action}</span>;
}

/** What a dialog asks about. With `isPlan`, each says what will be done. */
export function Changes({ changes, isPlan }: { changes: readonly ChangeDocument[]; isPlan?: boolean }): VNode {
  const [shown, more] = usePaged(changes, 25);
  return (
    <>
      {shown.map((change) => (
        <section key={`${change.action} ${change.address}`} class="change">
          <h3>
            {isPlan && <ActionTag action={change.action} />}
            {visible(change.address)}
            <span class="quiet">{visible(subjectText(change))}</span>
            {change.drift === 'deleted' && <span class="tag">deleted live</span>}
            {change.drift === 'appeared' && <span class="tag">appeared live</span>}
            {change.irreversible && <span class="tag failing toned">cannot be undone</span>}
            {change.conditional && <span class="tag">only if needed</span>}
          </h3>
          {((isPlan && change.reason !== 'new') || change.fields.length === 0) && (
            <p class="quiet told">{visible(sentence(change.detail))}</p>
          )}
          <ChangeBody change={change} />
        </section>
      ))}
      {more}
    </>
  );
}

export function ChangeBody({ change }: { change: ChangeDocument }): VNode {
  const [nested, more] = usePaged(change.nested ?? []);
  return (
    <>
      <Fields change={change} />
      {nested.map((inner) => (
        <Nested key={inner.address} inner={inner} />
      ))}
      {more}
      {change.hooks && <p class="quiet">Hooks that run around it: {change.hooks.join(', ')}</p>}
    </>
  );
}

function Nested({ inner: { action, address, note, fields = [] } }: { inner: NestedDocument }): VNode {
  return (
    <div class="nested">
      <ActionTag action={action} /> <code>{visible(address)}</code> <span class="quiet">{note}</span>
      {fields.map(({ path, before, after }) => (
        <p key={path}>
          <code>{visible(path)}:</code> <Value value={before} /> → <Value value={after} />
        </p>
      ))}
    </div>
  );
}

function subjectText({ type, identity, within }: ChangeDocument): string {
  const name = identity?.startsWith(`${type} `) ? identity : [type, identity].filter(Boolean).join(' ');
  return within ? `${name} in ${within}` : name;
}
