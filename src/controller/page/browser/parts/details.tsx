import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { focusList } from '../shortcuts.ts';

/** The pane beside a list. It starts afresh for each item, and stays as it is when that item is updated. */
export function Details({ of, children }: { of: string | undefined; children: ComponentChildren }): VNode {
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (pane.current) pane.current.scrollTop = 0;
  }, [of]);
  return (
    <section
      ref={pane}
      class="details"
      tabIndex={0}
      aria-label="Details"
      onKeyDown={({ key }) => key === 'Escape' && focusList()}
    >
      <Fragment key={of}>{children}</Fragment>
    </section>
  );
}

export function focusDetails(): void {
  document.querySelector<HTMLElement>('.details')?.focus();
}
