/**
 * Joins calls into batches: those made in one turn of the event loop, or while the last batch was under way.
 * `send` gives one result an item, in order; if it rejects, so does every call of that batch.
 */
export function batcher<Item, Result>(
  send: (items: readonly Item[]) => Promise<readonly Result[]>,
): (item: Item) => Promise<Result> {
  let waiting: { item: Item; resolve: (result: Result) => void; reject: (error: unknown) => void }[] = [];
  let busy = false;

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      const batch = waiting;
      waiting = [];
      try {
        const results = await send(batch.map(({ item }) => item));
        for (const [index, call] of batch.entries()) call.resolve(results[index] as Result);
      } catch (error) {
        for (const call of batch) call.reject(error);
      }
      // Lets the callers that were just answered ask again, and so join the next batch.
      await new Promise(setImmediate);
    }
    busy = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, resolve, reject });
      if (!busy) setImmediate(() => void drain());
      busy = true;
    });
}
