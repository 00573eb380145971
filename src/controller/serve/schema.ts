import * as z from 'zod';
import { STACK_KEYS, type StackKeys } from '../settings.ts';

/** A stack as the file or the flags have it. Its paths start at the file's folder, or the working directory. */
export interface ServedKeys extends StackKeys {
  /** Left out, the stack is a folder. */
  readonly repo?: string | undefined;
  readonly branch?: string | undefined;
  readonly path?: string | undefined;
  readonly credentials?: string | undefined;
  readonly signingKey?: string | undefined;
  /** Null takes one away. */
  readonly variables?: Readonly<Record<string, string | { readonly file: string } | null>> | undefined;
}

export interface ServeKeys {
  readonly defaults?: ServedKeys;
  readonly stacks: Readonly<Record<string, ServedKeys>>;
}

const text = z.string().min(1);

export const SERVED_SCHEMA: z.ZodType = z.strictObject({
  repo: text.optional(),
  branch: text.optional(),
  path: text.optional(),
  credentials: text.optional(),
  signingKey: text.optional(),
  variables: z.record(z.string(), z.union([z.string(), z.strictObject({ file: text }), z.null()])).optional(),
  ...STACK_KEYS,
});

export const SERVE_SCHEMA: z.ZodType = z.strictObject({
  version: z.literal(1),
  defaults: SERVED_SCHEMA.optional(),
  stacks: z.record(z.string(), SERVED_SCHEMA),
});
