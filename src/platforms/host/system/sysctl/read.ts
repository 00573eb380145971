import type { Handle, Observation, ReadRequest } from '../../../../model/resource-type.ts';
import type { Plain, Value } from '../../../../model/value.ts';
import { cached } from '../../../../support/collections.ts';
import type { Host } from '../../host.ts';
import { readShared } from '../../text/shared-file.ts';
import { nameIn, observeAll } from '../requests.ts';
import { readRunning } from './kernel.ts';
import { DEFAULT_FILE, normalValue, storedIn } from './keys.ts';

/** The private data. */
type Memory = {
  /** What was running before trueup first set it. */
  readonly before?: string;
  /** What was both running and stored when the two last agreed with the source. */
  readonly agreed?: string;
};

interface Line {
  readonly file: string;
  readonly stored: string;
}

export function read(host: Host, requests: readonly ReadRequest[]): Promise<Observation[]> {
  const files = new Map<string, Promise<Map<string, string>>>();
  async function lineIn(file: string, name: string): Promise<Line | undefined> {
    const stored = (await cached(files, file, () => readShared(host, file).then(storedIn))).get(name);
    return stored === undefined ? undefined : { file, stored };
  }
  const lines = requests.map((request) => Promise.all(filesOf(request).map((file) => lineIn(file, nameIn(request)))));
  const both = Promise.all([readRunning(host, requests.map(nameIn)), Promise.allSettled(lines)]);
  return observeAll(requests, both, async ([running], request, index) =>
    observe(request, running(nameIn(request)), (await lines[index])?.find(Boolean)),
  );
}

/** Where the line was last comes first, so that it is moved to a new file and not only copied. */
function filesOf(request: ReadRequest): string[] {
  const declared = request.spec ?? request.absentSpec;
  const named = [request.recorded().file, declared?.file].filter((file) => typeof file === 'string');
  return named.length > 0 ? named : [DEFAULT_FILE];
}

function observe(request: ReadRequest, running: string | undefined, line: Line | undefined): Observation {
  const memory = memoryIn(request);
  if (line === undefined)
    return { status: 'absent', data: running === undefined ? undefined : { before: running, ...memory } };
  const { file, stored } = line;
  const declared = request.spec?.value;
  // Of two that differ, the one that has moved is the live edit.
  const value = running === undefined || running === memory.agreed ? stored : running;
  const isDeclared = value === textOf(declared);
  const behind = value === running ? `${file} does not have the running value` : 'the stored value is not running';
  return {
    status: 'present',
    value: { name: nameIn(request), value: spelt(value, declared, request.recorded().value), file },
    version: versionOf(running, stored),
    data: isDeclared && running === stored ? { ...memory, agreed: value } : undefined,
    outdated: isDeclared && running !== stored ? behind : undefined,
  };
}

export function textOf(value: Value | undefined): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : normalValue(String(value));
}

/** As one of `likes` has it if that means the same, and else as somebody would write it. */
export function spelt(text: string, ...likes: (Value | undefined)[]): Plain {
  const like = likes.find((value) => textOf(value) === text) as Plain | undefined;
  return like ?? (/^(?:0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text);
}

export function versionOf(running: string | undefined, stored: string | undefined): string {
  return JSON.stringify([running, stored]);
}

export function memoryIn({ data }: Handle): Memory {
  return (data ?? {}) as Memory;
}
