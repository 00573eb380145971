import { expect, it } from 'vitest';
import { KnownSecrets } from '../../src/model/secrets.ts';
import { Secret } from '../../src/model/value.ts';
import { nestedChanges } from '../../src/platforms/terraform/changes.ts';
import { describeWithTofu, TofuProject, WRITER } from './bed.ts';

const SECRET = 'correct-horse-battery';

describeWithTofu('a workspace', () => {
  async function applied(entry = (project: TofuProject): object => project.writer()) {
    const project = new TofuProject();
    await project.declare({ site: entry(project) }).apply();
    return project;
  }

  it('shows its own plan, applies it, and is destroyed', async () => {
    const project = new TofuProject();
    project.declare({ site: project.writer() });
    expect(await project.nested('site')).toEqual(['create local_file.it', 'create output.size']);
    await project.apply();
    expect([project.read('out.txt'), await project.plan()]).toEqual(['hello', []]);

    project.declare({ site: project.writer({ text: 'bye' }) });
    expect((await project.apply()).stdout).toMatch(/replace local_file\.it\n +content: "hello" → "bye"/);
    expect((await project.must('destroy', '--yes')).stdout).toContain('it takes along local_file.it');
    expect(project.has('out.txt')).toBe(false);
  });

  it('needs one command when there is nothing to do, and one init for all that share a module', async () => {
    const project = new TofuProject();
    project.declare({ one: project.writer(), two: project.writer({ path: project.path('two.txt') }) });
    expect((await project.commandsOf(() => project.apply())).filter((name) => name === 'init')).toHaveLength(1);
    expect(await project.commandsOf(() => project.plan())).toEqual(['plan', 'plan']);
  });

  it('goes with its declaration only by --allow-delete', async () => {
    const project = (await applied()).declare({});
    expect(await project.plan()).toEqual(['blocked site (needs-allow-delete)']);
    await project.apply('--allow-delete');
    expect(project.has('out.txt')).toBe(false);
  });

  it('gives outputs of any kind to other resources', async () => {
    const inline = 'output "ports" { value = { web = [80, 443] } }';
    const project = new TofuProject();
    const ports = '${{ resources.first.outputs.ports }}';
    project.declare(
      {
        first: { spec: { inline } },
        second: project.writer({ text: 'port ${{ resources.first.outputs.ports.web[1] }}' }),
      },
      { outputs: { ports } },
    );
    await project.apply();
    expect([project.read('out.txt'), await project.json('output')]).toEqual([
      'port 443',
      { ports: { web: [80, 443] } },
    ]);

    project.edit('trueup.yaml', '[80, 443]', '[80, 8443]');
    expect(await project.nested('first')).toEqual(['update output.ports']);
    await project.apply();
    expect([project.read('out.txt'), await project.plan()]).toEqual(['port 8443', []]);
  });

  it('keeps what is sensitive out of the output, the state and the cache', async () => {
    const inline = `variable "word" { sensitive = true }
      resource "terraform_data" "it" { triggers_replace = { word = var.word, size = 1 } }
      output "token" {
        value     = strrev(var.word)
        sensitive = true
      }`;
    const project = new TofuProject();
    const user = { type: 'host.file', spec: { path: 'token', content: '${{ resources.site.outputs.token }}' } };
    project.declare(
      { site: { spec: { inline, values: { word: '${{ secrets.word }}' } } }, user },
      { secrets: { word: { env: 'WORD' } }, outputs: { token: user.spec.content } },
    );
    let printed = '';
    for (const word of [SECRET, `${SECRET}-2`]) {
      project.env.WORD = word;
      for (const command of ['plan --json', 'apply --yes', 'output', 'plan --offline', 'history --json'])
        printed += (await project.run(...command.split(' '))).output;
    }
    expect(project.read('token')).toBe('2-yrettab-esroh-tcerroc');
    expect(printed + project.everythingStored()).not.toMatch(/horse|esroh/);
  });

  it.each([
    [{ policy: 'apply' }, 'blocked site (policy)'],
    [{ protect: true }, 'blocked site (protected)'],
  ])('with %j does not replace one of its resources', async (keys, verdict) => {
    const project = await applied();
    project.declare({ site: { ...project.writer({ text: 'bye' }), ...keys } });
    expect(await project.plan()).toEqual([verdict]);
  });

  it('with policy create-only gains a resource that its module has come to declare', async () => {
    const project = new TofuProject({ 'site/main.tf': WRITER });
    await project
      .declare({
        site: { policy: 'create-only', spec: { module: './site', values: { path: project.path('out.txt') } } },
      })
      .apply();
    project.write('site/more.tf', 'resource "null_resource" "more" {}');
    expect(await project.nested('site')).toEqual(['create null_resource.more']);
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });

  it('applies a saved plan only while its own plan is the same', async () => {
    const project = new TofuProject({ 'site/main.tf': 'resource "terraform_data" "it" { input = sensitive("one") }' });
    await project.declare({ site: { spec: { module: './site' } } }).must('plan', '--out', 'saved');
    project.edit('site/main.tf', 'one', 'two');
    expect((await project.run('apply', 'saved', '--yes')).status).toBe(1);
    project.edit('site/main.tf', 'two', 'one');
    await project.apply('saved');
  });

  it('reports drift, leaves it where it is told to, and else undoes it', async () => {
    const project = await applied();
    project.write('out.txt', 'hotfix');
    expect(await project.json('drift')).toMatchObject({
      changes: [{ drift: 'edited', fields: [{ path: 'drift["local_file.it"]', live: 'deleted' }] }],
    });
    expect((await project.run('capture', '--yes')).output).toContain('refused');
    await project.apply('--on-drift', 'report');
    project.declare({ site: project.writer({ text: 'bye' }) });
    expect(await project.plan('--on-drift', 'report')).toEqual(['blocked site (conflict)']);
    expect(project.read('out.txt')).toBe('hotfix');
    await project.apply();
    expect([project.read('out.txt'), await project.plan()]).toEqual(['bye', []]);
  });

  it('is not observed when its plan fails, so its drift is not known', async () => {
    const project = await applied();
    project.declare({ site: project.writer({}, { inline: `${WRITER}\noutput "bad" { value = var.nothing }` }) });
    const { status, stdout } = await project.run('drift');
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/main\.tf:\d+: Reference to undeclared input variable/),
    ]);
  });

  it('is refused a value that its module has no variable for', async () => {
    const project = new TofuProject();
    expect((await project.declare({ site: project.writer({ txet: 'a' }) }).change('site')).detail).toBe(
      'its module has no variable "txet"',
    );
  });

  it('has a plan of any size', async () => {
    const project = new TofuProject();
    project.declare({
      site: {
        spec: { inline: 'resource "terraform_data" "it" {\n count = 300\n input = format("%09999d", count.index)\n}' },
      },
    });
    expect(await project.nested('site')).toHaveLength(300);
  });

  it.each([
    [{}, 'exactly one of'],
    [{ inline: 'a', module: 'b' }, 'exactly one of'],
    [{ inline: 'a', files: { '../b': '' } }, "outside the module's folder"],
    [{ root: '.', providers: {} }, 'takes no "providers"'],
    [{ inline: 'a', backend: { type: 'local' } }, 'needs "config.path"'],
  ])('%j is not valid', async (spec, message) => {
    expect((await new TofuProject().declare({ site: { spec } }).run('validate')).stderr).toContain(message);
  });

  it('is blocked where there is no binary', async () => {
    const project = new TofuProject();
    expect(await project.declare({ site: project.writer({}, { binary: 'no-such-tofu' }) }).plan()).toEqual([
      'blocked site (no-binding)',
    ]);
  });
});

it('hides a live value where the module puts a secret', () => {
  const secrets = new KnownSecrets();
  secrets.add('declared-secret');
  const change = { actions: ['update'], before: { pw: 'typed-live' }, after: { pw: 'declared-secret' } };
  const [nested] = nestedChanges({ resource_changes: [{ address: 'a.b', change }] }, secrets);
  expect(nested?.fields?.[0]?.before).toBeInstanceOf(Secret);
});
