import { relative, sep } from 'node:path';
import type { Location, Log, ReportingDescriptor, Result } from 'sarif';
import manifest from '../../package.json' with { type: 'json' };
import type { Diagnostic, Origin } from '../model/diagnostic.ts';
import type { BuiltInRule, Finding, Severity } from '../model/rule.ts';

const LEVELS: Readonly<Record<Severity, Result.level>> = { error: 'error', warning: 'warning', info: 'note' };

/** Stands for the problems of a source that no rule finds. */
const SOURCE = 'source/problem';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';

export interface Report {
  readonly builtIn: readonly BuiltInRule[];
  /** Both are masked. */
  readonly findings: readonly Finding[];
  readonly diagnostics: readonly Diagnostic[];
  /** The path that was asked for. It stands in for a missing place, as code scanning refuses a result with none. */
  readonly entry: string;
}

/** SARIF 2.1.0. Its paths start at `root`, where code scanning expects the repository. */
export function sarifOf({ builtIn, findings, diagnostics, entry }: Report, root: string): Log {
  const locationOf = ({ file, line, column }: Origin): Location => ({
    physicalLocation: {
      artifactLocation: {
        uri: relative(root, file).split(sep).map(encodeURIComponent).join('/') || '.',
        uriBaseId: '%SRCROOT%',
      },
      region: { startLine: line, startColumn: column },
    },
  });
  const describe = (id: string, text: string, severity: Severity, hint?: string): [string, ReportingDescriptor] => [
    id,
    {
      id,
      shortDescription: { text },
      fullDescription: { text: [text, hint].filter(Boolean).join('. ') },
      defaultConfiguration: { level: LEVELS[severity] },
      help: { text: hint ?? text },
    },
  ];
  const rules = new Map([
    ...findings.map(({ rule, message, severity, hint }) => describe(rule, message, severity, hint)),
    ...builtIn.map(({ id, summary, severity, hint }) => describe(id, summary, severity, hint)),
    ...diagnostics.map(() => describe(SOURCE, 'the source cannot be taken as it is', 'error')),
  ]);
  const results: Result[] = [
    ...diagnostics.map(({ severity, message, hint, origin }) => ({
      ruleId: SOURCE,
      level: LEVELS[severity],
      message: { text: [message, hint].filter(Boolean).join('. ') },
      locations: [locationOf(origin ?? { file: entry, line: 1, column: 1 })],
    })),
    ...findings.map(({ rule, severity, outcome, message, reason, address, addresses, origin }) => ({
      ruleId: rule,
      ...(outcome === 'undecided' ? ({ kind: 'open', level: 'none' } as const) : { level: LEVELS[severity] }),
      message: { text: [addresses.length === 1 ? addresses[0] : address, message, reason].filter(Boolean).join(': ') },
      locations: [locationOf(origin)],
    })),
  ];
  const driver = { name: manifest.name, version: manifest.version, rules: [...rules.values()] };
  return { $schema: SCHEMA, version: '2.1.0', runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }] };
}
