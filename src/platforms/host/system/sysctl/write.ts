import {
  type CreateRequest,
  type DeleteRequest,
  type Handle,
  type Operation,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import type { Plain } from '../../../../model/value.ts';
import type { Host } from '../../host.ts';
import { editShared, readShared } from '../../text/shared-file.ts';
import { appearedSinceRead, changedSinceRead } from '../../untouched.ts';
import { nameIn } from '../requests.ts';
import { runningValue, setRunning } from './kernel.ts';
import { DEFAULT_FILE, storedIn, withoutStored, withStored } from './keys.ts';
import { memoryIn, textOf, versionOf } from './read.ts';

export async function create(host: Host, request: CreateRequest, operation: Operation): Promise<Written> {
  const [running, stored] = await look(host, request, request.spec.file as string);
  if (stored !== undefined) throw appearedSinceRead(request.identity);
  return write(host, request, running, operation);
}

export async function update(host: Host, request: UpdateRequest, operation: Operation): Promise<Written> {
  const oldFile = request.live.value.file as string;
  const [running, stored] = await look(host, request, oldFile);
  // Setting one key may set others, so a running value that has become the wanted one is no obstacle.
  const [plannedRunning, plannedStored] = JSON.parse(request.live.version ?? '[]') as (string | null)[];
  const hasStrayed = ![plannedRunning, textOf(request.spec.value)].includes(running ?? null);
  if (hasStrayed || stored !== plannedStored) throw changedSinceRead(request.identity);
  const written = await write(host, request, running, operation);
  if (oldFile !== request.spec.file) await unstore(host, nameIn(request), oldFile, operation);
  return written;
}

export async function remove(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const [name, file] = [nameIn(request), request.live.value.file as string];
  const [running, stored] = await look(host, request, file);
  if (stored === undefined) return;
  if (versionOf(running, stored) !== request.live.version) throw changedSinceRead(request.identity);
  const { before, agreed } = memoryIn(request);
  if (before !== undefined && running !== undefined && running === agreed && running !== before)
    await setRunning(host, name, before, running);
  await unstore(host, name, file, operation);
}

async function look(host: Host, request: Handle, file: string): Promise<[string | undefined, string | undefined]> {
  const name = nameIn(request);
  const [running, text] = await Promise.all([runningValue(host, name), readShared(host, file)]);
  return [running, storedIn(text).get(name)];
}

/** The kernel comes first, so that what it refuses is never stored. */
async function write(
  host: Host,
  request: CreateRequest | UpdateRequest,
  running: string | undefined,
  operation: Operation,
): Promise<Written> {
  const name = nameIn(request);
  const [value, file] = [textOf(request.spec.value) as string, request.spec.file as string];
  if (running === undefined)
    throw new Untouched(`the kernel has no parameter ${name}; check the name, and that its module is loaded`);
  if (running !== value) await setRunning(host, name, value, running);
  try {
    await editShared(host, file, (text) => withStored(text, name, value), { notice: (text) => operation.notice(text) });
  } catch (error) {
    if (error instanceof Untouched && running !== value) await setRunning(host, name, running, value);
    throw error;
  }
  const data = { before: running, ...memoryIn(request), agreed: value };
  return { value: { name, value: request.spec.value as Plain, file }, data };
}

function unstore(host: Host, name: string, file: string, operation: Operation): Promise<void> {
  function edit(text: string | undefined): string | undefined {
    const rest = text && withoutStored(text, name);
    return rest === '' && file === DEFAULT_FILE ? undefined : rest;
  }
  return editShared(host, file, edit, { notice: (text) => operation.notice(text) });
}
