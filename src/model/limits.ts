/** Input past one of these is refused at once, with a message that names the limit. */
export const LIMITS = {
  /** A file that is parsed: a stack file or a template. A `contentFile` may have any size. */
  sourceBytes: 33_554_432,
  /** Lists and maps inside one another. */
  nesting: 100,
  /** Values that a file's aliases may add to it, when written out. */
  aliasedValues: 1_000_000,
  /** Resources in a stack, counting each item and each target. */
  resources: 200_000,
  /** Hosts in an inventory, with its ranges written out. */
  hosts: 20_000,
  /** Includes inside one another. */
  includeDepth: 16,
} as const;
