/** A stand-in for AWS Cloud Control, which moto lacks. It goes by the types' schemas, and keeps the objects in memory. */
import { randomBytes, randomUUID } from 'node:crypto';
import { type FieldPath, valueAt, withValueAt } from '../../src/model/field-path.ts';
import { equal, type Plain, type PlainMap } from '../../src/model/value.ts';
import { placesOf } from '../../src/platforms/aws/lifecycle/route.ts';
import { strangersIn } from '../../src/platforms/aws/schemas/conform.ts';
import { hasHandlers } from '../../src/platforms/aws/schemas/kinds.ts';
import { isUnder, type Schema, schemaOf } from '../../src/platforms/aws/schemas/schema.ts';
import { type Hook, json, refusal } from './proxy.js';

export class HandlerError extends Error {
  readonly code: string;
  readonly identifier: string | undefined;

  constructor(code: string, message = code, identifier?: string) {
    super(message);
    this.code = code;
    this.identifier = identifier;
  }
}

interface Operation {
  op: 'add' | 'remove' | 'replace';
  path: string;
  value?: Plain;
}

/** What one type does beyond its schema. Each may throw a `HandlerError`. */
export interface Behaviour {
  created?(model: PlainMap): PlainMap | Promise<PlainMap>;
  updated?(model: PlainMap): PlainMap;
  reported?(model: PlainMap): PlainMap;
  deleted?(model: PlainMap): unknown;
}

const without = (model: PlainMap, patterns: readonly string[]) =>
  patterns
    .flatMap((pattern) => placesOf(model, pattern.split('.')))
    .reduce((rest, path) => withValueAt(rest, path, undefined) as PlainMap, model);

export class CloudControl {
  /** By `TYPE IDENTIFIER`. */
  readonly objects = new Map<string, PlainMap>();
  readonly patches: Operation[][] = [];
  readonly behaviours: Record<string, Behaviour> = {};
  /** Types that are taken though the list says that they have no handlers. */
  readonly alsoHandled = new Set<string>();
  /** How often a request is in progress before it ends. */
  polls = 1;
  readonly #requests = new Map<string, { polls: number; event: object }>();
  readonly #byClientToken = new Map<string, string>();

  of(type: string) {
    return [...this.objects].filter(([key]) => key.startsWith(`${type} `)).map(([, model]) => model);
  }

  /** A live edit of the one object of a type. */
  edit(type: string, path: FieldPath, value: Plain | undefined) {
    const [key, model] = [...this.objects].find(([each]) => each.startsWith(`${type} `))!;
    this.objects.set(key, withValueAt(model, path, value) as PlainMap);
  }

