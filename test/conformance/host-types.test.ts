import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { InvalidSpec } from '../../src/model/resource-type.ts';
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { createContext } from '../../src/support/context.ts';
import { scratchFolder } from '../scratch.ts';
import type { Site } from './host/site.ts';
import { describeHostTypes } from './host/suite.ts';
import { prepared, Subject } from './type-driver.ts';

function localSite(): Site {
  const folder = scratchFolder();
  const context = createContext({ cwd: folder, env: process.env });
  return {
    folder,
    setting: { target: 'local', folder, root: folder },
    connect: () => hostPlatform.connect({ name: 'local', settings: {}, folder, root: folder }, context),
    sh: async (script) => execFileSync('sh', ['-ec', script], { cwd: folder, encoding: 'utf8' }),
  };
}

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
