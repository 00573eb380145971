import { useMemo } from 'preact/hooks';
import { type Cell, cell, useCell } from '../data/cell.ts';
import type { ResourceStatus } from '../types.ts';

/** Those of the stack in view, as they are now. */
export const latestResources: Cell<readonly ResourceStatus[]> = cell<readonly ResourceStatus[]>([]);

/** Whether any of these has changed since a dialog was given it. */
export function useIsOutdated(shown: readonly ResourceStatus[]): boolean {
  const latest = useCell(latestResources);
  return useMemo(() => {
    const seenNow = new Map(latest.map(({ address, seen }) => [address, seen]));
    return shown.some(({ address, seen }) => seenNow.get(address) !== seen);
  }, [shown, latest]);
}

/** What a request says that its sender saw. */
export function seenOf(resources: readonly ResourceStatus[]): Record<string, string | undefined> {
  return Object.fromEntries(resources.map(({ address, seen }) => [address, seen]));
}
