import type { Resource, Stack } from '../engine/stack.ts';
import type { ResourceDocument, StackDocument } from '../model/documents.ts';
import { formatPath } from '../model/field-path.ts';
import { DEFAULT_LIFECYCLE } from '../model/lifecycle.ts';
import { type KnownSecrets, MASK } from '../model/secrets.ts';
import { equal, isList, isMap, mapValues, type Value } from '../model/value.ts';
import { FORMAT_VERSION } from './plan-document.ts';
import { show } from './shown.ts';

/** Undefined selects everything. */
export function stackDocument(
  stack: Stack,
  selected: ReadonlySet<string> | undefined,
  secrets: KnownSecrets,
): StackDocument {
  const resources = [...stack.resources]
    .filter(([address]) => selected?.has(address) ?? true)
    .map(([, resource]) => resourceDocument(resource, secrets));
  const outputs = show(stack.source.outputs, '', secrets);
  return { formatVersion: FORMAT_VERSION, stack: stack.source.name, resources, outputs };
}

function resourceDocument({ declaration, kind, dependencies }: Resource, secrets: KnownSecrets): ResourceDocument {
  const { address, type, spec, triggers, absent, lifecycle } = declaration;
  const own = Object.entries({ ...lifecycle, ignore: lifecycle.ignore.map(formatPath) }).filter(
    ([key, value]) => value !== undefined && !equal(value, DEFAULT_LIFECYCLE[key as keyof typeof lifecycle] as Value),
  );
  const hidingSecrets = (value: Value, path: (string | number)[]): Value => {
    if (kind.fields.at(path).traits.secret) return MASK;
    if (isList(value)) return value.map((item, index) => hidingSecrets(item, [...path, index]));
    return isMap(value) ? mapValues(value, (item, key) => hidingSecrets(item, [...path, key])) : value;
  };
  return {
    address: address.text,
    type,
    target: address.target,
    ...(absent && { absent }),
    ...(dependencies.length > 0 && { dependsOn: dependencies }),
    ...(triggers.length > 0 && { triggers }),
    ...Object.fromEntries(own),
    spec: show(hidingSecrets(spec, []), '', secrets),
  };
}