  readonly hook: Hook = async (call, next) => {
    const [service, operation] = call.name.split(' ');
    if (service !== 'cloudcontrolapi') return next();
    const input = JSON.parse(call.text);
    const { TypeName: type, Identifier: id, ClientToken } = input;
    const schema = schemaOf(type ?? '')!;
    if (operation === 'GetResourceRequestStatus') return json({ ProgressEvent: this.#status(input.RequestToken) });
    if (schema === undefined) return refusal(call, 'TypeNotFoundException');
    if (!hasHandlers(type) && !this.alsoHandled.has(type)) return refusal(call, 'UnsupportedActionException');
    const describe = (Identifier: string) => {
      const model = without(this.objects.get(`${type} ${Identifier}`)!, schema.writeOnly);
      return { Identifier, Properties: JSON.stringify(this.behaviours[type]?.reported?.(model) ?? model) };
    };
    if (operation === 'ListResources') {
      const ids = [...this.objects.keys()]
        .filter((key) => key.startsWith(`${type} `))
        .map((key) => key.slice(type.length + 1));
      return json({ ResourceDescriptions: ids.map(describe) });
    }
    if (operation === 'GetResource')
      return this.objects.has(`${type} ${id}`)
        ? json({ ResourceDescription: describe(id) })
        : refusal(call, 'ResourceNotFoundException');

    const repeated = this.#byClientToken.get(ClientToken);
    if (repeated) return json({ ProgressEvent: this.#status(repeated) });
    const patch: Operation[] = JSON.parse(input.PatchDocument ?? '[]');
    const fixed = patch.find((each) => touchesFixed(schema, each));
    if (fixed) return refusal(call, 'NotUpdatableException', `Invalid patch update: ${fixed.path} cannot be updated`);
    const RequestToken = randomUUID();
    this.#byClientToken.set(ClientToken, RequestToken);
    let event: object;
    try {
      const work =
        operation === 'CreateResource'
          ? this.#create(type, schema, JSON.parse(input.DesiredState))
          : operation === 'UpdateResource'
            ? this.#update(type, schema, id, patch)
            : this.#delete(type, id);
      event = { OperationStatus: 'SUCCESS', Identifier: await work };
    } catch (error) {
      if (!(error instanceof HandlerError)) throw error;
      event = {
        OperationStatus: 'FAILED',
        ErrorCode: error.code,
        StatusMessage: error.message,
        Identifier: error.identifier,
      };
    }
    this.#requests.set(RequestToken, { polls: 0, event });
    return json({ ProgressEvent: { RequestToken, OperationStatus: 'IN_PROGRESS' } });
  };

  #status(RequestToken: string) {
    const request = this.#requests.get(RequestToken)!;
    const isOver = ++request.polls >= this.polls;
    return { RequestToken, ...request.event, ...(!isOver && { OperationStatus: 'IN_PROGRESS', ErrorCode: undefined }) };
  }

  async #create(type: string, schema: Schema, wanted: PlainMap) {
    const missing = schema.required.find((name) => wanted[name] === undefined);
    if (missing || strangersIn(schema, wanted).length > 0)
      throw new HandlerError('InvalidRequest', 'Model validation failed');
    let model = wanted;
    const [, service = '', kind = ''] = type.toLowerCase().split('::');
    for (const name of new Set([...Object.keys(schema.attributes), ...schema.identifier])) {
      const shape = schema.attributes[name] ?? 'text';
      const made = `${kind}-${randomBytes(4).toString('hex')}`;
      const text = /arn$/i.test(name)
        ? `arn:aws:${service}:us-west-2:123456789012:${kind}/${made}`
        : /Port$|Number$/.test(name)
          ? '1'
          : made;
      const value = shape === 'text' ? text : typeof shape === 'object' && 'list' in shape ? [] : undefined;
      if (value !== undefined && valueAt(model, name.split('.')) === undefined)
        model = withValueAt(model, name.split('.'), value) as PlainMap;
    }
    model = (await this.behaviours[type]?.created?.(model)) ?? model;
    const id = schema.identifier.map((name) => model[name] as string).join('|');
    if (this.objects.has(`${type} ${id}`)) throw new HandlerError('AlreadyExists', `${id} already exists`, id);
    this.objects.set(`${type} ${id}`, model);
    return id;
  }

  /** As the real one does, it patches what the read handler gives, so a write-only value that is not sent again is lost. */
  async #update(type: string, schema: Schema, id: string, patch: Operation[]) {
    const before = this.objects.get(`${type} ${id}`);
    if (before === undefined) throw new HandlerError('NotFound');
    this.patches.push(patch);
    let model = without(before, schema.writeOnly);
    for (const { op, path: pointer, value } of patch) {
      const path = pathOf(pointer);
      if (valueAt(model, op === 'add' ? path.slice(0, -1) : path) === undefined)
        throw new HandlerError('InvalidRequest', `no such path: ${pointer}`);
      model = withValueAt(model, path, value) as PlainMap;
    }
    for (const path of schema.createOnly
      .filter((each) => !schema.writeOnly.includes(each))
      .map((each) => each.split('.')))
      if (!equal(valueAt(before, path), valueAt(model, path)))
        throw new HandlerError('NotUpdatable', `${path.join('.')} cannot be updated`);
    this.objects.set(`${type} ${id}`, this.behaviours[type]?.updated?.(model) ?? model);
    return id;
  }

  async #delete(type: string, id: string) {
    const model = this.objects.get(`${type} ${id}`);
    if (model === undefined) throw new HandlerError('NotFound');
    await this.behaviours[type]?.deleted?.(model);
    this.objects.delete(`${type} ${id}`);
    return id;
  }
}

const pathOf = (pointer: string) =>
  pointer
    .slice(1)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));

function touchesFixed({ createOnly, readOnly }: Schema, { path: pointer, value }: Operation) {
  const path = pathOf(pointer).join('.');
  return [...createOnly, ...readOnly]
    .filter((fixed) => !fixed.includes('*'))
    .some(
      (fixed) =>
        isUnder(path, fixed) ||
        (isUnder(fixed, path) && valueAt(value, fixed.slice(path.length + 1).split('.')) !== undefined),
    );
}
