import { expect, it } from 'vitest';
import { describeWithTofu, WRITER } from '../terraform/bed.ts';
import { ClaimsProject, providerConfig, secrets, workspace } from './claims.ts';

const writer = (project: ClaimsProject, name: string, values: object = {}, more: object = {}) =>
  workspace(name, {
    module: WRITER,
    policy: 'full-control',
    values: { path: project.path(`${name}.txt`), ...values },
    ...more,
  });

describeWithTofu('workspace claims', () => {
  it('pass outputs and secrets on, and take their module and files from their folder', async () => {
    const project = new ClaimsProject().withTofu();
    const text = '${{ tfworkspace:first:outputs.size }} ${{ secret:vault.key}} ${var.path}';
    project.declare(
      secrets('vault', 'key'),
      writer(project, 'first'),
      providerConfig('local', { type: 'local', source: 'hashicorp/local', config: '{}' }),
    );
    const {
      providers: {
        terraform: { module, ...terraform },
      },
      ...top
    } = writer(
      project,
      'second',
      { text },
      { files: [{ source: 'data.yaml', destination: 'in/data.yaml' }], context: { providers: [{ name: 'local' }] } },
    );
    project.write('claims/second/claim.json', JSON.stringify({ ...top, providers: { terraform } }));
    project.write('claims/second/data.yaml', '{{ not: yaml');
    project.write('claims/second/a.tf', module);
    project.write('claims/second/more/b.tf', 'output "data" { value = file("in/data.yaml") }');
    project.env.TRUEUP_SECRET_VAULT_KEY = 'hush-hush';
    const { output } = await project.apply('--exclude', 'SecretsClaim');
    expect([project.read('second.txt'), output.includes('hush-hush')]).toEqual(['5 hush-hush ${var.path}', false]);
  });

  it('only observe when they have no policy', async () => {
    const project = new ClaimsProject().withTofu();
    await project.declare(workspace('a', { module: WRITER, values: { path: project.path('a.txt') } })).apply();
    expect([project.has('a.txt'), (await project.change('TFWorkspaceClaim[a]')).reason]).toEqual([false, 'policy']);
  });

  it('have each planned action checked against the policy, however often apply is tried', async () => {
    const project = new ClaimsProject().withTofu();
    await project.declare(writer(project, 'a', {}, { policy: 'create-update-only' })).settle();
    project.declare(writer(project, 'a', { text: 'replaced' }, { policy: 'create-update-only' }));
    for (let tries = 0; tries < 2; tries++)
      expect((await project.run('apply', '--yes')).output).toContain('policy: apply allows no replace');
    expect(project.read('a.txt')).toBe('hello');
  });

  it.each([[{ providers: [], backend: { name: 'store' } }], [{ providers: [] }]])(
    'keep the state of their key under another name, with the context %j',
    async (context) => {
      const project = new ClaimsProject().withTofu();
      const claim = writer(project, 'old', {}, { tfStateKey: 'the-key', context });
      await project.declare(claim, providerConfig('store', { type: 'local', config: { path: '../states' } })).settle();
      project.remove('claims/old.yaml');
      expect(await project.declare({ ...claim, name: 'new' }).plan()).toEqual(['move TFWorkspaceClaim[new] (renamed)']);
      expect(project.has('states/the-key.tfstate')).toBe('backend' in context);
    },
  );

  it('go with all their variants', async () => {
    const project = new ClaimsProject().withTofu();
    const variants = [{ name: 'dr', overrides: { values: { path: project.path('dr.txt') } } }];
    await project.declare(writer(project, 'a', { text: 'both' }, { variants })).settle();
    expect([project.read('a.txt'), project.read('dr.txt')]).toEqual(['both', 'both']);
    project.remove('claims/a.yaml');
    await project.settle('--allow-delete');
    expect([project.has('a.txt'), project.has('dr.txt')]).toEqual([false, false]);
  });
});
