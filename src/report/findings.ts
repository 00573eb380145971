import type { Finding, Severity } from '../model/rule.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { inFileOrder, MOST_SHOWN, originText } from './diagnostics.ts';
import { count, indent, listText, type Paint, printable, printableLines, type Tone } from './text.ts';

const TONES: Readonly<Record<Severity | 'undecided', Tone>> = {
  error: 'red',
  warning: 'yellow',
  info: 'cyan',
  undecided: 'dim',
};

/** Masked, and in file order. */
export function shownFindings(findings: readonly Finding[], secrets: KnownSecrets): Finding[] {
  return findings.toSorted(inFileOrder).map((finding) => ({
    ...finding,
    message: secrets.scrub(finding.message),
    reason: finding.reason && secrets.scrub(finding.reason),
    hint: finding.hint && secrets.scrub(finding.hint),
  }));
}

/** For findings that are `shownFindings`. Errors come first where not all can be shown. */
export function findingsText(findings: readonly Finding[], paint: Paint, cwd: string): string[] {
  const isError = (finding: Finding): number => Number(labelOf(finding) === 'error');
  const shown = new Set(findings.toSorted((a, b) => isError(b) - isError(a)).slice(0, MOST_SHOWN));
  const lines = findings.filter((finding) => shown.has(finding)).flatMap((each) => findingText(each, paint, cwd));
  const left = findings.length - shown.size;
  return left === 0 ? lines : [...lines, `And ${left} more, which \`trueup lint --json\` lists.`];
}

function findingText(finding: Finding, paint: Paint, cwd: string): string[] {
  const { rule, outcome, message, reason, hint, address, addresses, origin, environments } = finding;
  const label = labelOf(finding);
  const [first, ...rest] = printableLines(message);
  const subject = printable(addresses.length === 1 ? (addresses[0] ?? address) : address);
  const notes = [
    ...(addresses.length > 1 ? [`For ${listText(addresses)}.`] : []),
    ...(environments ? [`In environment${environments.length > 1 ? 's' : ''} ${listText(environments)}.`] : []),
    ...(outcome === 'failed' ? [`The rule cannot be evaluated: ${printable(reason ?? '')}.`] : []),
    ...(outcome === 'undecided' ? [undecidedText(finding)] : []),
    ...(hint && outcome !== 'undecided' ? printableLines(hint).map((line) => paint('dim', line)) : []),
  ];
  const place = paint('bold', originText(origin, cwd));
  return [
    `${place}: ${paint(TONES[label], label)}: ${subject}: ${first} ${paint('dim', `[${printable(rule)}]`)}`,
    ...indent([...rest, ...notes], 2),
  ];
}

function undecidedText({ severity }: Finding): string {
  const later = severity === 'error' ? ' It is checked again before the resource is written.' : '';
  return `Could not tell, as the rule needs a value that is not known yet.${later}`;
}

function labelOf({ severity, outcome }: Finding): Severity | 'undecided' {
  return outcome === 'undecided' ? outcome : severity;
}

export function findingCounts(findings: readonly Finding[]): Record<Severity | 'undecided', number> {
  const counts = { error: 0, warning: 0, info: 0, undecided: 0 };
  for (const finding of findings) counts[labelOf(finding)]++;
  return counts;
}

/** Such as `2 errors and 1 warning`. */
export function findingTally(findings: readonly Finding[]): string {
  const tally = Object.entries(findingCounts(findings))
    .filter(([, amount]) => amount > 0)
    .map(([label, amount]) => (label === 'undecided' ? `${amount} undecided` : count(amount, label)));
  return tally.length === 0 ? 'no findings' : listText(tally);
}
