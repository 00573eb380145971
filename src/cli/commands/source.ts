import { isError } from '../../model/diagnostic.ts';
import { shownDiagnostics } from '../../report/diagnostics.ts';
import { dotText, graphOf, mermaidText } from '../../report/graph.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { stackDocument } from '../../report/stack-document.ts';
import { count } from '../../report/text.ts';
import { yamlText } from '../../report/yaml-text.ts';
import { lintSource } from '../../workflows/lint.ts';
import { loadSource, selectedIn, usePluginsOf } from '../../workflows/source.ts';
import type { Invocation } from '../invocation.ts';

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
  const stack = await loadSource(invocation.request, 'optional');
  invocation.terminal.report(stack.warnings);
  const { catalog } = invocation.flags;
  if (catalog !== undefined) await (await import('./backstage.ts')).writeCatalog(invocation, stack, catalog);
  const document = stackDocument(stack, selectedIn(stack, invocation.selectors), invocation.context.secrets);
  const { resources, outputs } = document;
  invocation.result(document, () =>
    yamlText({ resources: Object.fromEntries(resources.map(({ address, ...rest }) => [address, rest])), outputs }),
  );
  return 0;
}

export async function graph(invocation: Invocation): Promise<number> {
  const stack = await loadSource(invocation.request, 'skipped');
  invocation.terminal.report(stack.warnings);
  const drawn = graphOf(stack, selectedIn(stack, invocation.selectors));
  invocation.result({ formatVersion: FORMAT_VERSION, ...drawn }, () =>
    invocation.flags.dot ? dotText(drawn) : mermaidText(drawn),
  );
  return 0;
}

export async function schema({ request, terminal, flags }: Invocation): Promise<number> {
  const { registry } = request;
  await usePluginsOf(request);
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
