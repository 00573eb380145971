import { NormalizedSchema } from '@smithy/core/schema';
import { serviceName } from '../schemas/spellings.ts';

export interface Command {
  /** The operation's own description, whose fifth entry is that of its input. */
  readonly schema: readonly Parameters<typeof NormalizedSchema.of>[0][];
  readonly middlewareStack: { add(middleware: (next: Handler) => Handler, options: { step: 'build' }): void };
}

type Handler = (args: unknown) => Promise<{ readonly response: { readonly headers: Record<string, string> } }>;

export type CommandClass = new (input: object) => Command;

/** The SDK would leave it out without a word. */
export class UnknownField extends Error {}

/**
 * A command whose input is spelt and typed as the operation wants it: names in its case, documents as text, numbers as
 * numbers, and tags as a list or a map.
 */
export function commandFor(Class: CommandClass, operation: string, input: object): Command {
  function fit(value: unknown, schema: NormalizedSchema, path: string): unknown {
    if (schema.isBlobSchema() || schema.isDocumentSchema()) return value;
    if (schema.isTimestampSchema()) return new Date(typeof value === 'number' ? value * 1000 : (value as string));
    if (schema.isStringSchema()) return typeof value === 'string' ? value : JSON.stringify(value);
    if (schema.isNumericSchema()) return Number(value);
    if (schema.isBooleanSchema()) return String(value) === 'true';
    if (schema.isListSchema()) {
      const isTagMap = typeof value === 'object' && !Array.isArray(value) && /tags$/i.test(path);
      const items = isTagMap ? entriesOf(value).map(([Key, Value]) => ({ Key, Value })) : [value].flat();
      return items.map((item) => fit(item, schema.getValueSchema(), `${path}.*`));
    }
    if (schema.isMapSchema())
      return Object.fromEntries(entriesOf(value).map(([key, part]) => [key, fit(part, schema.getValueSchema(), path)]));
    const members = schema.getMemberSchemas();
    return Object.fromEntries(
      entriesOf(value).map(([key, part]) => {
        const name = serviceName(key, Object.keys(members));
        if (name === undefined) throw new UnknownField(`${operation} has no place for ${`${path}.${key}`.slice(1)}`);
        return [name, fit(part, members[name] as NormalizedSchema, `${path}.${key}`)];
      }),
    );
  }
  return new Class(fit(input, NormalizedSchema.of(new Class({}).schema[4] ?? 'unit'), '') as object);
}

function entriesOf(value: unknown): [string, unknown][] {
  const entries = Array.isArray(value)
    ? (value as { Key: string; Value?: unknown }[]).map(({ Key, Value = '' }): [string, unknown] => [Key, Value])
    : Object.entries(value as object);
  return entries.filter(([, part]) => part !== undefined && part !== null);
}
