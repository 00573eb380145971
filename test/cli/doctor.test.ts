import { chmodSync, readdirSync, symlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { generateX25519Identity } from 'age-encryption';
import { describe, expect, it } from 'vitest';
import { offlineAws, ROOT } from '../../scripts/project.js';
import { localStore } from '../../src/state/local-store.ts';
import { startCpln } from '../cpln/project.ts';
import { Answer } from '../cpln/stand-in/server.ts';
import { ForjarProject } from '../forjar/project.ts';
import { GIT_ENV, git } from '../git/remote.ts';
import { lacksDescription, OrgProject } from '../github/project.ts';
import { answer, kubeconfigText, serve } from '../kubernetes/loopback.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { AgeKey, lacksSops } from '../sops/sops.ts';
import { describeOnS3, newBucket } from '../state/s3-bed.ts';
import { examined } from './needs.ts';

const MOTD = '  motd: { type: host.file, spec: { path: motd, content: hello } }\n';
const stack = (text: string) => ({ 'trueup.yaml': `version: 1\n${text}` });

/** Leaves it a shell, and scripts of these names. */
function withPrograms(project: Project, scripts: Record<string, string> = {}) {
  const folder = scratchFolder(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  symlinkSync('/bin/sh', join(folder, 'sh'));
  Object.assign(project.env, { PATH: folder, HOME: scratchFolder() });
  return project;
}

describe('doctor', () => {
  it('says what a stack needs and what to do, and leaves nothing behind', async () => {
    const project = new Project(
      stack(`secrets:
  motd: { env: MOTD }
resources:
  motd: { type: host.file, spec: { path: motd, content: "\${{ secrets.motd }}" } }
`),
    );
    expect(await project.run('doctor')).toMatchObject({
      status: 1,
      output: `Secrets
  missing    motd (trueup.yaml:3:3): MOTD is not set
             Set MOTD.

Targets
  ok         local: ${hostname()}

State
  ok         store: ${project.path('.trueup/default')}, still empty
  ok         key: from TRUEUP_STATE_KEY

Not ready: 3 ok, 1 missing.
`,
    });

    project.env.MOTD = 'hello there';
    expect((await project.must('doctor')).stdout).toMatch(
      /motd \(trueup.yaml:3:3\): from MOTD\n[^]*\nReady: 4 ok\.\n$/,
    );
    expect(readdirSync(project.folder)).toEqual(['trueup.yaml']);
  });

  it('finds all that is missing at once, though the source cannot load', async () => {
    const project = withPrograms(
      new Project({
        ...stack(`secrets:
  first: { env: FIRST }
  second: { file: second.txt }
targets:
  web1: { type: host, address: 127.0.0.1 }
  web2: { type: host, address: 127.0.0.1 }
  cloud: { type: aws }
  cluster: { type: kubernetes }
  org: { type: cpln }
  github: { type: github, org: acme }
include:
  app: { path: app/, target: cloud }
  overlay: { path: overlay/, target: cluster }
resources:
  motd: { type: host.file, target: [web1, web2], spec: { path: /motd, content: hello } }
  gvc: { type: cpln.gvc, target: org }
  flag: { type: github.variable, target: github, spec: { name: FLAG, value: on, visibility: all } }
  site:
    type: terraform.workspace
    spec: { module: "git::file:///modules.git", values: { both: "\${{ secrets.first }}\${{ secrets.second }}" } }
`),
        'app/cdk.json': '{ "app": "STAGE=prod python3 app.py" }',
        'overlay/kustomization.yaml': 'resources: []\n',
      }),
    );
    const { server } = await serve(
      answer(403, '<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>'),
    );
    Object.assign(project.env, offlineAws(server), { CPLN_ENDPOINT: server, GITHUB_API_URL: server });

    const found = await examined(project);

    expect(found).toMatchObject({ status: 1, ready: false, complete: false, diagnostics: [] });
    expect(found.lacks.toSorted()).toEqual([
      'missing credential AWS credentials',
      'missing credential Control Plane token',
      'missing credential GitHub token',
      'missing program git',
      'missing program kustomize or kubectl',
      'missing program python3',
      'missing program ssh',
      'missing program tofu or terraform',
      'missing secret first',
      'missing secret second',
      'missing target cluster',
      'missing target org',
      'unchecked credential Kubernetes account',
      'unchecked target cloud',
      'unchecked target github',
      'unchecked target web1',
      'unchecked target web2',
    ]);
    expect(found.need('ssh')?.targets).toEqual(['web1', 'web2']);
    expect((await examined(project, '--target', 'web2')).needs.flatMap(({ targets }) => targets)).toEqual([
      'web2',
      'web2',
    ]);
    expect(await project.run('doctor', '--target', 'web3')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--target web3 matches no resource'),
    });
  });

  it("shows the source's own mistakes beside its needs", async () => {
    const project = new Project(stack(`resources:\n${MOTD}  other: { type: host.fiel, spec: {} }\n`));
    const found = await examined(project);
    expect(found).toMatchObject({ status: 1, lacks: [], diagnostics: [{ hint: 'Did you mean "host.file"?' }] });
    expect(found.need('local')?.status).toBe('ok');

    project.write('trueup.yaml', 'version: [');
    expect(await examined(project)).toMatchObject({
      status: 1,
      complete: false,
      needs: [{ name: 'store' }, { name: 'key' }],
    });
  });

  it('only warns of a secret that the stack can do without', async () => {
    const content = "${{ has(secrets.extra) ? secrets.extra : 'none' }}";
    const project = new Project(
      stack(`secrets: { extra: { env: EXTRA } }\nresources:\n${MOTD.replace('hello', `"${content}"`)}`),
    );
    expect(await examined(project)).toMatchObject({ status: 0, lacks: ['warning secret extra'] });
  });

  it('prints no secret, even where a program or a server repeats one', async () => {
    const { cpln, env } = await startCpln();
    const project = new Project(
      stack(`secrets:
  early: { command: 'echo "refused $LATE" >&2; exit 1' }
  late: { env: LATE }
  inline: { command: echo written-in-the-command }
targets: { org: { type: cpln } }
resources: { gvc: { type: cpln.gvc, target: org } }
`),
    );
    Object.assign(project.env, env, { LATE: 'a-marked-value' });
    cpln.intercept = () => new Answer(401, { message: `${cpln.token} has expired` });

    const printed = (await project.run('doctor')).output + (await examined(project)).output;

    expect(printed).toContain('refused (secret)');
    expect(printed).toContain('(secret) has expired');
    for (const secret of ['a-marked-value', 'written-in-the-command', cpln.token, project.env.TRUEUP_STATE_KEY])
      expect(printed).not.toContain(secret);
  });

  it('does not connect with settings that a missing secret or an output gives', async () => {
    const { cpln, env } = await startCpln();
    const project = new Project(
      stack(`secrets: { token: { env: TOKEN } }
targets:
  org: { type: cpln, token: "\${{ secrets.token }}" }
  later: { type: cpln, org: "\${{ resources.name.outputs.stdout }}" }
resources:
  name: { type: host.task, spec: { command: printf acme } }
  one: { type: cpln.gvc, target: org }
  two: { type: cpln.gvc, target: later }
`),
    );
    Object.assign(project.env, env);
    expect((await examined(project)).lacks).toEqual(
      expect.arrayContaining(['missing secret token', 'unchecked target org', 'unchecked target later']),
    );
    expect(cpln.calls).toEqual([]);

    project.env.TOKEN = cpln.token;
    await project.apply();
    expect(await examined(project)).toMatchObject({ status: 0, lacks: [] });
  });
});

describe("doctor, of the state's store and key", () => {
  it('tells a key that is wrong or gone, and works while another holds the lock', async () => {
    const project = new Project(stack(`resources:\n${MOTD}`));
    Object.assign(project.env, { TRUEUP_STATE_KEY: undefined, XDG_CONFIG_HOME: project.path('config') });
    expect((await examined(project)).need('key')?.detail).toContain('the first apply makes one');
    expect(project.has('config')).toBe(false);
    await project.apply();
    const lease = await localStore(project.path('.trueup/default')).lock('somebody');
    const found = await examined(project).finally(() => lease.release());
    expect([found.status, found.need('store')?.detail]).toEqual([0, expect.stringContaining('with 1 record')]);

    project.remove('config');
    expect((await examined(project)).lacks).toEqual(['missing state key']);
    project.env.TRUEUP_STATE_KEY = 'another key, which is long enough for this';
    expect((await examined(project)).need('key')?.detail).toContain('TRUEUP_STATE_KEY holds the key with id');
  });

  it('tells a store that is damaged, and a key that could not be saved', async () => {
    const project = new Project({ ...stack(`resources:\n${MOTD}`), config: 'a file' });
    Object.assign(project.env, { TRUEUP_STATE_KEY: undefined, XDG_CONFIG_HOME: project.path('config') });
    expect((await examined(project)).lacks).toEqual(['missing state key']);

    project.write('.trueup/default/journal.jsonl', 'one\ntwo\nthree\n');
    expect((await examined(project)).lacks).toEqual(['missing state store', 'unchecked state key']);
  });
});

describeOnS3('doctor, of a shared state', (bed) => {
  it('tells a store that refuses, a key that is not set and a stale checkout', async () => {
    const { bucket, keys } = await newBucket(bed);
    const project = new Project(stack(`state: { type: s3, bucket: ${bucket} }\nresources:\n${MOTD}`));
    Object.assign(project.env, bed.env, GIT_ENV);
    expect([(await examined(project)).lacks, await keys()]).toEqual([[], []]);

    git(project.folder, 'init', '--quiet');
    for (const message of ['One', 'Two'])
      git(project.folder, 'commit', '--quiet', '--allow-empty', '--message', message);
    await project.apply();
    git(project.folder, 'reset', '--quiet', 'HEAD^');
    expect(
      await bed.writesOf(async () => expect((await examined(project)).lacks).toEqual(['warning state checkout'])),
    ).toEqual([]);

    project.env.TRUEUP_STATE_KEY = undefined;
    bed.refuse(/./, 'AccessDenied', 'Access Denied', undefined, 403);
    expect((await examined(project)).lacks).toEqual(['missing state store', 'missing state key']);
  });
});

describe('doctor, of what platforms and formats say', () => {
  it("tries Control Plane's token and org, also for what only the state still has", async () => {
    const { cpln, env } = await startCpln();
    const project = new Project(
      stack('targets: { org: { type: cpln } }\nresources: { gvc: { type: cpln.gvc, target: org } }'),
    );
    Object.assign(project.env, env);
    await project.apply();
    project.write('trueup.yaml', 'version: 1\n');
    const lacksWith = async (changed: object) => {
      Object.assign(project.env, env, changed);
      return (await examined(project)).lacks;
    };

    expect(await cpln.writesOf(async () => expect(await lacksWith({})).toEqual([]))).toEqual([]);
    expect(await lacksWith({ CPLN_TOKEN: 'expired' })).toEqual([
      'missing credential Control Plane token',
      'unchecked target org',
    ]);
    expect(await lacksWith({ CPLN_ORG: 'other' })).toContain('missing target org');
    expect((await examined(project)).need('org')?.hint).toContain('--retarget');
  });

  it.skipIf(lacksDescription())("tries GitHub's token", async () => {
    const { project } = await OrgProject.start({ variable: { name: 'A', value: 'a', visibility: 'all' } });
    expect((await examined(project)).need('GitHub token')).toMatchObject({ status: 'ok', detail: 'from GITHUB_TOKEN' });
    project.env.GITHUB_TOKEN = 'ghp_expired';
    expect((await examined(project)).lacks).toEqual(['missing credential GitHub token', 'unchecked target gh']);
  });

  it('tells a login that is refused from a host that is down', async () => {
    const project = new Project(
      stack(
        'targets: { web: { type: host } }\nresources: { motd: { type: host.file, target: web, spec: { path: /motd, content: a } } }',
      ),
    );
    const lacksWhenSshSays = async (text: string) =>
      (await examined(withPrograms(project, { ssh: `echo '${text}' >&2; exit 255` }))).lacks;
    expect(await lacksWhenSshSays('web: Permission denied (publickey).')).toEqual([
      'missing credential SSH login',
      'unchecked target web',
    ]);
    expect(await lacksWhenSshSays('Connection refused')).toEqual([
      'unchecked credential SSH login',
      'missing target web',
    ]);
  });

  it("looks for the tools of a host's types, unless the stack installs them", async () => {
    const CONTAINER =
      'resources:\n  app: { type: host.container, spec: { name: app, image: "app:1", runtime: podman } }\n';
    const project = withPrograms(new Project(stack(CONTAINER)));
    expect((await examined(project)).lacks).toEqual(['missing program podman']);

    project.write(
      'trueup.yaml',
      `version: 1\n${CONTAINER}  podman: { type: host.package, spec: { name: podman, manager: apk } }`,
    );
    expect((await examined(project)).lacks).toEqual(['unchecked program podman', 'missing program apk']);
    expect((await examined(withPrograms(project, { podman: '' }))).need('podman')?.status).toBe('ok');
  });

  it.each([
    ['Terraform v0.15.5', 'git version 2.30.2', ['missing program tofu or terraform', 'missing program git']],
    ['Terraform v1.0.0', 'git version 2.31.0', []],
    ['a wrapper 0.3', 'git version 3.0.0', []],
  ])('tells whether %s and %s are new enough', async (terraform, git, lacks) => {
    const spec = '{ module: "git::https://example.invalid/modules.git?ref=v1" }';
    const project = new Project(stack(`resources:\n  net: { type: terraform.workspace, spec: ${spec} }\n`));
    withPrograms(project, { terraform: `echo ${terraform}`, git: `echo ${git}` });
    expect((await examined(project)).lacks).toEqual(lacks);
  });

  it('names the program that a kubeconfig logs in with', async () => {
    const { server } = await serve(answer(401));
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'cloud-login', installHint: 'Get the SDK.' };
    const project = withPrograms(
      new Project({
        'map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n',
        config: kubeconfigText({ server: server.replace('http', 'https') }, { exec }),
      }),
    );
    project.env.KUBECONFIG = 'config';
    expect((await examined(project, '-f', 'map.yaml')).need('cloud-login')).toMatchObject({
      status: 'missing',
      hint: 'Get the SDK.',
    });
  });

  it.skipIf(lacksSops())('tries the key of encrypted manifests', async () => {
    const key = await AgeKey.generate();
    const secret = key.encryptManifest(
      'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData: { a: hunter2-hunter2 }\n',
    );
    const project = new Project({ 'secret.yaml': secret });
    const statusWith = async (SOPS_AGE_KEY: string) => {
      Object.assign(project.env, { SOPS_AGE_KEY });
      return (await examined(project, '-f', 'secret.yaml')).need('age key')?.status;
    };
    expect([await statusWith(await generateX25519Identity()), await statusWith(key.identity)]).toEqual([
      'missing',
      'ok',
    ]);
  });

  it("lists the secrets of forjar's templates", async () => {
    const project = new ForjarProject(
      'resources:\n  conf: { type: file, machine: localhost, path: HERE/conf, content: "{{secrets.one}} {{secrets.two}}" }\n',
    );
    project.env.FORJAR_SECRET_ONE = 'the first';
    const found = await examined(project);
    expect([found.status, found.lacks, found.need('one')?.status]).toEqual([1, ['missing secret two'], 'ok']);
  });

  it("asks a plug-in's platform, and else only connects to it", async () => {
    const flags = JSON.stringify(join(ROOT, 'examples/flags-plugin/index.js'));
    const projectWith = (more: string) =>
      new Project({
        ...stack(
          'plugins: [./index.js]\ntargets: { shop: { type: flags, folder: . } }\nresources: { a: { type: flags.flag, target: shop, spec: { name: a, enabled: true } } }',
        ),
        'index.js': `import { flagsPlatform } from ${flags};
          export default (toolkit) => ({ platforms: [{ ...flagsPlatform(toolkit), ${more} }] });`,
      });
    const need =
      "{ kind: 'program', name: resources[0].spec.name, status: 'missing', detail: 'gone', hint: 'Get it.' }";

    expect((await examined(projectWith(''))).need('shop')?.status).toBe('ok');
    expect((await examined(projectWith(`needs: async ({ resources }) => [${need}]`))).lacks).toEqual([
      'missing program a',
    ]);
    expect((await examined(projectWith("needs() { throw new Error('broken'); }"))).need('shop')?.detail).toBe('broken');
  });
});
