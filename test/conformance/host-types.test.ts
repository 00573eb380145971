import { describe, expect, it } from 'vitest';
import { InvalidSpec } from '../../src/model/resource-type.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { Project } from '../project.ts';
import { localSite } from './host/site.ts';
import { describeHostTypes } from './host/suite.ts';
import { prepared, Subject } from '../../src/conformance/type-driver.ts';

describeHostTypes('on the local machine', localSite);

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
