/** The machine that runs trueup. It needs no entry in `targets`, and addresses leave it unsaid. */
export const LOCAL_TARGET = 'local';

const NAME = String.raw`\w[\w.:-]*`;
const KEY = String.raw`[^\[\]"\p{Cc}]+`;
const NAME_PATTERN = new RegExp(`^${NAME}$`);
const BARE_KEY = new RegExp(`^${KEY}$`, 'u');
const ADDRESS = new RegExp(
  String.raw`^((?:${NAME}/)*)(${NAME})(?:\[(${KEY}|"(?:[^"\\]|\\.)*")\])?(?:@(${NAME}))?$`,
  'u',
);

/** Whether `text` can be the id of a resource or an include, or the name of a target. */
export function isName(text: string): boolean {
  return NAME_PATTERN.test(text);
}

/** The parts of `[include-id/]id[[key]][@target]`. As a selector, a part that is left out matches anything. */
export interface AddressParts {
  /** The includes that lead to the resource, outermost first. */
  readonly scope: readonly string[];
  readonly id: string;
  /** The `forEach` item. */
  readonly key?: string | undefined;
  readonly target?: string | undefined;
}

/** One resource on one target. */
export class Address implements AddressParts {
  readonly scope: readonly string[];
  readonly id: string;
  readonly key: string | undefined;
  readonly target: string;
  /** `include-id/id`: what all items and targets of one declaration share. */
  readonly declaration: string;
  /** `include-id/id[key]`: what all targets of one item share. */
  readonly item: string;
  readonly text: string;

  constructor({ scope, id, key, target = LOCAL_TARGET }: AddressParts) {
    this.scope = scope;
    this.id = id;
    this.key = key;
    this.target = target;
    this.declaration = scope.length === 0 ? id : `${scope.join('/')}/${id}`;
    this.item =
      key === undefined ? this.declaration : `${this.declaration}[${BARE_KEY.test(key) ? key : JSON.stringify(key)}]`;
    this.text = target === LOCAL_TARGET ? this.item : `${this.item}@${target}`;
  }

  /** For text that trueup printed itself. */
  static from(text: string): Address {
    const parts = parseAddress(text);
    if (parts === undefined) throw new Error(`"${text}" is not an address`);
    return new Address(parts);
  }

  /** Every selector that names it, as `selectorText` prints them: itself, its declaration and its includes. */
  get selectors(): string[] {
    const includes = this.scope.map((_, depth) => this.scope.slice(0, depth + 1).join('/'));
    const names = [...new Set([this.item, this.declaration, ...includes.reverse()])];
    return names.flatMap((name) => [`${name}@${this.target}`, name]);
  }

  matches(selector: AddressParts): boolean {
    return this.selectors.includes(selectorText(selector));
  }
}

/** Unlike an address, a selector with no target means every target, so it spells `@local` out. */
export function selectorText(parts: AddressParts): string {
  const { item } = new Address(parts);
  return parts.target === undefined ? item : `${item}@${parts.target}`;
}

/** Tells whether any of many selectors names an address, at the cost of one. */
export function anyOf(selectors: readonly AddressParts[]): (address: Address) => boolean {
  const texts = new Set(selectors.map(selectorText));
  return (address) => texts.size > 0 && address.selectors.some((text) => texts.has(text));
}

/** Returns undefined for text that is not an address. */
export function parseAddress(text: string): AddressParts | undefined {
  const [, scope, id, key, target] = ADDRESS.exec(text) ?? [];
  if (scope === undefined || id === undefined) return undefined;
  try {
    const bareKey = key?.startsWith('"') ? (JSON.parse(key) as string) : key;
    return { scope: scope.split('/').slice(0, -1), id, key: bareKey, target };
  } catch {
    return undefined;
  }
}
