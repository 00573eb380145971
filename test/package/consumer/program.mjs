/** Uses the installed library on the stack in `flags/`, and prints one line at the end. */
import { writeFileSync } from 'node:fs';
import { apply, capture, drift, load, plan, TrueupError } from 'trueup';

const [listeners, events] = [process.eventNames(), []];
const options = { directory: 'flags', onEvent: ({ type }) => events.push(type) };

const { resources } = await load(options);
const { summary } = await plan(options);
const applied = await apply({ ...options, approve: true });
writeFileSync('flags/live/new-checkout.json', '{ "enabled": true, "percent": 25 }');
const { changes } = await drift(options);
const captured = await capture({ ...options, approve: ({ files }) => files.length === 1 });
const refusal = await plan({ ...options, only: ['nothing'] }).catch((error) => error);

console.log(
  JSON.stringify({
    types: resources.map(({ type }) => type),
    creates: summary.create,
    statuses: [applied.status, captured.status],
    drifted: changes.flatMap(({ fields }) => fields.map(({ path, live }) => [path, live])),
    events,
    isRefused: refusal instanceof TrueupError,
    newListeners: process.eventNames().filter((name) => !listeners.includes(name)),
  }),
);
