import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { readConfig } from '../../src/mirror/config/config.ts';
import { Project } from '../project.ts';
import { AgeKey } from '../sops/sops.ts';

const key = await AgeKey.generate();
const config = (target = '', repository = '', more = '') =>
  `version: 1\nrepositories:\n  infra: { url: infra.git, ${repository} }\ntargets:\n  shop:\n    branch: main\n    path: ./prod/\n    ${target}\n${more}`;

it('reads the same with CRLF and a byte order mark, and takes the only cluster and repository', async () => {
  const text = config('namespaces: [shop]\n    encryption: { identityFile: keys }', 'window: 0');
  const project = new Project({
    'mirror.yaml': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    keys: `# a key\n${key.identity}\n`,
  });
  expect((await readConfig(project.path('mirror.yaml'))).targets).toMatchObject([
    {
      cluster: 'default',
      repository: 'infra',
      path: 'prod',
      soleNamespace: 'shop',
      recipients: [key.recipient],
      url: { forGit: project.path('infra.git') },
    },
  ]);
});

it('reads the example', async () => {
  const { targets } = await readConfig(join(ROOT, 'examples/mirror/mirror.yaml'));
  expect(targets.map(({ name }) => name)).toEqual(['shop', 'access']);
});

it.each([
  [config('prnue: Always'), '8:5: error: "targets.shop" has no key "prnue"'],
  [config('prune: always'), 'Did you mean "Always"?'],
  [config('', 'messages: { live: a }'), 'belongs to a target'],
  [config('', 'window: 5'), 'must read like 0, 200ms'],
  [config('cluster: prod'), 'names none that is declared'],
  [config().replace('./prod/', 'a/../../b'), 'must be a folder inside the repository'],
  [config().replace('./prod/', '.git/hooks'), 'must be a folder inside the repository'],
  [config().replace('main', '-f'), 'cannot be the name of a branch'],
  [config('rules: [{ resources: [deployments/scale] }]'), 'no group or subresource'],
  [config('serializeNamespace: false'), 'reads one namespace'],
  [config('placement: { default: "../{name}.yaml" }'), 'must stay inside'],
  [config('placement: { byType: { deployments: a.yaml } }'), 'names no type'],
  [config('placement: { byType: { v1/secrets: "{name}.yaml" } }'), 'Add {namespace}'],
  [
    config(`placement: { default: all.yaml }\n    encryption: { recipients: [${key.recipient}] }`),
    'could put an encrypted object in a file with another',
  ],
  [config(`encryption: { recipients: [${key.identity}] }`), 'is not a public age key'],
  [config('messages: { live: "{{ .Author }}" }'), '{{ Author }}'],
  [config('', '', 'clusters: { a: { auditTokenFile: t } }'), 'needs "audit"'],
  [config('', '', 'audit: { listen: ":1" }'), 'needs "audit.certificate"'],
  [config().replace('infra.git', '"https://me:hunter/2@example.com/a"'), '"https://example.com/a" does not parse'],
  ['', 'needs "version"'],
])('refuses a mistake, with its place (%#)', async (text, reason) => {
  const { status, stderr } = await new Project({ 'mirror.yaml': text }).run('mirror', '--config', 'mirror.yaml');
  expect([status, stderr]).toEqual([1, expect.stringContaining(reason)]);
  expect(stderr).toMatch(/^mirror.yaml:\d+:\d+: error(?![^]*(?:hunter|AGE-SECRET))/);
});

it.each([
  [['--repo', 'a.git'], 'needs --repo, --branch and one --path'],
  [['--repo', 'a.git', '--branch', 'main', '--path', '..'], '--path must be a folder inside'],
  [['--repo', 'a.git', '--branch', 'main', '--path', '.', '-n', 'Shop'], '--namespace must be the name of a namespace'],
  [['--repo', 'a.git', '--branch', 'main', '--path', '.'], 'there is no kubeconfig'],
  [['--config', 'a.yaml', '--branch', 'main'], 'cannot be used with'],
  [['--repo', 'a.git', '--branch', 'refs/heads/main', '--path', '.'], 'cannot be the name of a branch'],
  [['commit'], 'a commit needs a message'],
])('says what is wrong with %j', async (flags, reason) => {
  expect(await new Project().run('mirror', ...flags)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(reason),
  });
});
