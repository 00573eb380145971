import * as z from 'zod';
import { Untouched } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { unless } from './client/api.ts';
import { route } from './client/route.ts';
import type { Thing } from './object-type.ts';
import type { Look } from './org.ts';
import { flag, TEXT, textIn } from './spec.ts';

export interface Hook {
  readonly id: number;
  readonly events: readonly string[];
  readonly active: boolean;
  /** A secret shows as stars. */
  readonly config: {
    readonly url?: string;
    readonly content_type?: string;
    readonly insecure_ssl?: string;
    readonly secret?: string;
  };
}

export const hooksOf = (look: Look): Promise<Hook[]> => look.list(`${look.path}/hooks`);

const pathOf = (look: Look, { id }: Hook): string => look.path + route`/hooks/${id}`;
const withoutUser = (url: string): string => url.replace(/\/\/[^/@]*@/, '//');

/** Always whole: GitHub removes a secret that an update does not repeat. */
function bodyOf({ url, contentType, insecureSsl, secret, events, active }: PlainMap): object {
  return { config: { url, content_type: contentType, insecure_ssl: insecureSsl ? '1' : '0', secret }, events, active };
}

const WOULD_LOSE = 'it has a secret that the source lacks, and GitHub would remove that; declare "secret"';

export const webhook: Thing<Hook> = {
  noun: 'webhook',
  description: 'A webhook of the organisation. With no record, it is the one that has its `url`.',
  example: 'url: https://ci.example.com/hooks/github\nevents: [push, pull_request]',
  schema: z.strictObject({
    url: TEXT.describe('Where the events go.'),
    events: z.array(TEXT).min(1).describe('Their names, or `*`.'),
    contentType: z.enum(['json', 'form']).optional().describe('`json` by default.'),
    secret: TEXT.optional().describe('Signs the events. It is never read back.'),
    active: flag('True by default.'),
    insecureSsl: flag("GitHub does not check the receiver's certificate."),
  }),
  outputs: { id: { description: 'Its number.', stable: true } },
  traits: ([key]) => ({ unordered: key === 'events', secret: key === 'secret', writeOnly: key === 'secret' }),
  prepare: (spec) => ({ contentType: 'json', active: true, insecureSsl: false, ...spec }),
  nameIn: (spec) => textIn(spec, 'url', withoutUser),

  async find(look, { name, id }) {
    const hooks = await hooksOf(look);
    const own = hooks.find((each) => each.id === id);
    const namesakes = hooks.filter(({ config: { url = '' } }) => withoutUser(url) === name);
    if (!own && namesakes.length > 1) throw new Error(`${namesakes.length} webhooks have its url; remove all but one`);
    return own ?? namesakes[0];
  },
  async view(_, { id, config, events, active }, scope) {
    const { url = '', content_type: contentType = 'form', insecure_ssl, secret } = config;
    return {
      settings: { url, contentType, insecureSsl: String(insecure_ssl) === '1', events, active },
      value: secret && scope.covers('secret') ? { secret: true } : undefined,
      outputs: { id },
      outdated: !secret && scope.isDeclared && scope.declares('secret') ? 'it has no secret' : undefined,
      refusal: secret && !scope.covers('secret') ? WOULD_LOSE : undefined,
    };
  },
  make: (look, spec) => look.org.api.send('POST', `${look.path}/hooks`, { name: 'web', ...bodyOf(spec) }),
  async change(found, { api, look, wanted, changed, settings, isNew }) {
    if (found.config.secret && !wanted.secret && !changed.some(([key]) => key === 'secret'))
      throw new Untouched(WOULD_LOSE);
    if (!isNew || Object.keys(settings).length > 0) await api.send('PATCH', pathOf(look, found), bodyOf(wanted));
  },
  async remove(look, found) {
    await look.org.api.send('DELETE', pathOf(look, found)).catch(unless(404));
  },
};
