import { equal, type PlainMap } from '../../../model/value.ts';
import { route } from '../client/route.ts';
import { entriesOf, touches, writeEntries } from '../edit.ts';
import { type Part, pathOf, readNamed } from './part.ts';
import { SECRET_STORES } from './spec.ts';

export const variables: Part = {
  key: 'variables',
  async read(look, repository, scope) {
    const list = (): Promise<{ name: string; value: string }[]> =>
      look.list(`${pathOf(repository)}/actions/variables`, 'variables');
    return { value: { variables: await readNamed(scope.names('variables'), list, ({ value }) => value) } };
  },
  write(repository, edit) {
    const { api } = edit;
    const all = `${pathOf(repository)}/actions/variables`;
    return writeEntries(edit, 'variables', {
      put: (name, value, old) =>
        old === undefined
          ? api.send('POST', all, { name, value })
          : api.send('PATCH', all + route`/${name}`, { value }),
      remove: (name) => api.send('DELETE', all + route`/${name}`),
    });
  },
};

async function sealed(text: string, publicKey: string): Promise<string> {
  const { default: sodium } = await import('libsodium-wrappers');
  await sodium.ready;
  return Buffer.from(sodium.crypto_box_seal(text, Buffer.from(publicKey, 'base64'))).toString('base64');
}

/** All that can be read of a secret is that it exists. */
export const secrets: readonly Part[] = Object.entries(SECRET_STORES).map(([key, store]) => ({
  key,
  async read(look, repository, scope) {
    const list = (): Promise<{ name: string }[]> => look.list(`${pathOf(repository)}/${store}/secrets`, 'secrets');
    const found = await readNamed(scope.names(key), list, () => true);
    const missing = scope.declaredNames(key).filter((name) => !Object.hasOwn(found, name));
    return {
      value: { [key]: found },
      outdated: missing.length > 0 ? `it lacks the secret ${missing.join(', ')}` : undefined,
    };
  },
  write(repository, edit) {
    const { api, look, wanted, live } = edit;
    const all = `${pathOf(repository)}/${store}/secrets`;
    const missing = Object.keys(entriesOf(wanted, key)).filter((name) => !Object.hasOwn(entriesOf(live, key), name));
    return writeEntries<string>({ ...edit, changed: [...edit.changed, ...missing.map((name) => [key, name])] }, key, {
      async put(name, text) {
        const { key_id, key: publicKey } = await look.get<{ key_id: string; key: string }>(`${all}/public-key`);
        return api.send('PUT', all + route`/${name}`, { key_id, encrypted_value: await sealed(text, publicKey) });
      },
      remove: (name) => api.send('DELETE', all + route`/${name}`),
    });
  },
}));

const DEFAULT_SUBJECT: PlainMap = { useDefault: true, includeClaimKeys: [] };
const SUBJECT = '/actions/oidc/customization/sub';

export const oidc: Part = {
  key: 'oidc',
  async read(look, repository, scope) {
    const found = await look.get<{ use_default: boolean; include_claim_keys?: string[] }>(pathOf(repository) + SUBJECT);
    const subject = found.use_default
      ? DEFAULT_SUBJECT
      : { useDefault: false, includeClaimKeys: found.include_claim_keys ?? [] };
    return { value: scope.declares('oidc') || !equal(subject, DEFAULT_SUBJECT) ? { oidc: subject } : undefined };
  },
  async write(repository, edit) {
    if (!touches(edit, 'oidc')) return;
    const { useDefault, includeClaimKeys } = { ...DEFAULT_SUBJECT, ...entriesOf(edit.wanted, 'oidc') };
    // With no keys of its own it takes the organisation's.
    const keys = equal(includeClaimKeys, []) ? undefined : includeClaimKeys;
    await edit.api.send('PUT', pathOf(repository) + SUBJECT, { use_default: useDefault, include_claim_keys: keys });
  },
};
