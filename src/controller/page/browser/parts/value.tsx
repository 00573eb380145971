import { structuredPatch } from 'diff';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Hunk, Shown } from '../types.ts';
import { count, isNote, valueText, visible } from '../words.ts';
import { usePaged } from './paged.tsx';

const LONGEST_VALUE = 600;
const MOST_EDITS = 1000;
const LINES_AT_FIRST = 200;
const LINE_CLASSES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'gap', '\\': 'gap' };

export function Value({ value }: { value: Shown }): VNode {
  const [isWhole, setWhole] = useState(false);
  const text = valueText(value);
  const rest = isWhole ? 0 : text.length - LONGEST_VALUE;
  return (
    <code class={isNote(value) ? 'value note' : 'value'}>
      {visible(rest > 0 ? text.slice(0, LONGEST_VALUE) : text)}
      {rest > 0 && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          … {count(rest, 'more character')}
        </button>
      )}
    </code>
  );
}

/** Two texts of many lines, by what differs. */
export function TextDiff({ from, to }: { from: string; to: string }): VNode {
  const hunks = useMemo((): readonly Hunk[] => {
    const patch = structuredPatch('', '', from, to, '', '', { context: 2, maxEditLength: MOST_EDITS });
    if (patch) return patch.hunks;
    const [old, fresh] = [from.split('\n'), to.split('\n')];
    const lines = [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
    return [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines }];
  }, [from, to]);
  return <Diff hunks={hunks} />;
}

export function Diff({ hunks }: { hunks: readonly Hunk[] }): VNode {
  const rows = useMemo(() => hunks.flatMap(rowsOf), [hunks]);
  const [shown, more] = usePaged(rows, LINES_AT_FIRST);
  return (
    <div class="diff">
      {shown.map(({ sign, text, before, after }, index) => (
        <div key={index} class={LINE_CLASSES[sign]}>
          <span aria-hidden>{before}</span>
          <span aria-hidden>{after}</span>
          <span>{sign === '+' || sign === '-' ? sign : ''}</span>
          <code>{visible(text)}</code>
        </div>
      ))}
      {more}
    </div>
  );
}

interface Row {
  readonly sign: string;
  readonly text: string;
  readonly before?: number | undefined;
  readonly after?: number | undefined;
}

function rowsOf({ oldStart, newStart, lines }: Hunk, index: number): Row[] {
  let [before, after] = [oldStart, newStart];
  // A line's end is shown only where the lines differ in it.
  const isCrlf = lines.every((line) => line.endsWith('\r') || line.startsWith('\\'));
  const rows = lines.map((line) => {
    const sign = line.charAt(0);
    return {
      sign,
      text: (isCrlf ? line.replace(/\r$/, '') : line).slice(1),
      before: sign === ' ' || sign === '-' ? before++ : undefined,
      after: sign === ' ' || sign === '+' ? after++ : undefined,
    };
  });
  return index === 0 ? rows : [{ sign: '@', text: '⋯' }, ...rows];
}
