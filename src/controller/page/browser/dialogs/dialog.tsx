import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { type Cell, cell, useCell } from '../data/cell.ts';
import { Button, type ButtonProps } from '../parts/button.tsx';

const current: Cell<VNode | null> = cell(null);

/** Its props are those of this moment, whatever happens to the stack while it is open. */
export function openDialog(dialog: VNode): void {
  current.set(dialog);
}

export function closeDialog(): void {
  current.set(null);
}

export function OpenDialog(): VNode | null {
  return useCell(current);
}

interface DialogProps {
  readonly title: string;
  readonly lead?: ComponentChildren;
  readonly isNarrow?: boolean;
  /** Stays in sight, above the buttons. */
  readonly warning?: ComponentChildren;
  readonly confirm?: Pick<ButtonProps, 'onPress' | 'look' | 'hindrance'> & { readonly text: string };
  readonly children?: ComponentChildren;
}

export function Dialog({ title, lead, isNarrow, warning, confirm, children }: DialogProps): VNode {
  const id = useId();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current as HTMLDialogElement;
    dialog.showModal();
    // Never a button, so that a stray Enter confirms nothing.
    (dialog.querySelector<HTMLElement>('[type=radio]:checked') ?? dialog.querySelector<HTMLElement>('.body'))?.focus();
    return () => dialog.close();
  }, []);

  function submit(): void {
    if (!confirm || confirm.hindrance !== undefined || !current.value) return;
    closeDialog();
    confirm.onPress();
  }

  return (
    <dialog
      ref={element}
      class={isNarrow ? 'narrow' : undefined}
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-lead`}
      onCancel={closeDialog}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        submit();
      }}
    >
      <header>
        <h2 id={`${id}-title`}>{title}</h2>
        <p id={`${id}-lead`} class="quiet">
          {lead}
        </p>
      </header>
      <div class="body" tabIndex={0} role="group" aria-labelledby={`${id}-title`}>
        {children}
      </div>
      <footer>
        {warning}
        <Button onPress={closeDialog}>{confirm ? 'Cancel' : 'Close'}</Button>
        {confirm && (
          <Button look={confirm.look ?? 'primary'} keys="Control+Enter" hindrance={confirm.hindrance} onPress={submit}>
            {confirm.text}
          </Button>
        )}
      </footer>
    </dialog>
  );
}
