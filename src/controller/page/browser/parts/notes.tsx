import type { ComponentChildren, VNode } from 'preact';
import { sentence } from '../words.ts';
import type { AnyHealth } from './health.tsx';
import { Icon } from './icon.tsx';

interface BannerProps {
  readonly tone: AnyHealth;
  readonly title: ComponentChildren;
  readonly role?: 'alert' | 'status' | undefined;
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Banner({ tone, title, role, actions, children }: BannerProps): VNode {
  return (
    <div class={`banner ${tone}`}>
      <Icon name={tone} tone={tone} />
      <div class="words" role={role}>
        <strong>{title}</strong> {children}
      </div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** In the place of something that has not come yet, or could not. */
export function Waiting({ error, text = 'Loading' }: { error?: string | undefined; text?: string }): VNode {
  if (error !== undefined) return <Banner tone="failing" role="alert" title={sentence(error)} />;
  return (
    <div class="empty late" role="status">
      <Icon name="pending" />
      {text}
    </div>
  );
}

/** Names with their values. Those with no value are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
