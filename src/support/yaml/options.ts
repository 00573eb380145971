import type { Plain } from '../../model/value.ts';
import type { ScalarRule, TagReader } from './scalars.ts';

export interface YamlOptions {
  /** By default, `losslessScalar`. */
  readonly scalarRule?: ScalarRule | undefined;
  /** What a key with neither quotes nor a tag means, or undefined if it cannot be one. By default, its text. */
  readonly keyRule?: ((text: string) => string | undefined) | undefined;
  /** By default, `SCALAR_TAGS`. */
  readonly tags?: ReadonlyMap<string, TagReader> | undefined;
  /** What a value with a tag such as `!Ref` stands for, or undefined if there is no such tag. A scalar comes as text. */
  readonly localTag?: ((tag: string, value: Plain) => Plain | undefined) | undefined;
  /** A repeated key is only a warning, and `<<` overrides the keys that are written before it. */
  readonly lastKeyWins?: boolean | undefined;
  /** The lines inside brackets or quotes need not be indented. */
  readonly looseIndentation?: boolean | undefined;
  /** For a text that is part of a file: the line that it starts on. */
  readonly firstLine?: number | undefined;
  /** Likewise: the values that the file's aliases have added so far, as the limit is for a whole file. */
  readonly aliased?: { count: number } | undefined;
}
