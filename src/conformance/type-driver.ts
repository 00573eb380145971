import { randomUUID } from 'node:crypto';
import { type FieldPath, formatPath, valueAt } from '../model/field-path.ts';
import type { Connection } from '../model/platform.ts';
import type {
  Handle,
  ObjectType,
  Observation,
  Operation,
  Present,
  ReadRequest,
  ResourceType,
  Setting,
  Written,
} from '../model/resource-type.ts';
import { canonical, equal, isList, isMap, type Plain, type PlainMap } from '../model/value.ts';

// Calls a type as the engine would, with no engine.

/** An `Operation` that keeps what it is told. */
export interface KeptOperation extends Operation {
  readonly notices: string[];
  readonly checkpoints: Plain[];
}

export function operationFor(named: readonly string[] = []): KeptOperation {
  const [notices, checkpoints]: [string[], Plain[]] = [[], []];
  const operation: Operation = {
    names: (identity) => named.includes(identity),
    checkpoint: async (value) => void checkpoints.push(value),
    notice: (text) => void notices.push(text),
    waits: true,
    timeoutMs: 60_000,
    signal: new AbortController().signal,
  };
  return { ...operation, notices, checkpoints };
}

export function prepared<Link extends Connection>(
  type: ResourceType<Link>,
  spec: PlainMap,
  setting?: Partial<Setting>,
): PlainMap {
  type.schema.parse(spec);
  return (type.prepare?.(spec, settingWith(setting)) ?? spec) as PlainMap;
}

export function settingWith(setting?: Partial<Setting>): Setting {
  return { target: 'somewhere', id: 'sample', absent: false, folder: '/stack', root: '/stack', ...setting };
}

/** The fields of a prepared spec that the engine would compare with `value`, and find different. */
export function differences<Link extends Connection>(
  type: ObjectType<Link>,
  spec: PlainMap,
  value: PlainMap,
): FieldPath[] {
  function compare(declared: Plain, path: FieldPath): FieldPath[] {
    const { directive, writeOnly, normalize, unordered, keyedBy } = (path.length > 0 && type.traits?.(path)) || {};
    const isIdentity = type.identity?.fields.some((field) => formatPath(field) === formatPath(path));
    if (directive || writeOnly || isIdentity) return [];
    if (isMap(declared) && normalize === undefined)
      return Object.entries(declared).flatMap(([key, part]) => compare(part, [...path, key]));
    const live = valueAt(value, path) as Plain | undefined;
    const comparable = (side: Plain): Plain => {
      const normal = normalize?.(side) ?? side;
      return isList(normal) && (unordered || keyedBy) ? normal.map(canonical).toSorted() : normal;
    };
    return live !== undefined && equal(comparable(declared), comparable(live)) ? [] : [path];
  }
  return compare(spec, []);
}

/** One object, with the calls that the engine would make for it and the record that it would keep. */
export class Subject<Link extends Connection> {
  readonly type: ObjectType<Link>;
  readonly link: Link;
  readonly token: string = randomUUID();
  operation: KeptOperation = operationFor();
  spec: PlainMap;
  record: Written | undefined;

  constructor(type: ObjectType<Link>, link: Link, spec: PlainMap) {
    this.type = type;
    this.link = link;
    this.spec = spec;
  }

  get handle(): Handle {
    return { identity: this.type.identity?.of(this.spec), id: this.record?.id, data: this.record?.data };
  }

  get request(): ReadRequest {
    return { ...this.handle, spec: this.spec, recorded: () => this.record?.value ?? {} };
  }

  async read(changes: Partial<ReadRequest> = {}, link: Link = this.link): Promise<Observation> {
    const [observation] = await this.type.read(link, [{ ...this.request, ...changes }], this.operation);
    if (observation === undefined) throw new Error('the read gave no result');
    return observation;
  }

  async present(): Promise<Present> {
    const live = await this.read();
    if (live.status !== 'present') throw new Error(`expected it to be there: ${JSON.stringify(live)}`);
    return live;
  }

  async create(): Promise<Written> {
    const live = await this.read();
    if (live.status !== 'absent') throw new Error(`expected nothing to be there: ${JSON.stringify(live)}`);
    const request = { ...this.handle, data: live.data, spec: this.spec };
    const preview = await this.type.preview?.(this.link, { ...request, live });
    this.record = await this.type.create(this.link, { ...request, preview, token: this.token }, this.operation);
    return this.record;
  }

  async update(spec: PlainMap, seen?: Present): Promise<Written> {
    const live = seen ?? (await this.present());
    const request = { ...this.handle, data: live.data ?? this.handle.data, spec, live };
    const preview = await this.type.preview?.(this.link, request);
    const changed = differences(this.type, spec, live.value);
    const written = await this.type.update(
      this.link,
      { ...request, preview, changed, triggered: false },
      this.operation,
    );
    const { id = this.record?.id, data = this.record?.data, outputs = this.record?.outputs } = written;
    this.spec = spec;
    this.record = { value: written.value, id, data, outputs };
    return this.record;
  }

  async delete(seen?: Present, declaredAbsent = false): Promise<void> {
    const live = seen ?? (await this.present());
    const request = { ...this.handle, data: live.data ?? this.handle.data, live, declaredAbsent };
    await this.type.delete(this.link, request, this.operation);
  }
}
