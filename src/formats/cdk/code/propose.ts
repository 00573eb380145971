import { relative } from 'node:path';
import type { Context } from '../../../model/context.ts';
import type { Origin } from '../../../model/diagnostic.ts';
import { valueAt, withValueAt } from '../../../model/field-path.ts';
import type { Proposal } from '../../../model/format.ts';
import { contains, hasUnknown, isMap, type Plain } from '../../../model/value.ts';
import { anyOf, type Attempt, type Candidates, proposalOf } from '../../../support/candidates.ts';
import { callsOf, type Code, codeCandidates, removalCandidates } from '../../../support/code/candidates.ts';
import { isEditable, projectOf } from '../../../support/code/edited-copy.ts';
import { cached } from '../../../support/collections.ts';
import { byHand } from '../../cloudformation/by-hand.ts';
import type { CodeEdit } from '../../cloudformation/stack.ts';
import { cdkDialect } from './dialect.ts';
import { Library } from './library.ts';
import { overrides } from './overrides.ts';

/** The app as one load has seen it. */
export interface Written {
  readonly folder: string;
  readonly context: Context;
  /** What the first run of the app has told. */
  framesOf(construct: string): readonly Origin[];
  /** The same in full. Throws a `UserError` if no edit of the app could be proven. */
  traced(construct: string): Promise<readonly Origin[]>;
}

const libraries = new WeakMap<Written, Library>();

export async function proposeInCode(app: Written, edit: CodeEdit): Promise<Proposal> {
  const { construct, request, spec } = edit;
  const { folder, context } = app;
  let frames = app.framesOf(construct);
  const proposal = await proposalOf(async () => {
    frames = await app.traced(construct);
    const code = { files: context.files, folder, frames };
    if (request.kind === 'remove') return removalCandidates(code);
    const { path, value: after } = request;
    const dialect = cdkDialect(
      folder,
      cached(libraries, app, () => new Library(folder, context.env.NODE_PATH)),
    );
    const before = valueAt(spec, path) as Plain | undefined;
    const natural: Attempt = () => codeCandidates({ ...code, path, before, after, spec, label: construct, dialect });
    return anyOf(request.allowOverride ? [natural, () => overriding(code, edit)] : [natural]);
  });
  const project = projectOf(folder);
  const own = (all: readonly Origin[]): Origin | undefined => all.find(({ file }) => isEditable(project, file));
  const origin = own(frames) ?? frames[0];
  // A role's policy is made by the first grant, which may be far from the role.
  const owner = own(app.framesOf(construct.replace(/[^/]+\/Resource$/, 'Resource')));
  const places = new Set(
    [origin, owner].flatMap((each) => (each ? `${relative(context.cwd, each.file)}:${each.line}` : [])),
  );
  const where = places.size > 0 ? ` (${[...places].join(', a part of the one at ')})` : '';
  return { ...proposal, advice: { hint: byHand(construct + where, request), origin } };
}

/** An override of a list sets all of it, so none is written where that would spell out what a reference gives. */
async function overriding(code: Code, { construct, request, spec, written }: CodeEdit): Promise<Candidates> {
  if (request.kind === 'remove') return [];
  const depth = request.path.findIndex((segment) => typeof segment !== 'string');
  const path = depth < 0 ? request.path : request.path.slice(0, depth);
  const value = valueAt(withValueAt(spec, request.path, request.value), path);
  const isWorkedOut = contains(
    valueAt(written, path),
    (part) => isMap(part) && Object.keys(part).some((key) => /^(?:Ref$|Fn::)/.test(key)),
  );
  if (isWorkedOut || hasUnknown(value)) return [];
  return overrides((await callsOf(code))[0], construct, path, value as Plain | undefined);
}
