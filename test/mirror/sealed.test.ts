import { describe, expect, it } from 'vitest';
import type { FolderSettings } from '../../src/mirror/folder/settings.ts';
import { AgeKey, lacksSops } from '../sops/sops.ts';
import { created, deleted, mirrored, SECRETS, snapshot, TOKENS, updated } from './changes.ts';
import { parse, TestFolder } from './folder.ts';

const [key, other] = [await AgeKey.generate(), await AgeKey.generate()];
const base64 = (text: string) => Buffer.from(text).toString('base64');
const secret = (password = 'first-password-1', name = 'db') =>
  mirrored(SECRETS, name, { data: { password: base64(password) }, type: 'Opaque' });
const withKey = (keys: Partial<FolderSettings['encryption']> = {}) => ({
  encryption: { recipients: [key.recipient], identities: [], pepper: '', ...keys },
});
const PATH = 'shop/secrets/db.sops.yaml';
const BY_HAND =
  'apiVersion: v1\nkind: Secret\nmetadata:\n    name: db\n    namespace: shop\nstringData:\n    # rotated yearly\n    password: first-password-1\n';

it('skips and counts a Secret when there is no key', async () => {
  const { changed, notes } = await new TestFolder().resync(snapshot(SECRETS, [secret()]));
  expect([changed, notes]).toEqual([[], [expect.stringMatching(/^skipped v1\/secrets\/shop\/db: .*no age recipient/)]]);
});

describe.skipIf(lacksSops())('a Secret', () => {
  it('is written so that sops reads it, beside a rule file that sops follows', async () => {
    const folder = new TestFolder({}, withKey());
    await folder.apply(created(secret()));
    const { [PATH]: text = '', '.sops.yaml': rules } = await folder.files();
    expect(parse(key.decrypt(text))).toEqual([secret().content]);
    expect(text).not.toContain(base64('first-password-1'));
    expect(parse(rules)).toEqual([
      {
        creation_rules: [
          { path_regex: '\\.sops\\.ya?ml$', encrypted_regex: '^(data|stringData)$', age: key.recipient },
        ],
      },
    ]);
    await folder.apply(deleted(secret()));
    expect(folder.names).toEqual(['.sops.yaml']);
  });

  it.each([[[]], [[key.identity]]])(
    'that has not changed is not written again after a restart (%#)',
    async (identities) => {
      const first = new TestFolder({}, withKey({ identities }));
      await first.apply(created(secret()));
      const folder = new TestFolder(await first.files(), withKey({ identities }));
      expect((await folder.resync(snapshot(SECRETS, [{ ...secret(), resourceVersion: '99' }]))).changed).toEqual([]);
      expect((await folder.apply(updated(secret('second-password-2')))).changed).toEqual([PATH]);
      expect(key.decrypt((await folder.read(PATH)) ?? '')).toContain(base64('second-password-2'));
      expect((await folder.apply(updated(secret()))).changed).toEqual([PATH]);
    },
  );

  it('keeps a committed value beside a live edit, given its key', async () => {
    const files = { 'db.yaml': key.encryptManifest(`${BY_HAND}    user: committed\n`) };
    const folder = new TestFolder(files, withKey({ identities: [key.identity] }));
    await folder.apply({ ...updated(secret('second-password-2')), before: secret().content });
    expect(parse(key.decrypt((await folder.read('db.yaml')) ?? ''))).toMatchObject([
      { stringData: { password: 'second-password-2', user: 'committed' } },
    ]);
  });

  it('that somebody encrypted by hand is edited in place with its key, and keeps their recipient without', async () => {
    const files = { 'db.yaml': other.encryptManifest(BY_HAND) };
    const opened = new TestFolder(files, withKey({ recipients: [other.recipient], identities: [other.identity] }));
    expect((await opened.apply(updated(secret()))).changed).toEqual([]);
    await opened.apply(updated(secret('second-password-2')));
    expect(other.decrypt((await opened.read('db.yaml')) ?? '')).toBe(
      BY_HAND.replace('first-password-1', 'second-password-2'),
    );

    const blind = new TestFolder(files, withKey());
    await blind.apply(updated(secret()));
    for (const each of [key, other])
      expect(parse(each.decrypt((await blind.read('db.yaml')) ?? ''))).toEqual([secret().content]);
  });

  it.each([[[]], [[key.identity]]])(
    'is out of reach of a recipient that has left the config (%#)',
    async (identities) => {
      const first = new TestFolder({}, withKey({ recipients: [other.recipient, key.recipient] }));
      await first.apply(created(secret()));
      const folder = new TestFolder(await first.files(), withKey({ identities }));
      await folder.resync(snapshot(SECRETS, [secret()]));
      const { [PATH]: text = '', '.sops.yaml': rules = '' } = await folder.files();
      expect(parse(key.decrypt(text))).toEqual([secret().content]);
      expect(() => other.decrypt(text)).toThrow(/data key/);
      expect([rules.includes(key.recipient), rules.includes(other.recipient)]).toEqual([true, false]);
    },
  );

  it('of a type that is configured as sensitive has all but its name encrypted', async () => {
    const folder = new TestFolder({}, { ...withKey(), placement: { default: '{resource}-{name}.yaml' } });
    const token = mirrored(TOKENS, 'ci', { spec: { value: 'a-private-value' } });
    await folder.apply(created(token));
    const text = (await folder.read('tokens-ci.sops.yaml')) ?? '';
    expect([text.includes('a-private-value'), parse(key.decrypt(text))]).toEqual([false, [token.content]]);
  });

  it('loses an annotation that repeats its values', async () => {
    const folder = new TestFolder({}, withKey());
    const { content, ...rest } = secret();
    const annotations = { original: JSON.stringify(content), hint: 'it is first-password-1', note: 'kept' };
    await folder.apply(
      created({ ...rest, content: { ...content, metadata: { name: 'db', namespace: 'shop', annotations } } }),
    );
    expect(parse(await folder.read(PATH))).toMatchObject([
      { metadata: { annotations: expect.toSatisfy((kept: object) => Object.keys(kept).join() === 'note') } },
    ]);
  });

  it.each([
    [{ 'db.yaml': BY_HAND }, withKey(), 'holds it in clear'],
    [{}, withKey({ recipients: ['age1broken'] }), 'could not be encrypted'],
    [
      { [PATH]: 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a, namespace: shop }\n' },
      withKey(),
      'a file to itself',
    ],
  ])('is not written at all rather than in clear (%#)', async (files, settings, reason) => {
    const { changed, notes } = await new TestFolder(files, settings).apply(updated(secret('second-password-2')));
    expect([changed, notes]).toEqual([[], [expect.stringContaining(reason)]]);
  });
});
