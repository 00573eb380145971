import { describe, expect, it } from 'vitest';
import { InvalidSpec } from '../../src/model/resource-type.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { localSite } from './host/site.ts';
import { describeHostTypes } from './host/suite.ts';
import { prepared, Subject } from './type-driver.ts';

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
