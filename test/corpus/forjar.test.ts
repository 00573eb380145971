import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';

// These configs name this machine and others. Nothing here may plan or apply one.
const examples = join(process.env.TRUEUP_CORPUS ?? '', 'forjar/examples');
const names = globSync('**/*.yaml', { cwd: examples, ignore: 'recipes/**' }).sort();

interface Rendered {
  readonly resources: readonly { address: string; type: string; spec: Record<string, unknown> }[];
}

/** With no PATH, the command that one config runs for its data is not found, and its default is taken. */
function project() {
  const made = new Project();
  made.env.PATH = made.folder;
  return made;
}

async function specsIn(name: string) {
  const { resources } = await project().json<Rendered>('render', '-f', join(examples, name));
  return Object.fromEntries(resources.map(({ address, spec }) => [address, spec]));
}

it('finds configs in the corpus', () => {
  expect(names).not.toEqual([]);
});

describe.each(names)('%s', (name) => {
  it('validates', async () => {
    const { status, output } = await project().run('validate', '-f', join(examples, name));
    expect(status, output).toBe(0);
  });

  it('renders, with no template left', async () => {
    const { stdout } = await project().must('render', '-f', join(examples, name));
    expect(stdout).not.toContain('{{');
  });
});

it('works out the template functions', async () => {
  expect(await specsIn('dogfood-template-funcs.yaml')).toMatchObject({
    'banner@test-box': { content: 'MY-SERVER' },
    'slug@test-box': { content: 'Hello-World' },
    'joined-tags@test-box': { content: 'tags=web|api|gpu' },
    'normalized@test-box': { content: 'HELLO_WORLD' },
  });
});

it('finds a source that starts above the config', async () => {
  expect((await specsIn('dogfood-phase2.yaml'))['app-entrypoint@test-box']?.content).toMatch(/^#!/);
});

it('expands a recipe with its inputs', async () => {
  expect((await specsIn('dogfood-recipe.yaml'))['web/site-config@test-box']).toMatchObject({
    path: '/etc/nginx/sites-enabled/dogfood.local',
    content: expect.stringContaining('listen 8080;'),
  });
});
