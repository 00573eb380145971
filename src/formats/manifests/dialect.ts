import { integerOf, type Scalar } from '../../model/value.ts';
import { decodeBinary } from '../../support/yaml/binary.ts';
import type { EditOptions } from '../../support/yaml/document.ts';
import type { TagReader } from '../../support/yaml/scalars.ts';

const spellings = (words: string, value: Scalar): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const KEYWORDS: ReadonlyMap<string, Scalar> = new Map([
  ...spellings(' ~ null Null NULL', null),
  ...spellings('y Y yes Yes YES true True TRUE on On ON', true),
  ...spellings('n N no No NO false False FALSE off Off OFF', false),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Number.POSITIVE_INFINITY),
  ...spellings('-.inf -.Inf -.INF', Number.NEGATIVE_INFINITY),
  ...spellings('.nan .NaN .NAN', Number.NaN),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
/** After a leading point, an underscore may only stand between digits. */
const FRACTION = /^\.\d+(?:_\d+)*(?:e[-+]?\d+(?:_\d+)*)?$/i;
/** Past this no integer fits 64 bits, in any base, unless it starts with zeros. */
const LONGEST_INTEGER = 200;

const fitsInt64 = (integer: bigint): boolean => BigInt.asIntN(64, integer) === integer;

/** As Go's YAML 1.1 reader has it: a `bigint` for every integer, and a `number` for every float. */
function resolve(text: string): Scalar {
  const keyword = text.length <= 5 ? KEYWORDS.get(text) : undefined;
  if (keyword !== undefined) return keyword;
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const integer = digits.length > LONGEST_INTEGER ? undefined : parseInteger(digits);
  if (integer !== undefined) return integer;
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

function parseInteger(digits: string): bigint | undefined {
  const [, sign, body] = INTEGER.exec(digits.replace(/^0b([-+])/, '$10b')) ?? [];
  if (body === undefined) return undefined;
  const size = BigInt(body.replace(/^0(?=\d)/, '0o'));
  const integer = sign === '-' ? -size : size;
  return fitsInt64(integer) || (sign === '' && size < 2n ** 64n) ? integer : undefined;
}

/** kubectl then writes a number as JSON and reads it back: as an integer if that fits 64 bits, and else as a float. */
function throughJson(value: Scalar): Scalar {
  if (typeof value === 'bigint') return fitsInt64(value) ? integerOf(value) : Number(value);
  if (typeof value !== 'number' || !Number.isInteger(value) || Math.abs(value) >= 2 ** 63) return value;
  return integerOf(BigInt(String(value)));
}

function kubectlScalar(text: string): Scalar {
  return throughJson(resolve(text));
}

function kubectlKey(text: string): string | undefined {
  const value = resolve(text);
  if (value === null || (typeof value === 'bigint' && !fitsInt64(value))) return undefined;
  return typeof value === 'number' ? floatKey(Math.fround(value)) : String(value);
}

/** Go's `%g` of a 32-bit float, with the fewest digits that give it back. */
function floatKey(float: number): string {
  if (Number.isNaN(float)) return '.nan';
  if (!Number.isFinite(float)) return float > 0 ? '.inf' : '-.inf';
  if (Object.is(float, -0)) return '-0';
  let precision = 1;
  while (Math.fround(Number(float.toPrecision(precision))) !== float) precision++;
  const shortest = Number(float.toPrecision(precision));
  const exponential = shortest.toExponential();
  const exponent = Number(exponential.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? exponential.replace(/(?<=e[-+])\d$/, '0$&') : String(shortest);
}

function tagged(fits: (value: Scalar) => boolean): TagReader {
  return (text) => (fits(resolve(text)) ? kubectlScalar(text) : undefined);
}

const TAGS: ReadonlyMap<string, TagReader> = new Map<string, TagReader>([
  ['!', (text) => text],
  ['!!str', (text) => text],
  ['!!timestamp', (text) => text],
  ['!!null', tagged((value) => value === null)],
  ['!!bool', tagged((value) => typeof value === 'boolean')],
  ['!!int', tagged((value) => typeof value === 'bigint')],
  ['!!float', tagged((value) => typeof value === 'bigint' || Number.isFinite(value))],
  // JSON carries only text, so kubectl would garble any other bytes.
  ['!!binary', (text) => [decodeBinary(text)].find((content) => typeof content === 'string')],
]);

/** YAML as kubectl reads it, which is neither version 1.1 nor 1.2. */
export const KUBECTL_YAML: EditOptions = {
  scalarRule: kubectlScalar,
  keyRule: kubectlKey,
  tags: TAGS,
  lastKeyWins: true,
  looseIndentation: true,
  itemKeys: ['mountPath', 'name', 'containerPort', 'port', 'key', 'host', 'path', 'ip'],
};
