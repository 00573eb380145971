import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.tsx';

export interface ButtonProps {
  readonly onPress: () => void;
  readonly look?: 'primary' | 'danger' | 'bare' | undefined;
  readonly icon?: IconName;
  /** For a button with no text. */
  readonly label?: string;
  /** Its shortcut. */
  readonly keys?: string;
  /** Why it cannot be pressed now. It can still have the focus, which an update must not take away. */
  readonly hindrance?: string | undefined;
  readonly children?: ComponentChildren;
}

export function Button({ onPress, look, icon, label, keys, hindrance, children }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={`button ${look ?? ''}`}
      title={hindrance ?? [label, keys && `Key: ${keys}`].filter(Boolean).join('. ')}
      aria-label={label}
      aria-keyshortcuts={keys}
      aria-disabled={hindrance !== undefined}
      onClick={hindrance === undefined ? onPress : undefined}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
