import { printable } from './text.ts';

const MOST_PARTS = 6;
const SHORTEST_RANGE = 3;
const DIGITS = /\d{1,15}/g;

/** Names that count upwards in one place, such as `web01.example.com` and `web02.example.com`. */
interface Run {
  readonly head: string;
  readonly tail: string;
  readonly numbers: readonly string[];
}

/** Such as `web[01:50],db1`, with a count in place of the end of a long list. */
export function targetsText(names: readonly string[]): string {
  const parts = partsOf(names);
  const text = (some: typeof parts): string => printable(some.map((part) => part.text).join());
  if (parts.length <= MOST_PARTS + 1) return text(parts);
  const rest = parts.slice(MOST_PARTS).reduce((sum, { size }) => sum + size, 0);
  return `${text(parts.slice(0, MOST_PARTS))} and ${rest} more`;
}

function partsOf(names: readonly string[]): { text: string; size: number }[] {
  const left = new Set(names);
  const parts = [];
  // Taking a name out of the set also takes it out of this loop.
  for (const name of left) {
    const [run] = runsThrough(name, left).sort((a, b) => b.numbers.length - a.numbers.length);
    if (run === undefined || run.numbers.length < SHORTEST_RANGE) {
      left.delete(name);
      parts.push({ text: name, size: 1 });
      continue;
    }
    const { head, tail, numbers } = run;
    for (const number of numbers) left.delete(head + number + tail);
    parts.push({ text: `${head}[${numbers[0]}:${numbers.at(-1)}]${tail}`, size: numbers.length });
  }
  return parts;
}

/** For each number in `name`, as far as `names` go on counting both ways. */
function runsThrough(name: string, names: ReadonlySet<string>): Run[] {
  return Array.from(name.matchAll(DIGITS), ({ 0: digits, index }) => {
    const [head, tail] = [name.slice(0, index), name.slice(index + digits.length)];
    const counted = (width: number, step: number): string[] => {
      const numbers: string[] = [];
      const spelled = (number: number): string => String(number).padStart(width, '0');
      for (let next = Number(digits) + step; next >= 0 && names.has(head + spelled(next) + tail); next += step) {
        numbers.push(spelled(next));
      }
      return numbers;
    };
    // `10` may follow `09` or `9`.
    const [padded, bare] = [counted(digits.length, -1), digits.startsWith('0') ? [] : counted(0, -1)];
    const below = bare.length > padded.length ? bare : padded;
    return { head, tail, numbers: [...below.reverse(), digits, ...counted(digits.length, 1)] };
  });
}
