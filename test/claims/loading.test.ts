import { execFileSync } from 'node:child_process';
import { dump, loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import type { Json } from '../github/stand-in/description.ts';
import { Project } from '../project.ts';
import { ClaimsProject, component, group, providerConfig, secrets, user, workspace } from './claims.ts';

const specOf = async (project: ClaimsProject, address: string) => (await project.rendered())[address].spec;

describe('mistakes', () => {
  it('are all told at once, each with its file and line', async () => {
    const project = ClaimsProject.of(
      component('api', { owner: 'group:cor' }, { hasWiky: true }),
      group('core', { parent: 'group:loop', members: ['user:nobody'] }),
      group('loop', { parent: 'group:core' }),
      workspace('net', { variants: [{ name: 'far-too-long', overrides: { module: 'x' } }], values: {} }),
      workspace('one', { values: { a: '${{ tfworkspace:two:outputs.a }}', b: '${{ secret:vault.key}}' } }),
      workspace('two', { values: { a: '${{ tfworkspace:one:outputs.a }}' } }),
      { ...user('typo'), kind: 'UserClam' },
    );
    project.write('claims/again.yaml', project.read('claims/loop.yaml'));
    expect((await project.diagnostics()).toSorted()).toEqual([
      "again.yaml:3 GroupClaim loop: groups are each other's parents in a cycle: loop -> core -> loop",
      'api.yaml:11 ComponentClaim api: "providers.github" has no key "hasWiky"',
      'api.yaml:3 ComponentClaim api: there is no GroupClaim called "cor"',
      'core.yaml:5 GroupClaim core: there is no UserClaim called "nobody"',
      expect.stringMatching(/^loop.yaml:2 GroupClaim loop: it is declared twice: here and at .*again.yaml:2$/),
      'net.yaml:13 TFWorkspaceClaim net: "providers.terraform.variants[0].name" must be at most 10 long',
      'net.yaml:15 variant "far-too-long" of TFWorkspaceClaim net: it cannot override "module"',
      expect.stringMatching(/^one.yaml:1 resources depend on each other in a cycle/),
      'one.yaml:11 TFWorkspaceClaim one: there is no SecretsClaim called "vault"',
      'typo.yaml:1 there is no kind of claim called "UserClam"',
    ]);
  });

  it("never quote a secret's value that is written where its reference belongs", async () => {
    const project = ClaimsProject.of(
      component('api', {}, { secrets: { actions: [{ name: 'TOKEN', value: 'in-the-clear' }] } }),
    );
    expect(await project.diagnostics()).toEqual([expect.stringMatching(/^(?!.*in-the-clear).*must be a reference/)]);
  });

  it.each([
    [component('a', {}, { features: [{ name: 'release_please', version: '1' }] }), 'release_please'],
    [component('a', {}, { branchStrategy: { name: 'gitflow' } }), 'gitflow'],
    [
      workspace('a', { context: { providers: [], backend: { name: 'lost' } } }),
      'no FirestartrProviderConfig called "lost"',
    ],
    [workspace('a', { files: [{ source: 'lost.txt', destination: 'x' }] }), 'lost.txt'],
    [workspace('a', { module: undefined }), 'no .tf file'],
  ])('%# only warn in validate and render, and block that claim alone in a plan', async (claim, words) => {
    const project = ClaimsProject.of(JSON.parse(JSON.stringify(claim)), user('ada'));
    expect([await project.diagnostics(), await project.diagnostics('warning')]).toEqual([
      [],
      [expect.stringContaining(words)],
    ]);
    expect((await project.must('render')).stderr).toContain(words);
    const { changes } = await project.json('plan', '--offline');
    expect(changes.map(({ action, detail }) => [action, detail.includes(words)])).toEqual([
      ['blocked', true],
      ['create', false],
    ]);
  });

  it('in values are found by their schema', async () => {
    const project = ClaimsProject.of(
      workspace('a', {
        valuesSchema: 'file:schema.json',
        values: { size: 'big', peer: '${{ tfworkspace:b:outputs.n }}' },
      }),
      workspace('b'),
    );
    project.write(
      'claims/schema.json',
      JSON.stringify({ properties: { size: { type: 'integer' }, peer: { type: 'integer' } } }),
    );
    expect([await project.diagnostics(), await project.diagnostics('warning')]).toEqual([
      ['a.yaml:10 TFWorkspaceClaim a: "values.size" must be integer'],
      [],
    ]);
  });
});

describe('defaults', () => {
  it('fill in what is missing, and never replace what is written', async () => {
    const project = ClaimsProject.of(component('api', {}, { hasWiki: false, topics: [] }));
    project.write(
      '.config/claims_defaults.yaml',
      dump({
        ComponentClaim: {
          providers: { github: { hasWiki: true, hasIssues: false, topics: ['a'], archiveOnDestroy: false } },
        },
      }),
    );
    project.write(
      'claims/defaults_github_repository.yaml',
      dump({ defaultValues: { repo: { allowRebaseMerge: false, hasIssues: true } } }),
    );
    const spec = await specOf(project, 'ComponentClaim[api]');
    expect(spec).toMatchObject({
      hasWiki: false,
      hasIssues: false,
      topics: [],
      allowRebaseMerge: false,
      allowSquashMerge: true,
    });
    expect(spec.archiveOnDestroy).toBeUndefined();
  });

  it.each([[{ policy: 'apply' }], [{ sync: { enabled: true, schedule: '@daily', policy: 'observe' } }]])(
    "leave a claim's sync as it is, whether they are %j",
    async (terraform) => {
      const project = ClaimsProject.of(workspace('a', { sync: { enabled: true, period: '2h' } }));
      project.write('claims/claims_defaults.yaml', dump({ TFWorkspaceClaim: { providers: { terraform } } }));
      expect((await project.rendered())['TFWorkspaceClaim[a]'].sync).toEqual({
        enabled: true,
        periodSeconds: 7200,
        policy: 'observe',
      });
    },
  );
});

describe('policies', () => {
  const lifecycleOf = async (terraform: object, ...args: string[]) =>
    (await ClaimsProject.of(workspace('a', terraform)).rendered(...args))['TFWorkspaceClaim[a]'];

  it.each([
    [undefined, 'observe'],
    ['observe-only', 'observe'],
    ['create-update-only', 'apply'],
    ['create-only', 'create-only'],
  ])('take %s for %s', async (policy, meant) => {
    expect((await lifecycleOf(policy ? { policy } : {}, '--policy', 'full-control')).policy).toBe(meant);
  });

  it.each([
    ['full-control', 'full-control'],
    ['create-only', 'create-only'],
    ['create-update-only', 'apply'],
  ])('carry the sync policy %s as %s', async (policy, meant) => {
    const { sync } = await lifecycleOf({ policy: 'full-control', sync: { enabled: true, policy } });
    expect(sync).toEqual({ enabled: true, policy: meant, periodSeconds: 60 });
  });

  it.each(['0 0 L * *', '0 30 4 ? * 5#2'])('take the schedule %s in UTC', async (schedule) => {
    expect((await lifecycleOf({ sync: { enabled: true, schedule } })).sync).toMatchObject({
      schedule,
      timezone: 'UTC',
    });
  });

  it.each([
    ['observe', { policy: 'apply' }, 'permits more'],
    ['observe', { policy: 'create-only' }, 'permits more'],
    ['apply', { policy: 'full-control' }, 'permits more'],
    ['apply', { period: '5m', schedule: '* * * * *' }, 'cannot go with'],
    ['apply', { period: 5 }, 'with its unit'],
    ['apply', { schedule: '61 * * * *' }, 'schedule is wrong'],
    ['apply', { schedule: '0 0 31 2 *' }, 'never comes'],
    ['apply', { schedule: '* * * * *', schedule_timezone: 'Mars/Base' }, 'no time zone'],
  ])('refuse %s with the sync %j', async (policy, sync, words) => {
    expect(await ClaimsProject.of(workspace('a', { policy, sync: { enabled: true, ...sync } })).diagnostics()).toEqual([
      expect.stringContaining(words),
    ]);
  });
});

describe('variants', () => {
  const STORE = providerConfig('store', { type: 'aws', config: '{"bucket": "states"}' });
  const parent = (...variants: object[]) => ({
    ...workspace('a_b', {
      name: 'net',
      policy: 'apply',
      tfStateKey: 'the-key',
      sync: { enabled: true, period: '1h' },
      values: { zones: ['x', 'y'], keep: ['k'], deep: { one: 1, two: 2 } },
      context: { providers: [], backend: { name: 'store' } },
      variants,
    }),
  });

  it("have a composed name, merged values, a state of their own and their parent's reference", async () => {
    const overrides = {
      values: { zones: ['z'], keep: [], deep: { two: 22 } },
      sync: { enabled: true, schedule: '0 0 * * *' },
    };
    const rendered = await ClaimsProject.of(STORE, parent({ name: 'dr', overrides })).rendered();
    expect(rendered['TFWorkspaceClaim[a_b]'].spec.backend).toEqual({
      type: 's3',
      config: { bucket: 'states', key: 'the-key' },
    });
    const { spec, sync, tags, policy } = rendered['TFWorkspaceClaim[net-dr]'];
    expect([spec.values, spec.backend.config.key]).toEqual([
      { zones: ['z', 'y'], keep: ['k'], deep: { one: 1, two: 22 } },
      'net-dr',
    ]);
    expect([policy, tags, sync]).toEqual([
      'apply',
      ['claim-ref=a-b', 'variant-of=net'],
      { enabled: true, policy: 'observe', schedule: '0 0 * * *', timezone: 'UTC' },
    ]);
  });

  it.each([
    [{ name: 'a'.repeat(11), overrides: {} }, 'must be at most 10 long'],
    [{ name: 'dr' }, 'needs "providers.terraform.variants[0].overrides"'],
    [{ overrides: {} }, 'needs "providers.terraform.variants[0].name"'],
    [{ name: 'dr', overrides: { variants: [] } }, 'has no key "variants"'],
    [
      { name: 'dr', overrides: { source: 'Remote' } },
      'variant "dr" of TFWorkspaceClaim a_b: it cannot override "source"',
    ],
    [{ name: 'dr', overrides: { policy: 'anything' } }, 'variant "dr" of TFWorkspaceClaim a_b: "policy" must be'],
    [{ name: 'dr', overrides: { tfStateKey: 'the-key' } }, 'would share the state the-key'],
  ])('refuse %j', async (variant, words) => {
    expect(await ClaimsProject.of(STORE, parent(variant)).diagnostics()).toEqual([expect.stringContaining(words)]);
  });

  it.each(['0.yaml', 'z.yaml'])('conflict with a claim of their name in %s', async (file) => {
    const project = ClaimsProject.of(STORE, parent({ name: 'dr', overrides: {} }));
    project.write(`claims/${file}`, dump(workspace('net-dr')));
    expect(await project.diagnostics()).toEqual([
      expect.stringMatching(
        /^a_b.yaml:\d+ variant "dr" of TFWorkspaceClaim a_b: its name net-dr is that of TFWorkspaceClaim net-dr too/,
      ),
    ]);
  });

  it('conflict with each other', async () => {
    const dr = { name: 'dr', overrides: {} };
    expect(await ClaimsProject.of(STORE, parent(dr, dr)).diagnostics()).toEqual([
      expect.stringContaining('is that of variant "dr"'),
    ]);
  });

  it('keep the state that Firestartr has rendered for them', async () => {
    const rendered = {
      apiVersion: 'firestartr.dev/v1',
      kind: 'FirestartrTerraformWorkspace',
      metadata: { name: 'net-dr-1234' },
      spec: { firestartr: { tfStateKey: '1234' } },
    };
    const project = ClaimsProject.of(STORE, parent({ name: 'dr', overrides: {} }), rendered);
    expect((await specOf(project, 'TFWorkspaceClaim[net-dr]')).backend.config.key).toBe('1234');
  });
});

describe('what is declared', () => {
  it('gives access and code owners by the rules', async () => {
    const overrides = {
      additionalWriters: ['group:core', 'user:ada'],
      additionalReaders: ['collaborator:guest'],
      additionalCodeownersRules: [
        { path: '*', owners: ['user:ada'] },
        { path: 'my docs/', owners: ['group:acme-all'] },
      ],
    };
    const rendered = await ClaimsProject.of(
      user('ada'),
      group('core', {}, { name: 'Core Team' }),
      group('ops', { children: ['group:core'] }),
      component(
        'api',
        { owner: 'group:default/core', platformOwner: 'group:ops', maintainedBy: ['user:ada'] },
        { orgPermissions: 'view', overrides },
      ),
    ).rendered();
    expect(rendered['ComponentClaim[api]'].spec).toMatchObject({
      teams: { 'core-team': 'admin', ops: 'admin', 'acme-all': 'pull' },
      collaborators: { 'ada-gh': 'maintain', guest: 'pull' },
      codeowners: '* @acme/core-team @ada-gh\n/.github/ @acme/ops\nmy\\ docs/ @acme/acme-all\n',
    });
    expect([rendered['GroupClaim[core]'].spec.parent, rendered['GroupClaim[acme-all]'].spec.members]).toEqual([
      'ops',
      { 'ada-gh': 'member' },
    ]);
  });

  it.each([
    ['https://github.com/infra/net@v1', 'git::https://github.com/infra/net.git?ref=v1'],
    [
      'https://github.com/infra/net.git//modules/vpc@feature/x',
      'git::https://github.com/infra/net.git//modules/vpc?ref=feature/x',
    ],
    ['git::ssh://git@example.com/infra/net.git?ref=v1', 'git::ssh://git@example.com/infra/net.git?ref=v1'],
  ])('reads the module %s', async (module, address) => {
    expect(
      (await specOf(ClaimsProject.of(workspace('a', { source: 'remote', module })), 'TFWorkspaceClaim[a]')).module,
    ).toBe(address);
  });

  it('orders what uses a secret after the claim that brings it', async () => {
    const rendered = await ClaimsProject.of(
      secrets('my.vault', 'db.url'),
      workspace('a', { values: { url: 'x${{ secret:my.vault.db.url}}' } }),
    ).rendered();
    expect(rendered['TFWorkspaceClaim[a]'].dependsOn).toEqual(['SecretKey[my-vault/db.url]@cluster']);
    expect(rendered['SecretKey[my-vault/db.url]'].dependsOn).toEqual(['SecretsClaim[my.vault]@cluster']);
  });

  it("goes to the including file's target for that organisation", async () => {
    const project = ClaimsProject.of(user('ada'));
    project.write(
      'trueup.yaml',
      dump({
        version: 1,
        targets: { gh: { type: 'github', org: 'Acme' } },
        include: { people: { path: 'claims', target: 'gh' } },
      }),
    );
    const { stdout } = await Project.prototype.run.call(project, 'render');
    expect(stdout).toContain('people/UserClaim[ada]@gh');
  });

  it('has a catalog for Backstage', async () => {
    const project = ClaimsProject.of(
      user('ada'),
      group('core', { members: ['user:ada'] }),
      component('api', {
        owner: 'group:core',
        providesApis: { orders: { type: 'openapi', definitionfile: 'api.yaml' } },
      }),
      workspace('net', {
        variants: [{ name: 'dr', overrides: { values: { a: '${{ tfworkspace:net:outputs.a }}' } } }],
      }),
    );
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: project.folder });
    for (const line of [
      'init -qb main',
      'commit -q --allow-empty -m start',
      'remote add origin https://me:hush-hush@git.example.com/acme/claims.git',
    ])
      git(...line.split(' '));
    await project.must('render', '--catalog', 'claims/catalog.yaml');
    const entities = loadAll(project.read('claims/catalog.yaml')) as Json[];
    expect(entities.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'User ada',
      'Component api',
      'API orders',
      'Group core',
      'Resource net',
      'Resource net-dr',
    ]);
    expect([entities[0].spec.memberOf, entities[5].spec.dependsOn]).toEqual([['group:core'], ['resource:net']]);
    expect(entities[5].metadata.annotations).toEqual({
      'firestartr.dev/claim-ref': 'TFWorkspaceClaim/net',
      'firestartr.dev/variant-of': 'net',
      'backstage.io/edit-url': 'https://git.example.com/acme/claims/edit/main/claims/net.yaml',
    });
    expect(await project.diagnostics('warning')).toEqual([]);
  });
});
