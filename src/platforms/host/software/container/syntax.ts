import { normalize } from 'node:path/posix';

// What the runtimes' command lines mean.

const WORD = /^(?:'[^']*'|"(?:[^"\\$`]|\\.)*"|\\.|[^\s'"\\;&|<>()$`])+/s;
const PART = /'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs;
const GAP = /^(?:\s|\\\n)+/;

/** Splits as a shell does. Undefined for text that needs a shell for more than that. */
export function splitWords(text: string): string[] | undefined {
  const words: string[] = [];
  for (let rest = text.replace(GAP, ''); rest !== ''; ) {
    const word = WORD.exec(rest)?.[0];
    if (word === undefined) return undefined;
    words.push(word.replaceAll(PART, unquoted));
    rest = rest.slice(word.length).replace(GAP, '');
  }
  return words;
}

function unquoted(part: string): string {
  if (part.startsWith('\\')) return part.slice(1).replace('\n', '');
  const inner = part.slice(1, -1);
  return part.startsWith("'") ? inner : inner.replaceAll(/\\(?:\n|([$`"\\]))/g, '$1');
}

export function wordsOf(command: string | readonly string[]): readonly string[] {
  return typeof command === 'string' ? (splitWords(command) ?? []) : command;
}

export type Binding = {
  /** Empty for all. */
  readonly address: string;
  /** Empty if the runtime picks one. */
  readonly hostPort: string;
  /** Such as `80/tcp`. */
  readonly port: string;
};

const PORTS = /^(?:(?:(?:\[([\da-fA-F:.]+)\]|([\d.]*)):)?(\d+(?:-\d+)?)?:)?(\d+(?:-\d+)?)(?:\/(tcp|udp|sctp))?$/;
const HIGHEST_PORT = 65_535;

export function parsePorts(text: string): Binding[] | undefined {
  const [, v6, v4, outer = '', inner, protocol = 'tcp'] = PORTS.exec(text) ?? [];
  const ports = inner === undefined ? [] : rangeOf(inner);
  const isPicked = outer === '' || outer === '0';
  const hostPorts = isPicked ? ports.map(() => '') : rangeOf(outer);
  // One port may be given a range to pick from.
  const paired = ports.length === 1 && hostPorts.length > 1 ? [outer] : hostPorts;
  if (ports.length === 0 || paired.length !== ports.length) return undefined;
  const address = anyAsEmpty(v6 ?? v4 ?? '');
  return ports.map((port, index) => ({ address, hostPort: paired[index] as string, port: `${port}/${protocol}` }));
}

function rangeOf(text: string): string[] {
  const [first = 0, last = first] = text.split('-').map(Number);
  if (first < 1 || last > HIGHEST_PORT) return [];
  return Array.from({ length: last - first + 1 }, (_, offset) => String(first + offset));
}

export function anyAsEmpty(address: string): string {
  return address === '0.0.0.0' ? '' : address;
}

export function formatBinding({ address, hostPort, port }: Binding): string {
  const outer =
    address === '' ? [hostPort].filter(Boolean) : [address.includes(':') ? `[${address}]` : address, hostPort];
  return [...outer, port.replace('/tcp', '')].join(':');
}

export type Volume = {
  /** Empty for an anonymous volume. */
  readonly source: string;
  readonly target: string;
  /** Sorted, and without the defaults. */
  readonly options: readonly string[];
};

export function parseVolume(text: string): Volume | undefined {
  const [, source = '', target, options = ''] =
    /^(?:(\/[^:]*|[A-Za-z\d][\w.-]*):(?=\/))?(\/[^:]*)(?::([\w,=]+))?$/.exec(text) ?? [];
  if (target === undefined) return undefined;
  const tidy = (path: string): string => (path.startsWith('/') ? normalize(path).replace(/(?<=.)\/$/, '') : path);
  const chosen = options.split(',').filter((option) => !['', 'rw', 'rprivate'].includes(option));
  return { source: tidy(source), target: tidy(target), options: chosen.toSorted() };
}

export function formatVolume({ source, target, options }: Volume): string {
  return [source, target, options.join(',')].filter(Boolean).join(':');
}

/** With its registry and its tag. A digest makes a tag meaningless. */
export function fullImage(image: string): string {
  const [, name = '', tag = ':latest', digest] = /^(.*?)(:[^:/@]+)?(@.*)?$/s.exec(image) ?? [];
  const qualified = hasRegistry(name) ? name.replace(/^index\.(?=docker\.io\/)/, '') : `docker.io/${name}`;
  return qualified.replace(/^docker\.io\/(?=[^/]+$)/, 'docker.io/library/') + (digest ?? tag);
}

export function hasRegistry(image: string): boolean {
  return /^(?:localhost|[^/.:]*[.:][^/]*)\//.test(image);
}
