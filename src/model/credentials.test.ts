import { describe, expect, it } from 'vitest';
import { credentialsIn, isCredentialField, maskCredentials } from './credentials.ts';

/** Put together here, so that no scanner takes this file for a leak. */
const FILLER = 'X1'.repeat(12);
const armour = (edge: string): string => `-----${edge} RSA PRIVATE KEY-----`;

describe('maskCredentials', () => {
  it.each([
    ['password = hunter22', 'password = (sensitive)'],
    ['DB_PASS="two words"', 'DB_PASS="(sensitive)"'],
    ['{"apiKey": "abcd1234", "port": 80}', '{"apiKey": "(sensitive)", "port": 80}'],
    [":secret => 'abcd1234'", ":secret => '(sensitive)'"],
    ['password: $up3r!strong', 'password: (sensitive)'],
    ['password: (8hf&2kd', 'password: (sensitive)'],
    ['password: nobody-knows', 'password: (sensitive)'],
    ['use_token=false password=hunter22', 'use_token=false password=(sensitive)'],
    ['requirepass hunter22', 'requirepass (sensitive)'],
    ['redis://:hunter22@cache:6379', 'redis://:(sensitive)@cache:6379'],
    [`Authorization: Bearer ${FILLER}`, 'Authorization: Bearer (sensitive)'],
    [`id AKIA${FILLER.slice(0, 16)} here`, 'id (sensitive) here'],
    [`use ghp_${FILLER}.`, 'use (sensitive).'],
    [`jwt eyJ${FILLER}.eyJ${FILLER}.${FILLER} end`, 'jwt (sensitive) end'],
    [`root:$6$salt$${FILLER}:19000`, 'root:(sensitive):19000'],
    [
      `${armour('BEGIN')}\none\ntwo\n${armour('END')}\n`,
      `${armour('BEGIN')}\n(sensitive)\n(sensitive)\n${armour('END')}\n`,
    ],
    [`"${armour('BEGIN')}\\none\\n${armour('END')}"`, `"${armour('BEGIN')}\\n(sensitive)\\n${armour('END')}"`],
    [`${armour('BEGIN')}\ncut short`, `${armour('BEGIN')}\n(sensitive)`],
  ])('masks %j', (text, masked) => {
    expect(maskCredentials(text)).toBe(masked);
    expect(maskCredentials(masked)).toBe(masked);
    expect(credentialsIn('content', text)).toHaveLength(1);
  });

  it.each([
    'PasswordAuthentication no',
    'require_password: true',
    'password = ${{ secrets.db }}',
    'password = $${{ literal }}',
    'password=$DB_PASSWORD',
    'password => $password,',
    'token: "{{ vault_token }}"',
    'password = %(password)s',
    'password: <your password>',
    'private_key = /etc/ssl/app.key',
    'credentials: ~/.aws/credentials',
    'password = (secret)',
    'postgres://app:$PASSWORD@db/app',
    'http://localhost:8080/a@b',
    'max_tokens: 100000',
    'password:\n  minLength: 12',
  ])('leaves %j', (text) => {
    expect(maskCredentials(text)).toBe(text);
    expect(credentialsIn('content', text)).toEqual([]);
  });

  it('copes with a credential as long as a large file', () => {
    expect(maskCredentials(`token=${'x'.repeat(20_000_000)}`)).toBe('token=(sensitive)');
  });
});

it.each([
  ['env.DB_PASSWORD', 'hunter22', true],
  ['labels["a.b/token"]', 'hunter22', true],
  ['env.DB_PASSWORD', '/run/secrets/db', false],
  ['env.PASSWORD_FILE', 'hunter22', false],
  ['automountToken', true, false],
])('takes a field %s of %j for a credential: %s', (path, value, expected) => {
  expect(isCredentialField(path, value)).toBe(expected);
});

it('finds credentials at any depth of a value', () => {
  expect(credentialsIn('data', { files: ['a', 'token=abcd1234'] })).toEqual(['abcd1234']);
});
