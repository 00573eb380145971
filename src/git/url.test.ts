import { expect, it } from 'vitest';
import { locateForge } from './forges/choose.ts';
import { parseRepositoryUrl } from './url.ts';

const parse = (url: string) => parseRepositoryUrl(url, '/base');

it('takes the spellings of one repository for one', () => {
  const spellings = [
    'https://Example.com/a/b',
    'https://u:p@example.com:443/a/b.git/',
    'git@example.com:a/b.git',
    ' ssh://git@example.com:22/a/b\n',
  ];
  expect(new Set(spellings.map((url) => parse(url).key))).toEqual(new Set(['example.com/a/b']));
  expect(['https://example.com:8443/a/b', 'https://example.com/A/b'].map((url) => parse(url).key)).not.toContain(
    'example.com/a/b',
  );
  expect(parse('../x.git').key).toBe(parse('file:///x.git').key);
});

it('keeps the credentials apart', () => {
  expect(parse('https://me:p%40ss+%zz@example.com/a.git')).toMatchObject({
    forGit: 'https://example.com/a.git',
    shown: 'https://example.com/a.git',
    user: 'me',
    password: 'p@ss+%zz',
  });
  expect(parse('me@example.com:a.git')).toMatchObject({ forGit: 'me@example.com:a.git', shown: 'example.com:a.git' });
});

it.each([
  'https://me:hunter2/x@example.com/a.git',
  'https://me:1234/hunter2@example.com/a.git',
  'https://me:#hunter2@example.com/a.git',
  'https://hunter2@exa mple.com/a.git',
  'ftp://me:hunter2@example.com/a.git',
  'me:hunter2@example.com/a.git',
  'https:/me:hunter2@example.com/a.git',
  'https//me:hunter2@example.com/a.git',
  'ext::ssh hunter2@example.com/a.git',
])('refuses %s, and shows only where it leads', (url) => {
  expect(() => parse(url)).toThrow(/^(?!.*(?:hunter2|me:)).*mple\.com\/a\.git/);
});

it.each(['', '--upload-pack=x', 'a\nb'])('refuses %j', (url) => {
  expect(() => parse(url)).toThrow("the repository's URL");
});

it.each([
  ['git@github.com:acme/infra.git', {}, 'https://api.github.com/repos/acme/infra'],
  ['https://gitlab.com/acme/ops/infra.git', {}, 'https://gitlab.com/api/v4/projects/acme%2Fops%2Finfra'],
  ['ssh://git@git.example.com:2222/acme/infra', { forge: 'github' }, 'https://git.example.com/api/v3/repos/acme/infra'],
  ['https://example.com/git/acme/infra.git', { forge: 'gitea' }, 'https://example.com/git/api/v1/repos/acme/infra'],
  [
    'https://example.com/lab/acme/infra',
    { forge: 'gitlab', forgeUrl: 'https://example.com/lab/api/v4/' },
    'https://example.com/lab/api/v4/projects/acme%2Finfra',
  ],
] as const)('finds the API for %s', (url, choice, root) => {
  expect(locateForge(parse(url), choice).root).toBe(root);
});

it('sends no token to a host that it does not know, nor in clear', () => {
  expect(() => locateForge(parse('https://github.example.com/a/b'), {})).toThrow('cannot tell');
  expect(() => locateForge(parse('http://example.com/a/b'), { forge: 'gitea' })).toThrow('in clear');
});
