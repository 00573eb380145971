import * as z from 'zod';
import {
  type CreateRequest,
  type DeleteRequest,
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type ReadRequest,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import type { Plain, Value } from '../../../../model/value.ts';
import { cached } from '../../../../support/collections.ts';
import type { Host } from '../../host.ts';
import { pathFrom } from '../../paths.ts';
import { editShared, readShared } from '../../text/shared-file.ts';
import { moved, nameIn, observeAll, traitsOf } from '../requests.ts';
import { readRunning, runningValue, setRunning } from './kernel.ts';
import { DEFAULT_FILE, dottedName, isKeyName, normalValue, storedIn, withoutStored, withStored } from './keys.ts';

/** The private data. */
type Memory = {
  /** What was running before trueup first set it. */
  readonly before?: string;
  /** What was both running and stored when the two last agreed with the source. */
  readonly agreed?: string;
};

export const sysctlType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.sysctl',
  description: `A kernel parameter: the value that is running, and the line that sets it at boot.

Deleting it removes the line and puts back the value that was running before, unless somebody has set another since.`,
  example: `name: net.core.somaxconn
value: 8192`,
  schema: z.lazy(() =>
    z.strictObject({
      name: z
        .string()
        .refine(isKeyName, "must be a kernel parameter's name, such as net.ipv4.ip_forward")
        .describe('With dots, or with slashes where a part holds a dot: `net/ipv4/conf/eth0.100/rp_filter`.'),
      value: z
        .union(
          [z.number(), z.bigint(), z.string().regex(/^[^\0]*$/, 'must not hold a NUL character')],
          'must be a number or text',
        )
        .optional()
        .describe('As the kernel spells it. Any white space counts as one space. Needed unless `absent: true`.'),
      file: z
        .string()
        .regex(/^\/[^\0]*[^\0/]$/, 'must be the absolute path of a file')
        .optional()
        .describe(`Where the line is kept. \`${DEFAULT_FILE}\` by default.`),
    }),
  ),
  outputs: {},
  // Writes that are under way together share one edit of the file.
  parallelism: 64,
  identity: { fields: [['name']], of: ({ name }) => identityOf(name as string) },
  traits: traitsOf({ file: { exposed: true } }),
  prepare(spec, { absent }) {
    const { name = null, file = DEFAULT_FILE } = spec;
    if (spec.value === undefined && !absent)
      throw new InvalidSpec(['value'], 'a kernel parameter needs "value"', 'Add the value to set.');
    return {
      ...spec,
      name: typeof name === 'string' ? dottedName(name) : name,
      file: typeof file === 'string' ? pathFrom('/', file) : file,
    };
  },
  read,
  async create(host, request, operation) {
    const [running, stored] = await look(host, request, request.spec.file as string);
    if (stored !== undefined) throw moved(request.identity, 'appeared');
    return write(host, request, running, operation);
  },
  async update(host, request, operation) {
    const oldFile = request.live.value.file as string;
    const [running, stored] = await look(host, request, oldFile);
    // Setting one key may set others, so a running value that has become the wanted one is no obstacle.
    const [plannedRunning, plannedStored] = JSON.parse(request.live.version ?? '[]') as (string | null)[];
    const hasStrayed = ![plannedRunning, textOf(request.spec.value)].includes(running ?? null);
    if (hasStrayed || stored !== plannedStored) throw moved(request.identity, 'changed');
    const written = await write(host, request, running, operation);
    if (oldFile !== request.spec.file) await unstore(host, nameIn(request), oldFile, operation);
    return written;
  },
  delete: remove,
};

export function identityOf(name: string): string {
  return `sysctl ${name}`;
}

function textOf(value: Value | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : normalValue(String(value));
}

/** As one of `likes` has it if that means the same, and else as somebody would write it. */
export function spelt(text: string, ...likes: (Value | undefined)[]): Plain {
  const like = likes.find((value) => textOf(value) === text) as Plain | undefined;
  return like ?? (/^(?:0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text);
}

function versionOf(running: string | undefined, stored: string | undefined): string {
  return JSON.stringify([running, stored]);
}

function memoryIn({ data }: Handle): Memory {
  return (data ?? {}) as Memory;
}

async function look(host: Host, request: Handle, file: string): Promise<[string | undefined, string | undefined]> {
  const name = nameIn(request);
  const [running, text] = await Promise.all([runningValue(host, name), readShared(host, file)]);
  return [running, storedIn(text).get(name)];
}

function read(host: Host, requests: readonly ReadRequest[]): Promise<Observation[]> {
  const files = new Map<string, Promise<Map<string, string>>>();
  const lines = requests.map(async (request) => {
    // Where it was last comes first, so that a line is moved to a new file and not only copied.
    const named = [request.recorded().file, (request.spec ?? request.absentSpec)?.file].filter(
      (file) => typeof file === 'string',
    );
    const places = named.length > 0 ? named : [DEFAULT_FILE];
    const stored = await Promise.all(
      places.map((file) => cached(files, file, () => readShared(host, file).then(storedIn))),
    );
    return places
      .map((file, at) => ({ file, stored: stored[at]?.get(nameIn(request)) }))
      .find(({ stored }) => stored !== undefined);
  });
  const both = Promise.all([readRunning(host, requests.map(nameIn)), Promise.allSettled(lines)]);
  return observeAll(requests, both, async ([running], request, index) =>
    observe(request, running(nameIn(request)), await lines[index]),
  );
}

function observe(
  request: ReadRequest,
  running: string | undefined,
  line: { file: string; stored: string | undefined } | undefined,
): Observation {
  if (line?.stored === undefined)
    return { status: 'absent', data: running === undefined ? undefined : { before: running, ...memoryIn(request) } };
  const { file, stored } = line;
  const memory = memoryIn(request);
  const likes = [request.spec?.value, request.recorded().value];
  // Of two that differ, the one that has moved is the live edit.
  const value = running === undefined || running === memory.agreed ? stored : running;
  const isDeclared = value === textOf(likes[0]);
  const behind = value === running ? `${file} does not have the running value` : 'the stored value is not running';
  return {
    status: 'present',
    value: { name: nameIn(request), value: spelt(value, ...likes), file },
    version: versionOf(running, stored),
    data: isDeclared && running === stored ? { ...memory, agreed: value } : undefined,
    outdated: isDeclared && running !== stored ? behind : undefined,
  };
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

async function remove(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const [name, file] = [nameIn(request), request.live.value.file as string];
  const [running, stored] = await look(host, request, file);
  if (stored === undefined) return;
  if (versionOf(running, stored) !== request.live.version) throw moved(request.identity, 'changed');
  const { before, agreed } = memoryIn(request);
  if (before !== undefined && running !== undefined && running === agreed && running !== before)
    await setRunning(host, name, before, running);
  await unstore(host, name, file, operation);
}
