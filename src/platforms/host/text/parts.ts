import { Untouched } from '../../../model/resource-type.ts';
import { addTo } from '../../../support/collections.ts';
import { Lines } from './lines.ts';
import { matching } from './patterns.ts';

const MARKER = /^(\S+) (BEGIN|END) trueup: (.+)$/s;
const IDENTITY = /^(line|line matching|block) ("(?:[^"\\]|\\.)*") in (.*)$/s;

/** Which part of which file: a line by its text or by a pattern, or a block by its name. */
export interface Part {
  readonly by: 'line' | 'line matching' | 'block';
  readonly key: string;
  readonly path: string;
}

export function partIdentity({ by, key, path }: Part): string {
  return `${by} ${JSON.stringify(key)} in ${path}`;
}

export function parsePart(identity = ''): Part {
  const [, by, key = '""', path = ''] = IDENTITY.exec(identity) ?? [];
  return { by: by as Part['by'], key: JSON.parse(key) as string, path };
}

interface Marker {
  readonly position: number;
  readonly comment: string;
  readonly word: string;
}

/** From one marker to the other, both included. */
export interface Block {
  readonly begin: number;
  readonly end: number;
  readonly comment: string;
}

export function isMarker(line: string): boolean {
  return markerIn(line) !== null;
}

export function blockLines(name: string, comment: string, body: readonly string[]): string[] {
  return [`${comment} BEGIN trueup: ${name}`, ...body, `${comment} END trueup: ${name}`];
}

/** A file's lines, and the marked blocks among them. */
export class Parts {
  readonly lines: Lines;
  /** With a gap for each line of a block, which belongs to that block alone. */
  readonly loose: readonly (string | undefined)[];
  readonly #markers = new Map<string, Marker[]>();

  constructor(text = '') {
    this.lines = new Lines(text);
    for (const [position, line] of this.lines.texts.entries()) {
      const [, comment = '', word = '', name] = markerIn(line) ?? [];
      if (name !== undefined) addTo(this.#markers, name, { position, comment, word });
    }
    const loose: (string | undefined)[] = [...this.lines.texts];
    for (const markers of this.#markers.values()) {
      const block = paired(markers);
      if (block !== undefined) loose.fill(undefined, block.begin, block.end + 1);
    }
    this.loose = loose;
  }

  get blockNames(): string[] {
    return [...this.#markers.keys()];
  }

  /** Throws if its markers do not say where it starts and ends. */
  block(name: string): Block | undefined {
    const markers = this.#markers.get(name);
    if (markers === undefined) return undefined;
    const block = paired(markers);
    if (block === undefined) {
      const found = markers.map(({ word, position }) => `${word} on line ${position + 1}`).join(', ');
      throw new Untouched(`the block "${name}" needs one BEGIN marker and then one END marker, and has ${found}`);
    }
    const inner = this.lines.texts.slice(block.begin + 1, block.end).findIndex(isMarker);
    if (inner >= 0)
      throw new Untouched(`the block "${name}" holds a marker of another, on line ${block.begin + inner + 2}`);
    return block;
  }

  bodyOf({ begin, end }: Block): string {
    return this.lines.texts.slice(begin + 1, end).reduce((body, line) => `${body}${line}\n`, '');
  }

  linesOf({ by, key }: Part): number[] {
    if (by === 'line matching') return matching('match', key, this.loose);
    return this.loose.flatMap((line, position) => (line === key ? [position] : []));
  }
}

function paired([begin, end, more]: readonly Marker[]): Block | undefined {
  const isPair = begin?.word === 'BEGIN' && end?.word === 'END' && more === undefined;
  return isPair ? { begin: begin.position, end: end.position, comment: begin.comment } : undefined;
}

/** The pattern sees only likely lines, as one of megabytes can overflow the stack. */
function markerIn(line: string): RegExpExecArray | null {
  return line.includes(' trueup: ') ? MARKER.exec(line.trim()) : null;
}
