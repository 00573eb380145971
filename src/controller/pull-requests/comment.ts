/** The text of a stack's comment. It has no time in it, so a plan that is the same causes no edit. */
import { sha256 } from '../../model/bytes.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { diagnosticsText } from '../../report/diagnostics.ts';
import { findingsText } from '../../report/findings.ts';
import { codeBlock, codeSpan } from '../../report/markdown.ts';
import { type ChangeDocument, type PlanDocument, summaryOf } from '../../report/plan-document.ts';
import { planText, summaryLine } from '../../report/plan-text.ts';
import { NOT_KNOWN } from '../../report/shown.ts';
import { count, plain } from '../../report/text.ts';
import { CONFINED_HINT } from '../../support/confinement.ts';
import { stringifyJson } from '../../support/json.ts';
import { MOST_BYTES, MOST_FILES, type Proposal } from './proposal.ts';
import type { GitStack, Rehearsed } from './rehearsal.ts';

/** GitHub takes 65,536 characters, and the others no fewer bytes. The rest is for the words around the blocks. */
const PLAN_BYTES = 45_000;
const ASIDE_BYTES = 6000;
const LONGEST_LINE = 1200;

const OFFLINE =
  'Offline: no code was run, no secret was used and nothing live was read. The source was compared with the record alone.';
const NEEDS_MORE = new Set(['no-credentials', 'no-binding', 'waiting', 'dependency']);

/** What the stack's comment starts with. Two servers with one account may each have a stack of one name. */
export function markOf({ name, source, request }: GitStack, kind: 'plan' | 'result' = 'plan'): string {
  return `<!-- trueup ${kind} ${sha256(JSON.stringify([name, source.path, request.environment])).slice(0, 16)} -->`;
}

function commentOf(stack: GitStack, paragraphs: readonly (string | false | undefined)[]): string {
  return [markOf(stack), `### trueup: ${codeSpan(stack.name)}`, ...paragraphs].filter(Boolean).join('\n\n');
}

export const unaffectedComment = (stack: GitStack): string =>
  commentOf(stack, ['This pull request no longer affects the stack.']);

export const noStateComment = (stack: GitStack): string =>
  commentOf(stack, ["**No plan**, as the stack's state cannot be read now. trueup's log says why."]);

export const tooLargeComment = (stack: GitStack): string =>
  commentOf(stack, [`**No plan**, as this changes more than ${MOST_FILES} files or ${MOST_BYTES / 2 ** 20} MiB.`]);

export function planComment(stack: GitStack, proposal: Proposal, rehearsed: Rehearsed, isLive: boolean): string {
  const { plan, waits, findings, problems, shown } = rehearsed;
  const block = (lines: readonly string[], bytes: number, language = 'text'): string | false =>
    lines.length > 0 && codeBlock(within(bytes, lines.map(shown)), language);
  const remarks = [...findingsText(findings, plain, '.'), ...diagnosticsText(problems, plain, '.', new KnownSecrets())];
  const footer = `${subjectOf(proposal)} ${isLive ? 'The targets were read.' : OFFLINE}`;
  if (plan === undefined) {
    const isRefused = !isLive && problems.some(({ hint }) => hint === CONFINED_HINT);
    const why = isRefused ? 'this source needs more than an untrusted branch is allowed' : 'the source has errors';
    return commentOf(stack, [`**No plan**, as ${why}.`, block(remarks, PLAN_BYTES), subjectOf(proposal)]);
  }

  const doubts = new Set(isLive ? [] : plan.changes.filter(isInDoubt));
  const changes = plan.changes.filter((change) => !doubts.has(change));
  const certain: PlanDocument = { ...plan, changes, summary: summaryOf(changes), environment: null, offline: false };
  const summary = summaryLine(certain);
  const textOf = (ordered: readonly ChangeDocument[]): string[] =>
    planText({ ...certain, changes: ordered }, plain, '.').filter((line) => line !== summary);
  const whole = textOf(changes);
  // What is cut off must not be the deletions.
  const lines = sizeOf(whole) <= PLAN_BYTES ? whole : textOf(changes.toSorted((a, b) => gravityOf(b) - gravityOf(a)));
  const doubted = Array.from(doubts, ({ action, address, detail }) =>
    action === 'blocked' ? `? ${address}: ${detail}` : `? ${action} ${address}`,
  );
  return commentOf(stack, [
    `**${doubts.size > 0 ? summary.replace(/^Nothing to do/, 'No certain change') : summary}**`,
    block(lines.at(-1) === '' ? lines.slice(0, -1) : lines, PLAN_BYTES, 'diff'),
    doubts.size > 0 && `${count(doubts.size, 'resource')} cannot be compared without secrets or live values:`,
    block(doubted, ASIDE_BYTES),
    block(remarks, ASIDE_BYTES),
    waits && `Once merged it ${doubts.size > 0 ? 'may wait' : 'waits'} for approval, as ${waits}.`,
    footer,
  ]);
}

function subjectOf({ base, head, commit, isGitTooOld }: Proposal): string {
  const [from, onto] = [head.slice(0, 10), base.slice(0, 10)];
  const why = isGitTooOld ? `it takes Git 2.38 to merge it into ${onto}` : `it cannot be merged into ${onto}`;
  return commit === head
    ? `This is for ${from} alone, as ${why}. What it lacks of that branch shows as undone.`
    : `This is for ${from}, merged into ${onto}.`;
}

/** It differs from its record only where an offline plan cannot see. */
function isInDoubt({ action, reason, fields }: ChangeDocument): boolean {
  if (action === 'blocked') return NEEDS_MORE.has(reason);
  const isUnseen = ({ secret, declared }: ChangeDocument['fields'][number]): boolean =>
    declared !== null && (secret === true || stringifyJson(declared).includes(NOT_KNOWN));
  const wasThere = fields.every(({ recorded }) => recorded !== null);
  return ['update', 'replace', 'run'].includes(action) && fields.length > 0 && wasThere && fields.every(isUnseen);
}

const gravityOf = ({ action }: ChangeDocument): number => ['blocked', 'replace', 'delete'].indexOf(action);
const sizeOf = (lines: readonly string[]): number => lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 2, 0);

function within(bytes: number, lines: readonly string[]): string[] {
  const kept: string[] = [];
  let left = bytes;
  for (const whole of lines) {
    const line = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE).replace(/\p{Cs}$/u, '')}…` : whole;
    // The fences have to be longer than any run of backticks.
    left -= sizeOf([line]) + 2 * (line.match(/`{3,}/g) ?? []).join('').length;
    if (left < 0)
      return [...kept, `… ${count(lines.length - kept.length, 'more line')}, which do not fit in a comment`];
    kept.push(line);
  }
  return kept;
}
