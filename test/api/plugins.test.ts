import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { Project } from '../project.ts';

const EXAMPLE = join(ROOT, 'examples/flags-plugin');
const FLAGS = JSON.stringify(join(EXAMPLE, 'index.js'));
const STACK = readFileSync(join(EXAMPLE, 'trueup.yaml'), 'utf8');
const FLAG = 'live/new-checkout.json';

const withFlags = (files: Record<string, string> = {}) =>
  new Project({ 'trueup.yaml': STACK.replace('./index.js', FLAGS), ...files });

/** The example's platform, with what `change` makes of it. */
const altered = (change: string) => `import { flagsPlatform } from ${FLAGS};
  export default (toolkit) => {
    const platform = flagsPlatform(toolkit), [type] = platform.types;
    return { platforms: [{ ...platform, ${change} }] };
  };`;

/** A format in which a whole file is the content of `motd`. */
const MOTD = `export default ({ Address, DEFAULT_LIFECYCLE }) => ({ formats: [{
  name: 'motd',
  detect: async (path) => path.endsWith('.motd.yaml'),
  async load({ path: file, context, parent }) {
    const site = {
      locate: () => ({ file, line: 1, column: 1 }),
      propose: async ({ value }) => ({ candidates: [[{ file, content: value }]] }),
    };
    const declaration = {
      address: new Address({ scope: parent.scope, id: 'motd' }), type: 'host.file', folder: context.cwd, site,
      spec: { path: 'motd', content: await context.files.text(file) },
      dependsOn: [], triggers: [], absent: false, lifecycle: DEFAULT_LIFECYCLE,
    };
    const none = { targets: [], moves: [], environments: [], includes: [], switchedOff: [], incomplete: [], diagnostics: [] };
    return { name: 'motd', declarations: [declaration], outputs: {}, ...none };
  },
}] });`;

describe('a plug-in', () => {
  it.each(["{ status: 'ok' }", "{ status: 'present' }"])('has nothing made where its read gives %s', async (result) => {
    const project = withFlags({
      'trueup.yaml': STACK,
      'index.js': altered(`types: [{ ...type, read: async (_, asked) => asked.map(() => (${result})) }]`),
    });
    const { status, output } = await project.run('apply', '--yes');
    expect([status, output]).toEqual([1, expect.stringContaining('its type gave neither')]);
  });

  it('brings a platform for saved plans, capture, the schema and destroy', async () => {
    const project = withFlags();
    await project.must('plan', '--out', 'saved');
    await project.must('apply', 'saved', '--yes');
    expect(JSON.parse(project.read(FLAG))).toEqual({ enabled: true, percent: 10 });

    project.edit(FLAG, '10', '25');
    await project.capture();
    expect(project.read()).toContain('percent: 25 # of all visitors\n');
    expect(await project.plan()).toEqual([]);
    expect((await project.must('schema')).stdout).toContain('The share of users who get it.');

    await project.must('destroy', '--yes');
    expect(project.has(FLAG)).toBe(false);
  });

  it('serves a typed stack too', async () => {
    const project = new Project({
      'trueup.ts': `import { resource, stack, targets } from 'trueup/stack';
        stack({ plugins: [${FLAGS}] });
        const { shop } = targets({ shop: { type: 'flags', folder: 'live' } });
        resource('flags.flag', 'search', { name: 'search', enabled: true }, { target: shop });`,
    });

    expect(await project.plan()).toEqual(['create search@shop (new)']);
    expect((await project.must('schema', '--ts')).stdout).toContain("type: 'flags'");
  });

  it('leaves its objects blocked, and its records in reach, once it is no longer named', async () => {
    const project = withFlags();
    await project.apply();
    project.write('trueup.yaml', 'version: 1\n');

    expect(await project.run('destroy', '--yes')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('"plugins"'),
    });
    await project.must('state', 'forget', 'new-checkout', '--yes');
    expect(project.has(FLAG)).toBe(true);
  });

  it('is loaded to export the state that one of its types holds', async () => {
    const holding = `types: [{ ...type, exported: async (data) => data,
      create: async (...args) => ({ ...(await type.create(...args)), data: 'its own state' }) }]`;
    const project = new Project({ 'trueup.yaml': STACK.replace('index.js', 'own.mjs'), 'own.mjs': altered(holding) });
    await project.apply();

    await project.must('state', 'export', 'new-checkout', 'out');

    expect(project.read('out')).toBe('its own state');
  });

  it('brings a format, from a package that two files name and that is found from their folders', async () => {
    const project = new Project({
      'node_modules/@acme/motd/package.json': '{ "type": "module", "exports": { "import": "./main.js" } }',
      'node_modules/@acme/motd/main.js': MOTD,
      'trueup.yaml': 'version: 1\nplugins: ["@acme/motd"]\ninclude: { site: { path: site } }\n',
      'site/trueup.yaml': 'version: 1\nplugins: ["@acme/motd"]\ninclude: { login: { path: a.motd.yaml } }\n',
      'site/a.motd.yaml': 'Welcome.\n',
    });
    await project.apply();
    project.write('motd', 'Closed today.\n');

    await project.capture();

    expect(project.read('site/a.motd.yaml')).toBe('Closed today.\n');
  });

  it.each([
    ['[absent]', '', 'cannot find plug-in "absent" from'],
    ['[./absent.js]', '', 'cannot find plug-in "./absent.js" from'],
    ['["data:text/javascript,"]', '', 'Give the name of a package'],
    ['absent', '', '"plugins" must be a list'],
    ['["${{ params.x }}"]', '', 'a plug-in is named by a package or a path'],
    ['[./own.mjs]', 'export default (', 'plug-in "./own.mjs" does not load'],
    ['[./own.mjs]', 'import "its-dependency";', "does not load: Cannot find package 'its-dependency'"],
    ['[./own.mjs]', 'export default {};', 'its default export is not a function'],
    ['[./own.mjs]', 'export default () => { throw new Error("no licence"); };', 'does not start: no licence'],
    ['[./own.mjs]', 'export default () => {};', 'is malformed: what it returns must be an object'],
    ['[./own.mjs]', 'export default () => ({ platform: [] });', 'has no platforms or formats'],
    ['[./own.mjs]', altered('types: [{ ...type, read: 1 }]'), 'platforms[0].types[0].read must be a function'],
    ['[./own.mjs]', altered('targetSchema: {}'), 'platforms[0].targetSchema must be a schema of zod 4'],
    ['[./own.mjs]', altered('name: "other"'), "must have names that start with the platform's"],
    ['[./own.mjs]', altered('name: "host", types: []'), 'a platform called "host", and there is one already'],
  ])('is refused at its line, with no further error: %s, case %#', async (plugins, code, message) => {
    const project = new Project({ 'trueup.yaml': STACK.replace('[./index.js]', plugins), 'own.mjs': code });

    const { status, stderr } = await project.run('apply', '--yes');

    expect(stderr).toContain(message);
    expect([status, stderr.match(/^\S+: error/gm)]).toEqual([1, [expect.stringMatching(/^trueup.yaml:2:/)]]);
    expect(project.has('.trueup')).toBe(false);
  });
});
