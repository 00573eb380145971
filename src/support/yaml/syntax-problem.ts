import type { YAMLException } from 'js-yaml';
import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import type { SourceText } from './source-text.ts';

export const QUOTE_EXPRESSION =
  'Put the whole value in quotes. Without them, ${{ }} cannot stand inside [ ] or { }, or hold ": ".';
export const REPLACE_ODD_SPACES = 'The line has a non-breaking space. Replace it with an ordinary one.';
const ODD_SPACE_ABOVE = REPLACE_ODD_SPACES.replace('The line', 'The line above');

/** What a line may show, and what to do about it. The first that fits is the likeliest cause. */
const SYMPTOMS: readonly (readonly [RegExp, string])[] = [
  [/^ *\t/, 'Indent with spaces: YAML does not allow tabs there.'],
  [/[\u00A0\u2007\u202F]/, REPLACE_ODD_SPACES],
  [/(?:^|[\s[{,])[‘’“”]|[‘’“”]\s*(?:$|[,\]}])/, 'The line has typographic quotes. Replace them with " or \'.'],
  [/^\s*\/[/*]|[,[{] +\/\/ /, 'Remove the comment. YAML has only # comments, and JSON has none.'],
  [/^[^"'#]*\$\{\{|\$\{\{[^"']*$/, QUOTE_EXPRESSION],
];

/** Text that is no YAML at all. Wherever it stands, the parser may notice only some lines later. */
const STRAY_LINES: readonly (readonly [pattern: RegExp, message: string, hint: string])[] = [
  [
    /(?<=^\uFEFF?)(?:<{7}|>{7})(?: |$)/m,
    'the file has Git conflict markers',
    'Finish the merge: keep one side and remove the marker lines.',
  ],
  [/^(?:--|-{4,})[ \t]*\r?$/m, 'a line of dashes is no separator', 'Write exactly three: ---.'],
  [/(?<=^\uFEFF?)```/m, 'the file has a Markdown fence', 'Remove the lines that start with ```.'],
  [
    /(?<=^\uFEFF?)(?:\/\/|\/\*)/,
    'the file starts with a comment in the style of C',
    'Remove it. YAML has only # comments, and JSON has none.',
  ],
];

const HINTS_BY_REASON: readonly (readonly [RegExp, string])[] = [
  [/escape sequence|hexadecimal/, 'Inside double quotes, write a backslash as \\\\, or use single quotes.'],
  [/non-printable|null byte|JSON character/, 'Remove the control character, or escape it inside double quotes.'],
  [/within a \w+ quoted/, 'Add the closing quote.'],
  [/within a flow collection/, 'Add the closing bracket.'],
  [/missed comma/, 'Add the comma, or put a value that holds any of , [ ] { } in quotes.'],
  [
    /deficient indentation/,
    'Close any quote or bracket left open above. The lines of a value, its closing bracket too, must be indented further than its key.',
  ],
];

export function tooDeep(source: SourceText, offset: number): Diagnostic {
  return problem(
    `lists and maps are nested deeper than the limit of ${LIMITS.nesting}`,
    'Flatten the structure.',
    source.origin(offset),
  );
}

/** Never quotes the source, which may hold a secret. */
export function syntaxProblem(source: SourceText, error: YAMLException): Diagnostic {
  const reached = error.mark?.position ?? 0;
  // A line without its ": " is noticed only on the next one.
  const isLate = error.reason.includes('multiline key') && source.startsLine(reached);
  const offset = isLate ? source.skipBlanksBack(reached, ' \t\r\n') : reached;
  if (error.reason.includes('maxDepth')) return tooDeep(source, offset);

  const stray = STRAY_LINES.map(([pattern, message, hint]) => ({
    found: pattern.exec(source.text),
    message,
    hint,
  })).find(({ found }) => found);
  if (stray?.found) return problem(stray.message, stray.hint, source.origin(stray.found.index));

  // These are the parser's only two ways of repeating what it read.
  const reason = error.reason.replace(/(?<=such characters): .*| "[^"]*"/s, '');
  return problem(`invalid YAML: ${reason}`, hintFor(source, offset, reason), source.origin(offset));
}

function hintFor(source: SourceText, offset: number, reason: string): string {
  const nearby = source.text.slice(
    Math.max(source.lineStart(offset), offset - 500),
    Math.min(source.lineEnd(offset), offset + 500),
  );
  // Tabs are good indentation inside brackets, as in JSON.
  const line = /indentation|mapping|separator/.test(reason) ? nearby : nearby.replace(/^[ \t]+/, '');
  const byReason = HINTS_BY_REASON.find(([pattern]) => pattern.test(reason))?.[1];
  const isAboutLayout = !/escape|hexadecimal|character(?!s must)|quoted/.test(reason);
  const bySymptom = isAboutLayout ? SYMPTOMS.find(([pattern]) => pattern.test(line))?.[1] : undefined;
  // A key with such a space after its colon is plain text, which fails only where the next key comes.
  const above = source.text.slice(Math.max(0, offset - 500), source.lineStart(offset));
  const byLineAbove = isAboutLayout && /:[\u00A0\u2007\u202F].*\s*$/.test(above) ? ODD_SPACE_ABOVE : undefined;
  return (
    bySymptom ??
    byLineAbove ??
    byReason ??
    'Check the indentation here and on the line above. A value that holds ": " or starts with a symbol needs quotes.'
  );
}
