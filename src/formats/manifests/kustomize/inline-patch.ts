import { equal, isList, isMap, type Plain } from '../../../model/value.ts';
import { applySplices } from '../../../support/splice.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { KUBECTL_YAML } from '../dialect.ts';

const GUARD = '# Keeps the line break above.\n';

/** An inline patch's text with a new body. Where it shows no style of its own, it takes on the kustomization's. */
export function inlineTexts(kustomization: YamlFile, text: string, doc: number, body: Plain): string[] {
  const ending = text.endsWith('\n') ? '' : '\n';
  const whole = text + ending;
  const surroundings = kustomization.habits().isJson ? undefined : () => kustomization.habits();
  return new YamlFile('', whole, { ...KUBECTL_YAML, surroundings }).set([], body, doc).map((splices) => {
    const edited = applySplices(whole, splices);
    const guarded = equal(trimmed(body, edited), body) ? edited : edited + GUARD;
    return guarded.slice(0, guarded.length - ending.length);
  });
}

/** Kustomize trims an inline patch, which takes the last line break off a block of text that ends it. */
export function trimmed(body: Plain, text: string): Plain {
  if (typeof body === 'string') {
    const lastLine = body.trimEnd().split('\n').at(-1) ?? '';
    return body.endsWith('\n') && text.trimEnd().endsWith(lastLine) ? body.trimEnd() : body;
  }
  if (isList(body)) return body.map((item, index) => (index === body.length - 1 ? trimmed(item, text) : item));
  const last = isMap(body) ? Object.entries(body).at(-1) : undefined;
  return isMap(body) && last ? { ...body, [last[0]]: trimmed(last[1], text) } : body;
}
