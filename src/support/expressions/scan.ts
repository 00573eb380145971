/** A stretch of a template. The sources of all parts, joined, are the template. */
export type Part = { readonly source: string; readonly offset: number } & (
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'expression'; readonly expression: string }
  | { readonly kind: 'unclosed' }
);

/** A CEL string literal. An escaped quote opens none, or each in an unclosed string would be read to the line's end. */
export const CEL_STRING: string = String.raw`"""[^]*?"""|'''[^]*?'''|(?<!\\)"(?:[^"\\\n]|\\.)*"|(?<!\\)'(?:[^'\\\n]|\\.)*'`;

const OPENING = /(?<!\$)\$\{\{/g;
const STRING_OR_BRACE = new RegExp(`${CEL_STRING}|[{}]`, 'g');

/** Whether `text` stands for something other than itself: it holds an expression or an escaped opening. */
export function isTemplate(text: string): boolean {
  return text.includes('${{');
}

export function hasExpression(text: string): boolean {
  return text.search(OPENING) >= 0;
}

/** Splits a template. One `$` before `{{` opens an expression; a longer run is literal text with one `$` fewer. */
export function scanTemplate(template: string): Part[] {
  const parts: Part[] = [];
  let offset = 0;
  while (offset < template.length) {
    OPENING.lastIndex = offset;
    const opening = OPENING.exec(template)?.index ?? template.length;
    const part = opening > offset ? literalAt(template, offset, opening) : expressionAt(template, offset);
    parts.push(part);
    offset += part.source.length;
  }
  return parts;
}

/** The expression, if the template is one expression and nothing else. */
export function wholeExpression(parts: readonly Part[]): string | undefined {
  const [only] = parts;
  return parts.length === 1 && only?.kind === 'expression' ? only.expression : undefined;
}

function literalAt(template: string, offset: number, end: number): Part {
  const source = template.slice(offset, end);
  return { kind: 'literal', source, offset, text: source.replaceAll(/\$(?=\$\{\{)/g, '') };
}

function expressionAt(template: string, offset: number): Part {
  const start = offset + '${{'.length;
  let depth = 0;
  STRING_OR_BRACE.lastIndex = start;
  for (let token = STRING_OR_BRACE.exec(template); token !== null; token = STRING_OR_BRACE.exec(template)) {
    if (token[0] === '{') depth++;
    else if (token[0] === '}' && depth > 0) depth--;
    else if (template.startsWith('}}', token.index)) {
      const source = template.slice(offset, token.index + '}}'.length);
      return { kind: 'expression', source, offset, expression: template.slice(start, token.index).trim() };
    }
  }
  return { kind: 'unclosed', source: template.slice(offset), offset };
}
