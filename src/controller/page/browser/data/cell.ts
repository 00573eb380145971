import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the components, which can follow it. */
export interface Cell<T> {
  value: T;
  set(value: T): void;
  readonly listeners: Set<() => void>;
}

export function cell<T>(value: T): Cell<T> {
  return {
    value,
    listeners: new Set(),
    set(next) {
      this.value = next;
      for (const listener of this.listeners) listener();
    },
  };
}

export function useCell<T>(source: Cell<T>): T {
  const [, setSeen] = useState(source.value);
  useLayoutEffect(() => {
    const listener = (): void => setSeen(() => source.value);
    source.listeners.add(listener);
    listener();
    return () => source.listeners.delete(listener);
  }, [source]);
  return source.value;
}
