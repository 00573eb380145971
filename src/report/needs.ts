import type { Need } from '../model/need.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { groupBy } from '../support/collections.ts';
import { originText } from './diagnostics.ts';
import { showText } from './shown.ts';
import { indent, listText, type Paint, printable, printableLines, type Tone } from './text.ts';

export interface ShownNeed extends Need {
  /** Those that need it. None for a need of the source or the state. */
  readonly targets: readonly string[];
}

const HEADINGS: Readonly<Record<Need['kind'], string>> = {
  program: 'Programs',
  secret: 'Secrets',
  credential: 'Credentials',
  target: 'Targets',
  state: 'State',
};
const TONES: Readonly<Record<Need['status'], Tone>> = {
  ok: 'green',
  missing: 'red',
  warning: 'yellow',
  unchecked: 'dim',
};
const STATUS_WIDTH = 'unchecked  '.length;

/** Masked, by kind, and once for all the targets that it holds for. */
export function shownNeeds(
  needs: readonly (Need & { readonly target?: string | undefined })[],
  secrets: KnownSecrets,
): ShownNeed[] {
  const kinds = Object.keys(HEADINGS);
  const alike = groupBy(needs, ({ kind, name, status, detail }) => [kind, name, status, detail].join('\0'));
  return Array.from(alike.values(), (group) => {
    const [{ kind, name, status, detail, hint, origin }] = group;
    return {
      kind,
      name: showText(name, secrets),
      status,
      detail: showText(detail, secrets),
      hint: hint && showText(hint, secrets),
      origin,
      targets: [...new Set(group.flatMap(({ target }) => target ?? []))],
    };
  }).toSorted((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));
}

export function needCounts(needs: readonly Need[]): Record<Need['status'], number> {
  const counts = { ok: 0, missing: 0, warning: 0, unchecked: 0 };
  for (const { status } of needs) counts[status]++;
  return counts;
}

export function needsText(needs: readonly ShownNeed[], paint: Paint, cwd: string): string[] {
  const linesOf = ({ name, status, detail, hint, origin, targets }: ShownNeed): string[] => {
    const [first, ...rest] = printableLines(detail);
    const others = targets.filter((target) => target !== name);
    const user = origin ? originText(origin, cwd) : others.length > 0 && `for ${listText(others)}`;
    const subject = `${printable(name)}${user ? paint('dim', ` (${user})`) : ''}`;
    const advice = hint === undefined ? [] : printableLines(hint).map((line) => paint('dim', line));
    return [
      `${paint(TONES[status], status.padEnd(STATUS_WIDTH))}${subject}: ${first}`,
      ...indent([...rest, ...advice], STATUS_WIDTH),
    ];
  };
  return [...groupBy(needs, ({ kind }) => kind)].flatMap(([kind, some]) => [
    paint('bold', HEADINGS[kind]),
    ...indent(some.flatMap(linesOf), 2),
    '',
  ]);
}
