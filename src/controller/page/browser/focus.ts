/** When an update takes away what had the focus, gives it to the nearest thing around it, and not to the page's top. */
export function keepFocus(root: HTMLElement): void {
  let trail: EventTarget[] = [];
  root.addEventListener('focusin', (event) => {
    trail = event.composedPath();
  });
  new MutationObserver(() => {
    const [last] = trail;
    if (document.activeElement !== document.body || !(last instanceof Element) || last.isConnected) return;
    const around = trail.find(
      (each) => each instanceof HTMLElement && each.isConnected && each.hasAttribute('tabindex'),
    );
    ((around as HTMLElement | undefined) ?? root.querySelector('main'))?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
