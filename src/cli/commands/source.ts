import { Catalog } from '../../engine/catalog.ts';
import { candidatesOf, hasSelectors, select } from '../../engine/selection.ts';
import type { Resource, Stack } from '../../engine/stack.ts';
import { isError } from '../../model/diagnostic.ts';
import { formatPath } from '../../model/field-path.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import { MASK } from '../../model/secrets.ts';
import { equal, isList, isMap, mapValues, type Value } from '../../model/value.ts';
import { shownDiagnostics } from '../../report/diagnostics.ts';
import { dotText, graphOf, mermaidText } from '../../report/graph.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { show } from '../../report/shown.ts';
import { count } from '../../report/text.ts';
import { yamlText } from '../../report/yaml-text.ts';
import { lintSource } from '../../workflows/lint.ts';
import { type Loading, loadStack } from '../../workflows/load.ts';
import { locate } from '../../workflows/locate.ts';
import type { Invocation } from '../invocation.ts';

async function load({ request }: Invocation, secrets: Loading['secrets']): Promise<Stack> {
  return loadStack(request, await locate(request), new Catalog(request.registry, request.options), { secrets });
}

/** Undefined selects everything. */
function selectedIn(stack: Stack, { selectors }: Invocation): Set<string> | undefined {
  return hasSelectors(selectors) ? select(candidatesOf(stack, undefined), selectors) : undefined;
}

export async function validate(invocation: Invocation): Promise<number> {
  const { flags, terminal, context } = invocation;
  const { resources, environments, diagnostics } = await lintSource(invocation.request, invocation.selectors);
  const valid = !diagnostics.some(isError);
  const shown = shownDiagnostics(diagnostics, context.secrets);
  const also = environments.length > 0 ? `, and ${count(environments.length, 'environment')}` : '';
  if (!flags.json) terminal.report(diagnostics);
  invocation.result({ formatVersion: FORMAT_VERSION, valid, resources, environments, diagnostics: shown }, () =>
    valid ? [`${terminal.paint('green', 'Valid')}: ${count(resources, 'resource')}${also}.`] : [],
  );
  return valid ? 0 : 1;
}

export async function render(invocation: Invocation): Promise<number> {
  // A secret that can be had is fetched, so that it is masked wherever else the source holds it.
  const stack = await load(invocation, 'optional');
  invocation.terminal.report(stack.warnings);
  const { catalog } = invocation.flags;
  if (catalog !== undefined) await (await import('./backstage.ts')).writeCatalog(invocation, stack, catalog);
  const selected = selectedIn(stack, invocation);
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
  const stack = await load(invocation, 'skipped');
  invocation.terminal.report(stack.warnings);
  const drawn = graphOf(stack, selectedIn(stack, invocation));
  invocation.result({ formatVersion: FORMAT_VERSION, ...drawn }, () =>
    invocation.flags.dot ? dotText(drawn) : mermaidText(drawn),
  );
  return 0;
}

export async function schema({ request: { registry }, terminal, flags }: Invocation): Promise<number> {
  if (flags.ts) {
    const { stackDeclarations } = await import('../../formats/stack/typed/types/declarations.ts');
    terminal.print((await stackDeclarations(registry)).trimEnd().split('\n'));
    return 0;
  }
  const { stackFileSchema } = await import('../../formats/stack/json-schema.ts');
  const platforms = await Promise.all(registry.platformNames.map((name) => registry.platform(name)));
  terminal.printJson(stackFileSchema(platforms.filter((platform) => platform !== undefined)));
  return 0;
}
