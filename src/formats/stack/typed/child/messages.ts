import type { PlainMap } from '../../../../model/value.ts';

/** A place in a file as it ran, with its types stripped: a URL or a path, and a line and a column from 1. */
export type Frame = readonly [file: string, line: number, column: number];

/** What the library tells the process that it runs in. */
export interface Collector {
  /** `path` is a key of the stack file, or a section and a name. */
  declare(path: readonly [string] | readonly [string, string], value: unknown): void;
  /** The program is a stack, even if it declares nothing. */
  begin(): void;
  /** Throws, and fails the run though the program catches that. */
  refuse(this: void, message: string): never;
  /** Text that stands for an expression inside a string. */
  token(expression: string): string;
  /** The text, with each token's expression in its place. */
  spelledOut(text: string): string;
}

export interface Failure {
  readonly message: string;
  readonly isSyntax?: boolean;
  /** Innermost first. */
  readonly frames: readonly Frame[];
  /** An import that led nowhere. */
  readonly unresolved?: { readonly specifier: string; readonly importer: string } | undefined;
}

export interface Declarations {
  /** As a stack file would have it. */
  readonly data: PlainMap;
  /** By `KEY` or `SECTION NAME`: the calls that led to it, innermost first. */
  readonly calls: Readonly<Record<string, readonly Frame[]>>;
  /** A reference was made text, and that text is in no declaration: it was printed, or else cut up or encoded. */
  readonly hasLostTokens: boolean;
}

export type Outcome = Declarations | { readonly failure: Failure };

/** The child asks for each module by its URL. With no source, Node reads the file itself. */
export interface Served {
  readonly source?: string;
}
