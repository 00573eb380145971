import { type Event, YAMLException } from 'js-yaml';
import { type Diagnostic, UserError } from '../../model/diagnostic.ts';
import type { Plain } from '../../model/value.ts';
import { parseLoosely, parseStrictly } from './loose-indentation.ts';
import type { YamlOptions } from './options.ts';
import { SourceText } from './source-text.ts';
import { syntaxProblem } from './syntax-problem.ts';
import { type BuildOptions, ValueBuilder } from './values.ts';

export type { YamlOptions };

export interface YamlContents {
  /** Without the empty ones. There are none after a syntax error or past a limit; other errors leave a null or a gap. */
  documents: Plain[];
  diagnostics: Diagnostic[];
}

/** Reads YAML or JSON. An alias gives the very object that its anchor does. */
export function readYaml(file: string, text: string, options: YamlOptions = {}): YamlContents {
  const { documents, diagnostics } = parse(new SourceText(file, text, options.firstLine), options);
  return { documents, diagnostics };
}

/** As `readYaml`, with the parser's events too. */
export function parse(source: SourceText, options: BuildOptions): YamlContents & { events: Event[] } {
  try {
    const events = options.looseIndentation ? parseLoosely(source.text) : parseStrictly(source.text);
    const builder = new ValueBuilder(source, events, options);
    return { documents: builder.documents(), diagnostics: builder.diagnostics, events };
  } catch (error) {
    if (error instanceof YAMLException)
      return { documents: [], diagnostics: [syntaxProblem(source, error)], events: [] };
    if (error instanceof UserError) return { documents: [], diagnostics: [...error.diagnostics], events: [] };
    throw error;
  }
}
