import type { Context } from '../../../model/context.ts';
import { credentialFor } from './credentials.ts';
import { apiUrlOf, webUrlOf } from './settings.ts';

/** The environment's token for each owner that `text` names on its GitHub, by the address that it is good for. */
export async function gitTokensFor(text: string, context: Context): Promise<Record<string, string>> {
  const url = apiUrlOf(undefined, context.env);
  const { origin, host } = new URL(webUrlOf(url));
  const named = [...text.matchAll(/([\w.:-]+)\/(\w[\w-]*)\//g)].filter(
    ([, each]) => each?.replace(/^git::/, '') === host,
  );
  const tokens: Record<string, string> = {};
  for (const org of new Set(named.map(([, , owner = '']) => owner))) {
    const credential = await context.once(`git ${org}`, () => credentialFor({ org }, url, context));
    // An App that is not installed there has no token for it, and a public module needs none.
    const token = await credential?.token().catch(() => undefined);
    if (token) tokens[`${origin}/${org}/`] = token;
  }
  return tokens;
}
