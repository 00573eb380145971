import type { SourceFiles } from '../../model/context.ts';
import { fail, type Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Plain } from '../../model/value.ts';
import { allOf, type Candidates } from '../candidates.ts';
import { callsAt, nameGiven } from './call-site.ts';
import { documentParts, partsOf } from './changes.ts';
import type { Dialect } from './dialect.ts';
import { Flow, type Spot } from './flow.ts';
import { bare, type Call } from './module.ts';
import { placesAround } from './places.ts';
import { Project } from './project.ts';
import { Ranking } from './ranking.ts';
import { Rewriter } from './rewriter.ts';
import { entriesOf, removed, statementOf, withoutStatement } from './splices.ts';

export interface Code {
  readonly files: SourceFiles;
  readonly folder: string;
  /** The calls that were under way when the resource was made, innermost first. */
  readonly frames: readonly Origin[];
}

export interface CodeRequest extends Code {
  readonly path: FieldPath;
  readonly before: Plain | undefined;
  readonly after: Plain | undefined;
  /** The whole spec, before. It tells a field's neighbours, and one element of a loop's data from another. */
  readonly spec?: Plain | undefined;
  /** What else the resource goes by. */
  readonly label?: string | undefined;
  readonly dialect?: Dialect | undefined;
}

const BY_HAND = 'Edit the code by hand.';
/** Each that fails costs a run of the program. */
const MOST_CANDIDATES = 6;

export async function callsOf({ files, folder, frames }: Code): Promise<[Spot<Call>, ...Spot<Call>[]]> {
  const [first, ...outer] = await callsAt(Project.of(files, folder), frames);
  return [first ?? fail('no TypeScript or JavaScript of this project that may be edited makes it', BY_HAND), ...outer];
}

/** Edits that may give a field its new value, best first. Throws a `UserError` if there is none. */
export async function codeCandidates(request: CodeRequest): Promise<Candidates> {
  const { files, folder, dialect = {} } = request;
  const calls = await callsOf(request);
  const flow = new Flow(Project.of(files, folder), dialect.settings);
  const rewriter = new Rewriter(flow, dialect, new Set(calls.map(({ module }) => module)));
  const ranking = new Ranking(request, calls, await placesAround(flow, calls), rewriter);
  const changes = partsOf(request);
  const finer = changes.map((change) => (documentParts(change) ?? dialect.parts?.(change))?.flatMap(partsOf));
  const found = await Promise.all(
    changes.map(async (change, index) => {
      const parts = await Promise.all(finer[index]?.map((part) => ranking.candidates(part, true)) ?? []);
      return [...(parts.length > 0 ? allOf(parts) : []), ...(await ranking.candidates(change, false))];
    }),
  );
  const distinct = new Map(allOf(found).map((edits) => [JSON.stringify(edits), edits]));
  const candidates = [...distinct.values()].filter((edits) => edits.length > 0).slice(0, MOST_CANDIDATES);
  return candidates.length > 0 ? candidates : fail('no literal in the code that may be edited gives it', BY_HAND);
}

/** Edits that may take a whole resource away. */
export async function removalCandidates(code: Code): Promise<Candidates> {
  const candidates = (await callsOf(code)).slice(0, 2).flatMap((call) => {
    const { module, node } = call;
    const [holder, statement, name] = [module.holderOf(node), statementOf(module, node), nameGiven(call)];
    if (holder?.type === 'ArrayExpression')
      return [
        removed(
          { module, node: holder },
          entriesOf(holder).filter((item) => bare(item) === node),
        ),
      ];
    const uses = module.nodes.filter((each) => each.type === 'Identifier' && each.name === name);
    const isUnused =
      statement.type === 'VariableDeclaration' && statement.declarations.length === 1 && uses.length === 1;
    const isAlone =
      holder === statement && name === undefined && call.node.arguments.every((each) => !('body' in each));
    return isAlone || isUnused ? [[withoutStatement(module, statement)]] : [];
  });
  return candidates.length > 0 ? candidates : fail('other code uses it, or makes it together with more', BY_HAND);
}
