/** The stacks as the server has them now, kept so by its stream of events. */
import type { ControllerEvent, StackStatus } from '../types.ts';
import { get, messageOf, send } from './api.ts';
import { type Cell, cell } from './cell.ts';
import { advance, noProgress, type Progress } from './progress.ts';

/** However many events come, the page is drawn no more often than this. */
const DRAW_MS = 100;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;
/** The server sends a comment when it has no news, so a silence this long is a broken connection. */
const SILENCE_MS = 60_000;

export interface Session {
  readonly access: 'read' | 'act';
  readonly name: string;
}

export interface Live {
  readonly session: Session;
  readonly stacks: Map<string, StackStatus>;
  readonly progress: Map<string, Progress>;
}

export const live: Cell<Live | undefined> = cell(undefined);
/** Goes up with each connection, as whatever was fetched before it may be out of date. */
export const connections: Cell<number> = cell(0);
/** Why there is no connection. */
export const outage: Cell<string | undefined> = cell(undefined);

/** Gives the function that ends it. A hidden tab lets go, as a browser has only six connections to a server. */
export function stayLive(): () => void {
  let current = new AbortController();
  function restart(): void {
    current.abort();
    current = new AbortController();
    if (!document.hidden || !live.value) void keepListening(current.signal);
  }
  document.addEventListener('visibilitychange', restart);
  restart();
  return () => {
    document.removeEventListener('visibilitychange', restart);
    current.abort();
    live.set(undefined);
    outage.set(undefined);
  };
}

async function keepListening(signal: AbortSignal): Promise<void> {
  for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(2 * waitMs, LAST_RETRY_MS)) {
    const before = connections.value;
    const why = await listen(signal).then(() => 'the server closed the connection', messageOf);
    if (signal.aborted) return;
    outage.set(why);
    if (connections.value > before) waitMs = FIRST_RETRY_MS;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

async function listen(outer: AbortSignal): Promise<void> {
  const own = new AbortController();
  const signal = AbortSignal.any([outer, own.signal]);
  const giveUpLater = (): number => window.setTimeout(() => own.abort(new Error('the server is silent')), SILENCE_MS);
  let silence = giveUpLater();
  let drawing: number | undefined;
  try {
    // The stream is opened before the list is fetched and read after it, so that no event falls between them.
    const { body } = await send('events', { signal });
    const [session, { stacks }] = await Promise.all([
      get<Session>('session', signal),
      get<{ stacks: StackStatus[] }>('stacks', signal),
    ]);
    const state: Live = { session, stacks: new Map(stacks.map((each) => [each.name, each])), progress: new Map() };
    const draw = (): void => {
      drawing = undefined;
      live.set({ ...state });
    };
    draw();
    outage.set(undefined);
    connections.set(connections.value + 1);
    for await (const events of eventsIn(body as ReadableStream<BufferSource>)) {
      clearTimeout(silence);
      silence = giveUpLater();
      for (const event of events) take(state, event);
      drawing ??= window.setTimeout(draw, DRAW_MS);
    }
  } finally {
    clearTimeout(silence);
    clearTimeout(drawing);
    own.abort();
  }
}

/** Those of each piece that arrives. */
async function* eventsIn(body: ReadableStream<BufferSource>): AsyncGenerator<ControllerEvent[]> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split('\n');
    rest = lines.pop() ?? '';
    yield lines.flatMap((line) => (line.startsWith('data:') ? (JSON.parse(line.slice(5)) as ControllerEvent) : []));
  }
}

function take({ stacks, progress }: Live, event: ControllerEvent): void {
  const { stack } = event;
  if (event.type === 'status') stacks.set(stack, event.status);
  else if (event.type === 'dropped' || event.type === 'ended') {
    progress.delete(stack);
    if (event.type === 'dropped') stacks.delete(stack);
  } else {
    const sofar = progress.get(stack) ?? noProgress();
    progress.set(stack, sofar);
    advance(sofar, event);
  }
}
