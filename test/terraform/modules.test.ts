import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { TOFU } from '../../scripts/tofu-bed.js';
import { providerFiles } from '../../src/platforms/terraform/binary/configuration.ts';
import { gitSourceOf, withGitTokens } from '../../src/platforms/terraform/binary/git-source.ts';
import { createContext } from '../../src/support/context.ts';
import { describeWithGitHub, startGitHub } from '../github/project.ts';
import { describeWithTofu, TofuProject, WRITER } from './bed.ts';

const CALLER = `variable "path" {}
module "inner" {
  source = "../writer"
  path   = var.path
  text   = file("\${path.module}/texts/greeting")
}`;
const MODULES = {
  'modules/writer/main.tf': WRITER,
  'modules/site/main.tf': CALLER,
  'modules/site/texts/greeting': 'theirs',
};

const run = (project: TofuProject, folder: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: project.path(folder), env: project.env, encoding: 'utf8' }).trim();
const withModule = (project: TofuProject, spec: object) =>
  project.declare({ site: { spec: { values: { path: project.path('out.txt') }, ...spec } } });

describeWithTofu("a workspace's module", () => {
  it('may be local, refer to its neighbours and get more files, and is left untouched', async () => {
    const project = new TofuProject(MODULES);
    await withModule(project, { module: './modules/site', files: { 'texts/greeting': 'ours' } }).apply();
    expect([project.read('out.txt'), project.read('modules/site/texts/greeting')]).toEqual(['ours', 'theirs']);
    expect(readdirSync(project.path('modules/site'))).toEqual(['main.tf', 'texts']);
  });

  it('is initialised again when a module that it calls needs another provider', async () => {
    const project = new TofuProject(MODULES);
    await withModule(project, { module: './modules/site' }).apply();
    project.write('modules/writer/more.tf', 'resource "random_pet" "it" {}');
    expect((await project.apply()).stdout).toContain('module.inner.random_pet.it');
    expect(await project.commandsOf(() => project.plan())).not.toContain('apply');
  });

  it('may be in Git, where a branch is followed and a commit needs no fetch', async () => {
    const project = new TofuProject(MODULES);
    const git = (...args: string[]) =>
      run(project, 'modules', 'git', '-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args);
    const commit = () => [git('add', '.'), git('commit', '-m', 'a'), git('rev-parse', 'HEAD')][2];
    git('init', '--initial-branch=main');
    const first = commit();
    const address = `git::file://${project.path('modules')}//site`;
    await withModule(project, { module: address }).apply();
    project.write('modules/site/texts/greeting', 'newer');
    commit();
    await project.apply();
    expect(project.read('out.txt')).toBe('newer');

    project.remove('modules');
    await withModule(project, { module: `${address}?ref=${first}` }).apply();
    expect(project.read('out.txt')).toBe('theirs');
    expect((await withModule(project, { module: `${address}?ref=main` }).change('site')).detail).toContain(
      'cannot get file://',
    );
  });

  it('may be anything else that the binary can fetch', async () => {
    const project = new TofuProject(MODULES);
    run(project, 'modules', 'tar', 'czf', '../modules.tar.gz', '.');
    await withModule(project, { module: `file://${project.path('modules.tar.gz')}//site` }).apply();
    expect(project.read('out.txt')).toBe('theirs');
  });

  it('gets its providers, and text stays text', async () => {
    const inline = `variable "path" {}\nresource "local_file" "it" {\n provider = local.second\n filename = var.path\n content = "a"\n}`;
    const project = new TofuProject();
    const providers = (version: string) => ({ local: { source: 'hashicorp/local', version }, 'local.second': {} });
    expect((await withModule(project, { inline, providers: providers('< 1') }).change('site')).detail).toContain(
      'hashicorp/local',
    );
    await withModule(project, { inline, providers: providers('~> 2.0') }).apply();
    await project.declare({ site: project.writer({ text: '${upper("a")} %{ if }' }) }).apply();
    expect(project.read('out.txt')).toBe('${upper("a")} %{ if }');
  });

  it('is refused if it has a backend, whose state would be out of reach', async () => {
    const project = withModule(new TofuProject(), { inline: `terraform {\n  backend "local" {}\n}\n${WRITER}` });
    expect((await project.change('site')).detail).toContain('a backend of its own');
  });
});

describeWithTofu("a workspace's state", () => {
  const inBackend = (project: TofuProject, path: string) =>
    project.writer({}, { backend: { type: 'local', config: { path } } });

  it('may be in a backend, which then names it', async () => {
    const project = new TofuProject();
    await project.declare({ old: inBackend(project, 'site.tfstate') }).apply();
    expect(project.read('site.tfstate')).toContain('local_file');
    expect(await project.commandsOf(() => project.plan())).toEqual(['plan', 'show']);
    expect(await project.declare({ new: inBackend(project, 'site.tfstate') }).plan()).toEqual(['move new (renamed)']);
    project.declare({ old: inBackend(project, 'site.tfstate'), new: inBackend(project, 'site.tfstate') });
    expect((await project.run('validate')).stderr).toContain('both declare state in local ./site.tfstate');
  });

  it('is not left behind for an empty one', async () => {
    const project = new TofuProject();
    await project.declare({ site: project.writer() }).apply();
    expect((await project.declare({ site: inBackend(project, 'site.tfstate') }).change('site')).detail).toContain(
      'made a second time',
    );
  });

  it("of a root module is adopted, with the module's own var files and workspace", async () => {
    const project = new TofuProject({
      'infra/main.tf': `terraform {\n  backend "local" {}\n}\n${WRITER}`,
      'infra/terraform.tfvars': 'path = "../out.txt"',
      'prod.tfvars': 'text = "prod"',
    });
    for (const args of [['init'], ['workspace', 'new', 'prod'], ['apply', '-auto-approve', '-var-file=../prod.tfvars']])
      run(project, 'infra', TOFU, ...args);
    const declare = (values: object) =>
      project.declare(
        { site: { spec: { root: 'infra', varFiles: ['prod.tfvars'], values } } },
        { outputs: { size: '${{ resources.site.outputs.size }}' } },
      );
    expect(await declare({}).plan()).toEqual(['adopt site (exists)']);
    expect(await project.commandsOf(() => project.apply())).not.toContain('init');
    expect(await project.json('output')).toEqual({ size: 4 });
    await declare({ text: 'ours' }).apply();
    expect(run(project, 'infra', TOFU, 'state', 'pull')).toContain('"content":"ours"');
    await project.must('destroy', '--yes');
    expect(project.read('out.txt')).toBe('ours');
  });

  it('of a root module that was never initialised is made', async () => {
    const project = new TofuProject({ 'infra/main.tf': WRITER });
    await withModule(project, { root: 'infra' }).apply();
    expect(project.read('infra/terraform.tfstate')).toContain('local_file');
  });
});

it.each([
  ['git::https://example.com/a.git//b/c?ref=v1', 'https://example.com/a.git', 'v1', 'b/c'],
  ['git::ssh://git@example.com/a.git?ref=main&depth=1', 'ssh://git@example.com/a.git', 'main', '.'],
  ['git@example.com:a/b.git//c', 'git@example.com:a/b.git', 'HEAD', 'c'],
  ['github.com/a/b//c?ref=v1', 'https://github.com/a/b.git', 'v1', 'c'],
  ['github.com/a/b.git/c', 'https://github.com/a/b.git', 'HEAD', 'c'],
])('%s is in a repository', (address, url, ref, folder) => {
  expect(gitSourceOf(address)).toEqual({ url, ref, folder });
});

it.each(['a/b/aws', 'https://example.com/a.zip', 'git::ssh://example.com/a?sshkey=b'])(
  '%s is left to the binary',
  (address) => {
    expect(gitSourceOf(address)).toBeUndefined();
  },
);

it("a token goes to its own host alone, beside the user's settings", async () => {
  const given = {
    PATH: process.env.PATH,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'http.extraHeader',
    GIT_CONFIG_VALUE_0: 'theirs',
  };
  const env = await withGitTokens(
    given,
    { gitTokens: { 'example.com': 'token' } },
    createContext({ cwd: '/', env: {} }),
  );
  const headerFor = (url: string) =>
    execFileSync('git', ['config', '--get-urlmatch', 'http.extraHeader', url], { env, encoding: 'utf8' }).trim();
  expect([headerFor('https://example.com/a.git'), headerFor('https://example.org/a.git')]).toEqual([
    `Authorization: Basic ${btoa('x-access-token:token')}`,
    'theirs',
  ]);
});

describeWithGitHub("the environment's App", () => {
  it("gives Git a token for the module's owner alone, and writes no file", async () => {
    const { github, env: own } = await startGitHub();
    const { folder: HOME } = new TofuProject();
    const env = { ...own, HOME, PATH: process.env.PATH, GITHUB_APP_ID: '1', GITHUB_APP_PEM_FILE: github.installApp() };
    const spec = {
      module: `git::${github.url}/acme/modules.git`,
      inline: `source = "git::${github.url}/other/modules.git"`,
    };
    const given = await withGitTokens(env, spec, createContext({ cwd: '/', env }));
    const headerFor = (owner: string) =>
      spawnSync('git', ['config', '--get-urlmatch', 'http.extraHeader', `${github.url}/${owner}/modules.git`], {
        cwd: HOME,
        env: given,
        encoding: 'utf8',
      }).stdout.trim();
    const token = [...github.tokens].at(-1);
    expect([token, headerFor('acme'), headerFor('other'), readdirSync(HOME)]).toEqual([
      expect.stringMatching(/^ghs_/),
      `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
      '',
      [],
    ]);
  });
});

it("a provider's settings stay text", () => {
  const files = providerFiles({ providers: { 'aws.eu': { config: { token: '${file("x")} %{if}' } } } });
  expect(JSON.parse(files['trueup_providers.tf.json'])).toEqual({
    provider: { aws: [{ alias: 'eu', token: '$${file("x")} %%{if}' }] },
  });
});

describeWithTofu("the binary's and Git's ways", () => {
  it("a plan in a Git hook leaves the hook's repository alone", async () => {
    const project = new TofuProject({ ...MODULES, 'own/notes': '' });
    const git = (folder: string, ...args: string[]) =>
      run(project, folder, 'git', '-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args);
    for (const folder of ['modules', 'own'])
      for (const command of ['init --initial-branch=main', 'add .', 'commit -m a']) git(folder, ...command.split(' '));
    git('own', 'checkout', '--quiet', '-b', 'unpushed');
    git('own', 'checkout', '--quiet', '--detach');
    const own = () => [git('own', 'for-each-ref'), project.read('own/.git/config')];
    const before = own();
    git('own', 'config', '--global', 'safe.bareRepository', 'explicit');
    project.env.GIT_DIR = project.path('own/.git');
    const planned = await withModule(project, {
      module: `git::file://${project.path('modules')}//site?ref=main`,
    }).plan();
    expect([own(), planned]).toEqual([before, ['create site (new)']]);
  });

  it('values win over terraform.tfvars, and may be ephemeral or of any type', async () => {
    const more = `
      variable "token" { ephemeral = true }
      variable "shapes" { type = set(object({ size = string, tags = optional(map(string), {}) })) }`;
    const project = new TofuProject({ 'site/main.tf': WRITER + more, 'site/terraform.tfvars': 'text = "theirs"' });
    const values = { path: project.path('out.txt'), text: 'ours', token: 't', shapes: [{ size: 1 }] };
    await withModule(project, { root: './site', values }).apply();
    expect(project.read('out.txt')).toBe('ours');
  });

  /** Puts this shell code before the real binary. */
  function withShim(script: string) {
    const project = new TofuProject({ shim: `#!/bin/sh\n${script}\nexec tofu "$@"\n` });
    chmodSync(project.path('shim'), 0o755);
    return project.declare({ site: project.writer({}, { binary: './shim' }) });
  }

  it('an older binary takes no variables with a saved plan', async () => {
    const refusal = `echo "Error: Can't set variables when applying a saved plan" >&2; exit 1`;
    const project = withShim(`case "$*" in apply*-var-file*) ${refusal};; esac`);
    await project.apply();
    expect(project.read('out.txt')).toBe('hello');
  });

  it('a plan in a later format is not taken for an empty one', async () => {
    const project = withShim(`[ "$1" != show ] || exec echo '{ "format_version": "2.0" }'`);
    expect((await project.change('site')).detail).toContain('format 2.0');
  });

  it('a state that the module encrypts gives its outputs', async () => {
    const encryption = `terraform {
      encryption {
        key_provider "pbkdf2" "it" {
          passphrase = "long enough for a passphrase"
          iterations = 200000
        }
        method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
        state { method = method.aes_gcm.it }
      }
    }`;
    const project = new TofuProject();
    const outputs = { size: '${{ resources.site.outputs.size }}' };
    await project.declare({ site: project.writer({}, { inline: encryption + WRITER }) }, { outputs }).apply();
    expect((await project.must('output', 'size')).stdout.trim()).toBe('5');
  });
});
