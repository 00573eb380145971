import * as z from 'zod';
import { InvalidSpec, type Setting } from '../../../../model/resource-type.ts';
import { asMap, type PlainMap, type ValueMap } from '../../../../model/value.ts';
import { accountSchema, modeSchema, prepareAttributes } from '../../attributes.ts';
import { pathSchema } from '../../schemas.ts';
import { preparePath } from '../../paths.ts';
import { ALGORITHM_NAMES, normalChecksum } from './checksum.ts';

/** The value of the implied field `content` while the path holds what the source gave. */
export const AS_DOWNLOADED = 'as downloaded';

export type Release = {
  readonly repo: string;
  readonly tag?: string;
  readonly asset?: string;
  readonly api?: string;
};

/** The fields that decide what ends up at the path. */
export type Source = {
  readonly url?: string;
  readonly github?: Release;
  readonly checksum?: string;
  readonly extract?: string;
  readonly unpack?: boolean;
  readonly strip?: number;
};

const SOURCE_FIELDS = new Set(['url', 'github', 'checksum', 'extract', 'unpack', 'strip']);

export function sourceIn(spec: ValueMap): Source {
  return Object.fromEntries(Object.entries(spec).filter(([field]) => SOURCE_FIELDS.has(field)));
}

export const downloadSchema: z.ZodType = z.lazy(() => {
  const line = z.string().regex(/^\P{Cc}+$/u, 'must be one line of text');
  // A token that is read from a file often ends in a newline.
  const headerValue = z.string().regex(/^\s*[!-~][ -~]*\s*$/, 'must be one line of ASCII text');
  const address = (schemes: RegExp, message: string): z.ZodType =>
    z.string().refine((text) => URL.canParse(text) && schemes.test(new URL(text).href), message);
  return z.strictObject({
    path: pathSchema,
    url: address(/^(?:https?:|file:\/\/\/)/, 'must be a URL that starts with https://, http:// or file:///')
      .optional()
      .describe('What the host fetches. It may hold credentials or come from a secret. `file:///` copies on the host.'),
    github: z
      .strictObject({
        repo: z
          .string()
          .regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, 'must be OWNER/NAME')
          .describe('As `owner/name`.'),
        tag: line.optional().describe('Left out or `latest`, the newest release, which each plan looks up.'),
        asset: line.optional().describe('A name or a glob that matches one asset. Left out, there must be only one.'),
        api: address(/^https?:\/\/[^/@]+\//, 'must be a URL that starts with https:// and holds no credentials')
          .optional()
          .describe('For GitHub Enterprise, such as `https://github.example.com/api/v3`.'),
      })
      .optional()
      .describe('A release asset, in place of `url`: `repo`, and optionally `tag`, `asset` and `api`.'),
    checksum: z
      .string()
      .refine((text) => normalChecksum(text) !== undefined, `must be ALGORITHM:HEX in full, with ${ALGORITHM_NAMES}`)
      .optional()
      .describe(`Of what is fetched, as \`sha256:HEX\`. One of ${ALGORITHM_NAMES}. Bare hex is SHA-256 or SHA-512.`),
    extract: line
      .optional()
      .describe('The member of a tar or zip archive that goes to `path`: its path, or its name at any depth.'),
    unpack: z.boolean().optional().describe('The whole archive goes into the folder `path`.'),
    strip: z.int().min(0).optional().describe('With `unpack`: how many enclosing folders to leave out.'),
    owner: accountSchema.optional().describe('A user name or id. With `unpack`, of all that is unpacked.'),
    group: accountSchema.optional().describe('A group name or id. With `unpack`, of all that is unpacked.'),
    mode: modeSchema
      .optional()
      .describe('Octal, of `path` itself. Left out, a new file gets 0644, and a folder or an executable member 0755.'),
    token: headerValue.optional().describe('Sent as `Authorization: Bearer`, to the first server only.'),
    headers: z
      .record(z.string().regex(/^[\w-]+$/), headerValue, {
        error: ({ code }) => (code === 'invalid_key' ? 'must be named with letters, digits and "-"' : undefined),
      })
      .optional()
      .describe('Further request headers, sent to the first server only.'),
  });
});

export function prepareDownload(spec: ValueMap, setting: Setting): ValueMap {
  const { path, checksum } = spec;
  const place = typeof path === 'string' ? preparePath('path', path, setting) : {};
  if ((place.absolutePath ?? place.path) === '/')
    throw new InvalidSpec(['path'], '"path" is the root folder', 'Give the full path of a file or a folder.');
  if (!setting.absent) checkCombination(spec);
  return {
    ...spec,
    ...place,
    ...prepareAttributes(spec),
    ...(typeof checksum === 'string' && { checksum: normalChecksum(checksum) ?? checksum }),
    content: AS_DOWNLOADED,
  };
}

function checkCombination({ url, github, extract, unpack = false, strip }: ValueMap): void {
  if (url === undefined && github === undefined)
    throw new InvalidSpec([], 'it does not say what to download', 'Give "url" or "github".');
  if (url !== undefined && github !== undefined)
    throw new InvalidSpec(['github'], '"url" and "github" are both given', 'Keep one of them.');
  if (extract !== undefined && unpack === true)
    throw new InvalidSpec(['extract'], '"extract" and "unpack" are both given', 'Take one member, or all of them.');
  if (strip !== undefined && unpack === false)
    throw new InvalidSpec(['strip'], '"strip" has no meaning without "unpack"', 'Add "unpack: true", or remove it.');
}

export function secretsInDownload({ url, token, headers }: ValueMap): string[] {
  const { username, password } = typeof url === 'string' && URL.canParse(url) ? new URL(url) : ({} as Partial<URL>);
  const named = Object.entries(asMap(headers));
  const credentials = named.filter(([name]) => /auth|cookie|key|pass|secret|token/i.test(name));
  return [password || username, token, ...credentials.map(([, value]) => value)].flatMap((value) =>
    typeof value === 'string' && value !== '' ? value.trim() : [],
  );
}

/** Names are in lower case. */
export type HeaderMap = Readonly<Record<string, string>>;

export function headersIn({ token, headers }: PlainMap): HeaderMap {
  const named = Object.entries((headers ?? {}) as HeaderMap).map(
    ([name, value]) => [name.toLowerCase(), value.trim()] as const,
  );
  return {
    ...(typeof token === 'string' && { authorization: `Bearer ${token.trim()}` }),
    ...Object.fromEntries(named),
  };
}
