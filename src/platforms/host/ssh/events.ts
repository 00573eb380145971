const NEWLINE = 0x0a;

export interface Listener {
  output(data: Buffer): void;
  event(words: readonly string[]): void;
}

/** Splits what a host sends into plain output and events: the lines that start with `token`, wherever they begin. */
export function eventSplitter(token: string, listener: Listener): (chunk: Buffer) => void {
  let held: Buffer = Buffer.alloc(0);
  return (chunk) => {
    held = held.length === 0 ? chunk : Buffer.concat([held, chunk]);
    for (;;) {
      const start = held.indexOf(token);
      // The last bytes may be the first of a token.
      const plain = start < 0 ? Math.max(0, held.length - token.length + 1) : start;
      if (plain > 0) listener.output(held.subarray(0, plain));
      held = held.subarray(plain);
      const end = start < 0 ? -1 : held.indexOf(NEWLINE);
      if (end < 0) return;
      const line = held.toString('latin1', token.length + 1, end);
      held = held.subarray(end + 1);
      listener.event(line.split(' '));
    }
  };
}
