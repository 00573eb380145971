/** Recognises a Go template, and says it in Liquid. */

const ACTION = /\{\{(-?)\s*(?!\s)((?:(?!\{\{).)*?)(?:(?<!\s)\s+)?(-?)\}\}/gs;
const RAW = /\{%-?\s*(raw|comment)\s*-?%\}.*?\{%-?\s*end\1\s*-?%\}/gs;
const QUOTED = /"[^"]*"|'[^']*'/g;
const GO_WORDS = /^(?:(?:if|range|with|index|len|printf|print|define|template)\s+[^\s|]|(?:else|end)\b|\/\*)/;
const GO_OPERAND = /(?:^|[\s(])(?:\$|\.(?![.\d]))/;
const COMPARISONS: Readonly<Record<string, string>> = { eq: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' };

export function isGoTemplate(text: string): boolean {
  return [...text.replace(RAW, '').matchAll(ACTION)].some(([, , body = '']) => {
    const code = body.replace(QUOTED, '""');
    return GO_WORDS.test(code) || GO_OPERAND.test(code);
  });
}

interface Block {
  readonly tag: 'if' | 'for';
  /** What the dot stands for inside it. Empty at the top. */
  readonly dot: string;
}

/** It knows variables, labels, `if`, `with`, `range` and comparisons. Anything else keeps its Go wording. */
export function inLiquid(text: string): string {
  const open: Block[] = [];
  return text.replace(ACTION, (_action, left: string, body: string, right: string) => {
    const tag = (words: string): string => `{%${left} ${words} ${right}%}`;
    const dot = open.at(-1)?.dot ?? '';
    const [, keyword, rest = ''] = /^(if|else if|else|with|range|end)\b\s*(.*)$/s.exec(body) ?? [];
    if (body.startsWith('/*')) return tag(`# ${body.slice(2, -2).trim()}`);
    switch (keyword) {
      case undefined:
        return `{{${left} ${expression(body, dot)} ${right}}}`;
      case 'end':
        return tag(`end${open.pop()?.tag ?? 'if'}`);
      case 'else':
        return tag('else');
      case 'else if':
        return tag(`elsif ${condition(rest, dot)}`);
      case 'range': {
        const [, name = 'item', list = rest] = /\$(\w+)\s*:=\s*(.*)$/s.exec(rest) ?? [];
        open.push({ tag: 'for', dot: name });
        return tag(`for ${name} in ${expression(list, dot)}`);
      }
      default:
        open.push({ tag: 'if', dot: keyword === 'with' ? expression(rest, dot) : dot });
        return tag(`if ${condition(rest, dot)}`);
    }
  });
}

/** Liquid takes the empty text for true. */
function condition(code: string, dot: string): string {
  const [, word = '', a = '', b = ''] = /^(eq|ne|lt|le|gt|ge)\s+(\([^)]*\)|\S+)\s+(.+)$/s.exec(code) ?? [];
  const sign = COMPARISONS[word];
  return sign ? `${expression(a, dot)} ${sign} ${expression(b, dot)}` : `${expression(code, dot)} != blank`;
}

function expression(code: string, dot: string): string {
  const bare = code.replace(/^\((.*)\)$/s, '$1');
  const [first = '', second = '', third = ''] = bare.match(/"[^"]*"|\S+/g) ?? [];
  if (first === 'len') return `${operand(second, dot)}.size`;
  if (first === 'index') return `${operand(second, dot)}[${third}]`;
  const [, owner, filter] = /^(.*)\.(Label(?:Values?)?)$/.exec(first) ?? [];
  if (filter === 'Label') return `${operand(owner || '.', dot)} | Label: ${second}`;
  if (filter) return `Resources | ${filter}: ${second}`;
  return bare.replace(/"[^"]*"|[$.][\w.]*/g, (word) => operand(word, dot));
}

function operand(word: string, dot: string): string {
  if (word.startsWith('$')) return word.replace(/^\$\.?/, '');
  return word.startsWith('.') ? [dot, word.slice(1)].filter(Boolean).join('.') : word;
}
