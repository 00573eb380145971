import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { TOFU } from '../../scripts/tofu-bed.js';
import { describeWithTofu, TofuProject, WRITER } from './bed.ts';

const ROOT = `terraform {\n  backend "local" {}\n}\nvariable "name" { default = "a" }\nresource "terraform_data" "it" { triggers_replace = var.name }\n`;

function withRoot(spec: object = {}) {
  const project = new TofuProject({ 'infra/main.tf': ROOT }).declare({ site: { spec: { root: 'infra', ...spec } } });
  const tofu = (...args: string[]) =>
    execFileSync(TOFU, args, { cwd: project.path('infra'), env: project.env, encoding: 'utf8' });
  return { project, tofu };
}

describeWithTofu("a root module's state", () => {
  it('is where its backend.config says, whatever the folder was initialised for', async () => {
    const { project, tofu } = withRoot({ values: { name: 'dev' }, backend: { config: { path: 'dev.tfstate' } } });
    tofu('init', '-backend-config=path=prod.tfstate');
    tofu('apply', '-auto-approve');
    const prod = project.read('infra/prod.tfstate');
    await project.apply();
    expect([project.read('infra/prod.tfstate'), await project.plan()]).toEqual([prod, []]);
    expect(project.read('infra/dev.tfstate')).toContain('"dev"');
  });

  it('stays in its workspace when another is selected', async () => {
    const { project, tofu } = withRoot();
    for (const args of [
      ['init'],
      ['workspace', 'new', 'prod'],
      ['apply', '-auto-approve'],
      ['workspace', 'new', 'dev'],
    ])
      tofu(...args);
    await project.apply();
    tofu('workspace', 'select', 'prod');
    expect((await project.change('site')).detail).toContain('in the workspace dev, and prod is selected');
    await project.must('destroy', '--yes', '--allow-delete');
    expect(tofu('state', 'list')).toBe('terraform_data.it\n');
    expect(project.read('infra/terraform.tfstate.d/dev/terraform.tfstate')).not.toContain('terraform_data');
  });

  it("is not left behind when the module's own backend changes", async () => {
    const { project } = withRoot();
    await project.apply();
    project.edit('infra/main.tf', '"local" {}', '"local" { path = "other.tfstate" }');
    project.remove('infra/.terraform');
    project.remove('infra/terraform.tfstate');
    expect((await project.change('site')).detail).toContain('is empty now');
  });

  it('loses no more to a saved destroy than that showed', async () => {
    const { project, tofu } = withRoot();
    await project.apply();
    await project.must('plan', '--destroy', '--allow-delete', '--out', 'saved');
    project.write('infra/more.tf', 'resource "terraform_data" "precious" {}');
    tofu('apply', '-auto-approve');
    expect((await project.run('apply', 'saved', '--yes')).status).toBe(1);
    expect(tofu('state', 'list')).toContain('precious');
  });
});

describeWithTofu('a workspace', () => {
  const provisioned = (command: string, when = 'create') =>
    `resource "terraform_data" "it" {\n provisioner "local-exec" {\n when = ${when}\n command = "${command}"\n}\n}`;

  it('does not run code that has changed since its plan was saved', async () => {
    const project = new TofuProject({ 'm/main.tf': provisioned('true') }).declare({
      site: { spec: { module: './m' } },
    });
    await project.must('plan', '--out', 'saved');
    project.write('m/main.tf', provisioned(`touch ${project.path('ran')}`));
    expect([(await project.run('apply', 'saved', '--yes')).status, project.has('ran')]).toEqual([1, false]);
  });

  it("is destroyed with today's credentials", async () => {
    const project = new TofuProject();
    const spec = {
      inline: provisioned(`printenv TOKEN >${project.path('seen')}`, 'destroy'),
      env: { TOKEN: '${{ secrets.token }}' },
    };
    project.declare({ site: { spec } }, { secrets: { token: { env: 'GIVEN' } } }).env.GIVEN = 'first-token';
    await project.apply();
    project.env.GIVEN = 'second-token';
    await project.must('destroy', '--yes', '--allow-delete');
    expect(project.read('seen')).toBe('second-token\n');
  });

  it('has its state exported, and says so before that would go', async () => {
    const project = new TofuProject();
    await project.declare({ site: { ...project.writer(), onRemove: 'keep' } }).apply();
    expect((await project.declare({}).change('site')).detail).toContain('trueup state export');
    await project.must('state', 'export', 'site', 'site.tfstate');
    expect(JSON.parse(project.read('site.tfstate')).resources).toMatchObject([{ type: 'local_file' }]);
    expect((await project.run('state', 'export', 'site', 'site.tfstate')).stderr).toContain('does not exist yet');
  });

  it('keeps a long number exact, and a secret masked in a key', async () => {
    const inline = `variable "key" {}\nresource "terraform_data" "it" { for_each = toset([var.key]) }\noutput "n" { value = 9007199254740993 }`;
    const project = new TofuProject().declare(
      { site: { spec: { inline, values: { key: '${{ secrets.key }}' } } } },
      { secrets: { key: { env: 'GIVEN' } }, outputs: { n: '${{ resources.site.outputs.n }}' } },
    );
    project.env.GIVEN = 'pa%{ssW0rd';
    expect((await project.apply()).output).not.toContain('ssW0rd');
    expect((await project.must('output', 'n')).stdout).toBe('9007199254740993\n');
  });

  it("neither overwrites its module's files nor overlooks a state among them", async () => {
    const project = new TofuProject({ 'm/main.tf': WRITER, 'm/own.txt': 'original' });
    await project.declare({ site: { spec: { module: './m', values: { path: 'own.txt' } } } }).apply();
    expect(project.read('m/own.txt')).toBe('original');
    project.write('m/terraform.tfstate', '{}');
    expect((await project.change('site')).detail).toContain('a state of its own');
  });
});
