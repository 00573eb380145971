/** A key presses the control that names it in `aria-keyshortcuts`, so it can do nothing that the page does not offer. */
import { type Cell, cell } from './data/cell.ts';

const OFF = 'trueup.shortcuts-off';

/** Keys with no modifier get in the way of speech input, so they can be turned off. */
export const hasShortcuts: Cell<boolean> = cell(localStorage.getItem(OFF) === null);

export function setShortcuts(isOn: boolean): void {
  if (isOn) localStorage.removeItem(OFF);
  else localStorage.setItem(OFF, 'true');
  hasShortcuts.set(isOn);
}

export function listenForShortcuts(): void {
  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    const isBusy =
      (target instanceof HTMLInputElement && target.type !== 'radio') || document.querySelector('dialog[open]');
    if (isTaken || isBusy || !hasShortcuts.value) return;
    if (key === 'j' || key === 'k') return stepList(key === 'j' ? 'ArrowDown' : 'ArrowUp');

    const name = /^[a-z]$/i.test(key) ? `${event.shiftKey ? 'Shift+' : ''}${key.toUpperCase()}` : key;
    const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(name)}"]`);
    if (!control) return;
    event.preventDefault();
    if (control instanceof HTMLInputElement) control.focus();
    else if (!event.repeat) control.click();
  });
}

export function focusList(): HTMLElement | null {
  const list = document.querySelector<HTMLElement>('[role=listbox]');
  list?.focus();
  return list;
}

function stepList(key: string): void {
  focusList()?.dispatchEvent(new KeyboardEvent('keydown', { key }));
}
