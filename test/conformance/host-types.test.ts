import { describe, expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { InvalidSpec } from '../../src/model/resource-type.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { Project } from '../project.ts';
import { localSite } from './host/site.ts';
import { describeHostTypes } from './host/suite.ts';
import { prepared, Subject } from '../../src/conformance/type-driver.ts';

describeHostTypes('on the local machine', localSite);

it('gives the reason for which a host could no longer be asked', async () => {
  const { folder, connect } = localSite();
  const refuse = () => Promise.reject(new Unreachable('no-credentials', 'the login was refused'));
  const host = new Proxy(await connect(), {
    get: (real, key) => (typeof Reflect.get(real, key) === 'function' ? refuse : Reflect.get(real, key)),
  });
  const file = new Subject(fileType, host, prepared(fileType, { path: `${folder}/f` }));
  expect(await file.read()).toMatchObject({ status: 'not-observed', reason: 'no-credentials' });
});

it.each([
  [2, { status: 'present', value: { content: 'edit 2' } }],
  [3, { status: 'not-observed', detail: expect.stringContaining('changed while it was being read') }],
])('reads a file again that is edited within each of %i reads', async (edits, expected) => {
  const { folder, connect, sh } = localSite();
  await sh('printf "edit 0" >f');
  const real = await connect();
  let made = 0;
  const read: typeof real.read = async (...args) => {
    if (made < edits) await sh(`printf "edit ${++made}" >f`);
    return real.read(...args);
  };
  const file = new Subject(fileType, { ...real, read }, prepared(fileType, { path: `${folder}/f`, content: 'x' }));
  expect(await file.read()).toMatchObject(expected);
});

describe('a relative path', () => {
  it("starts at the declaring file's folder, and is known by its place in the stack", async () => {
    const { folder, connect, sh } = localSite();
    const setting = { target: 'local', folder: `${folder}/module`, root: folder };
    const file = new Subject(fileType, await connect(), prepared(fileType, { path: 'out//f', content: 'x' }, setting));
    expect((await file.create()).outputs).toMatchObject({ path: `${folder}/module/out/f` });
    expect(file.handle.identity).toBe('./module/out/f');
    expect(await sh('cat module/out/f')).toBe('x');
  });

  it.each([
    ['etc/f', 'web1'],
    ['~/f', 'local'],
  ])('such as %s is refused on %s', (path, target) => {
    expect(() => prepared(fileType, { path }, { target })).toThrow(InvalidSpec);
  });
});

describe('a secret', () => {
  const SECRET = '"${{ secrets.word }}"';

  it.each([
    ['host.file', 'owner', `path: f, owner: ${SECRET}`],
    ['host.file', 'mode', `path: f, mode: ${SECRET}`],
    ['host.directory', 'group', `path: d, group: ${SECRET}`],
    ['host.symlink', 'target', `path: l, target: ${SECRET}`],
    ['host.task', 'cwd', `command: "true", cwd: ${SECRET}`],
    ['host.task', 'inputs', `command: "true", inputs: [a, ${SECRET}]`],
    ['host.task', 'outputs', `command: "true", outputs: [${SECRET}]`],
  ])("is refused in a %s's %s, which programs get as an argument", async (type, field, spec) => {
    const stack = `version: 1\nsecrets: { word: { env: WORD } }\nresources:\n  it: { type: ${type}, spec: { ${spec} } }\n`;
    const project = new Project({ 'trueup.yaml': stack });
    project.env.WORD = '0751';
    const { status, output } = await project.run('apply', '--yes');
    expect(status).toBe(1);
    expect(output).toContain(`"${field}" cannot come from a secret`);
    expect(output).not.toContain('0751');
  });
});

describe('a folder that was made for one file', () => {
  it('goes with a later one that outlasts it', async () => {
    const stackOf = (...names: string[]) =>
      `version: 1\nresources: { ${names.map((name) => `${name}: { type: host.file, spec: { path: a/b/${name} } }`).join()} }`;
    const project = new Project();
    for (const names of [['first'], ['first', 'second'], ['second'], []]) {
      project.write('trueup.yaml', stackOf(...names));
      await project.apply();
      expect(project.has('a')).toBe(names.length > 0);
    }
  });
});
