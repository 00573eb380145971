import { Catalog } from '../../engine/catalog.ts';
import { candidatesOf, hasSelectors, select } from '../../engine/selection.ts';
import type { Resource, Stack } from '../../engine/stack.ts';
import { type Diagnostic, isError, UserError } from '../../model/diagnostic.ts';
import { formatPath } from '../../model/field-path.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import { MASK } from '../../model/secrets.ts';
import { equal, isList, isMap, mapValues, type Value } from '../../model/value.ts';
import { dotText, graphOf, mermaidText } from '../../report/graph.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { show } from '../../report/shown.ts';
import { count } from '../../report/text.ts';
import { yamlText } from '../../report/yaml-text.ts';
import { loadStack } from '../../workflows/load.ts';
import { locate } from '../../workflows/locate.ts';
import type { Invocation } from '../invocation.ts';

async function loadOffline(
  { request }: Invocation,
  environment: string | undefined = request.environment,
): Promise<Stack> {
  return loadStack({ ...request, environment }, await locate(request), new Catalog(request.registry), {
    secrets: 'skipped',
  });
}

async function loadSelected(invocation: Invocation): Promise<{ stack: Stack; selected: Set<string> | undefined }> {
  const { selectors, terminal } = invocation;
  const stack = await loadOffline(invocation);
  terminal.report(stack.warnings);
  return { stack, selected: hasSelectors(selectors) ? select(candidatesOf(stack, undefined), selectors) : undefined };
}

/** With no environment chosen, checks every one. */
export async function validate(invocation: Invocation): Promise<number> {
  const { flags, terminal } = invocation;
  const { stack } = await loadSelected(invocation);
  const environments = flags.env === undefined ? stack.source.environments : [];
  const diagnostics: Diagnostic[] = [];
  for (const environment of environments) {
    await loadOffline(invocation, environment).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      diagnostics.push(
        ...error.diagnostics
          .filter(isError)
          .map((found) => ({ ...found, message: `in environment ${environment}: ${found.message}` })),
      );
    });
  }
  if (diagnostics.length > 0) throw new UserError(diagnostics);
  const also = environments.length > 0 ? `, and ${count(environments.length, 'environment')}` : '';
  invocation.result(
    { formatVersion: FORMAT_VERSION, valid: true, resources: stack.resources.size, environments },
    () => [`${terminal.paint('green', 'Valid')}: ${count(stack.resources.size, 'resource')}${also}.`],
  );
  return 0;
}

export async function render(invocation: Invocation): Promise<number> {
  const { stack, selected } = await loadSelected(invocation);
  const resources = [...stack.resources]
    .filter(([address]) => selected?.has(address) ?? true)
    .map(([address, resource]) => ({ address, ...rendered(resource, invocation) }));
  const outputs = show(stack.source.outputs, '', invocation.context.secrets);
  invocation.result({ formatVersion: FORMAT_VERSION, stack: stack.source.name, resources, outputs }, () =>
    yamlText({ resources: Object.fromEntries(resources.map(({ address, ...rest }) => [address, rest])), outputs }),
  );
  return 0;
}

function rendered({ declaration, kind, dependencies }: Resource, { context }: Invocation): object {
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
    type,
    target: address.target,
    ...(absent && { absent }),
    ...(dependencies.length > 0 && { dependsOn: dependencies }),
    ...(triggers.length > 0 && { triggers }),
    ...Object.fromEntries(own),
    spec: show(hidingSecrets(spec, []), '', context.secrets),
  };
}

export async function graph(invocation: Invocation): Promise<number> {
  const { stack, selected } = await loadSelected(invocation);
  const drawn = graphOf(stack, selected);
  invocation.result({ formatVersion: FORMAT_VERSION, ...drawn }, () =>
    invocation.flags.dot ? dotText(drawn) : mermaidText(drawn),
  );
  return 0;
}

export async function schema({ request: { registry }, terminal }: Invocation): Promise<number> {
  const { stackFileSchema } = await import('../../formats/stack/json-schema.ts');
  const platforms = await Promise.all(registry.platformNames.map((name) => registry.platform(name)));
  terminal.printJson(stackFileSchema(platforms.filter((platform) => platform !== undefined)));
  return 0;
}
