import { useEffect, useMemo, useState } from 'preact/hooks';
import { get, messageOf } from './api.ts';
import { useCell } from './cell.ts';
import { connections } from './live.ts';

export interface Fetched<T> {
  readonly value?: T | undefined;
  readonly error?: string | undefined;
}

/** Fetches again whenever `version` changes, one request at a time, and keeps the last answer meanwhile. */
export function useFetched<T>(path: string, version?: unknown): Fetched<T> {
  const [answer, setAnswer] = useState<Fetched<T> & { path?: string }>({});
  const connection = useCell(connections);
  const job = useMemo(() => ({ isBusy: false, isWanted: false, end: new AbortController() }), [path]);

  async function refresh(): Promise<void> {
    job.isWanted = true;
    if (job.isBusy) return;
    job.isBusy = true;
    while (job.isWanted) {
      job.isWanted = false;
      const next = await settle(get<T>(path, job.end.signal));
      if (job.end.signal.aborted) return;
      setAnswer((last) => ({ ...(last.path === path ? { value: last.value } : {}), ...next, path }));
    }
    job.isBusy = false;
  }

  useEffect(() => () => job.end.abort(), [job]);
  useEffect(() => {
    void refresh();
  }, [job, version, connection]);
  return answer.path === path ? answer : {};
}

/** Asks once, so that what a dialog shows never changes under the reader. */
export function useOnce<T>(ask: (signal: AbortSignal) => Promise<T>): Fetched<T> {
  const [answer, setAnswer] = useState<Fetched<T>>({});
  useEffect(() => {
    const end = new AbortController();
    void settle(ask(end.signal)).then(setAnswer);
    return () => end.abort();
  }, []);
  return answer;
}

function settle<T>(asked: Promise<T>): Promise<Fetched<T>> {
  return asked.then(
    (value) => ({ value }),
    (error: unknown) => ({ error: messageOf(error) }),
  );
}
