import * as fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Damper } from '../../src/controller/watch/damper.ts';
import { lastingContext } from '../../src/controller/watch/lasting-context.ts';
import { localStore } from '../../src/state/local-store.ts';
import { systemClock } from '../../src/support/clock.ts';
import { createContext } from '../../src/support/context.ts';
import { confine } from '../../src/workflows/confine.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';
import { Bed, definitionOf, folderSource } from './bed.ts';
import { expectEdits, survivorsOf, Watching } from './watching.ts';

const STACK = `version: 1
resources:
  conf: { type: host.file, spec: { path: etc/app/conf, content: one } }
  last: { type: host.file, spec: { path: last, content: one } }
  data: { type: host.directory, spec: { path: data, mode: "0755" } }
  gone: { type: host.file, absent: true, spec: { path: not/yet/there } }
  quiet: { type: host.file, sync: { enabled: false }, spec: { path: quiet, content: one } }
`;

const openWatchers = () => process.getActiveResourcesInfo().filter((name) => name === 'FSEventWrap').length;

async function applied(stack = STACK) {
  const project = new Project({ 'trueup.yaml': stack });
  await project.apply();
  return { project, watching: new Watching() };
}

/** Its watch has started, and has caught up with the one edit that there was. */
async function watched() {
  const { project, watching } = await applied();
  const parts = await watching.follow(project, { meanwhile: () => project.write('last', 'two') });
  await expectEdits(watching, 'app last');
  const expectOnly = async (...edits: string[]) => {
    project.write('last', String(watching.skippedMs));
    await expectEdits(watching, ...edits, 'app last');
  };
  return { project, watching, parts, expectOnly };
}

describe('watches on local files', () => {
  it('tell of every way to edit a file, again and again', async () => {
    const { project, watching } = await watched();
    const conf = project.path('etc/app/conf');
    const edits = [
      () => fs.writeFileSync(conf, 'two'),
      () => fs.chmodSync(conf, 0o600),
      () => {
        fs.writeFileSync(`${conf}.new`, 'six');
        fs.renameSync(`${conf}.new`, conf);
      },
      () => {
        fs.renameSync(conf, `${conf}~`);
        fs.writeFileSync(conf, 'ten');
      },
      () => fs.rmSync(conf),
      () => fs.writeFileSync(conf, 'back'),
      () => {
        project.remove('etc');
        project.write('etc/app/conf', 'in a new folder');
      },
      () => fs.appendFileSync(conf, '!'),
      () => fs.renameSync(project.path('etc'), project.path('moved')),
      () => fs.symlinkSync('moved', project.path('etc')),
      () => fs.appendFileSync(conf, '?'),
    ];
    for (const edit of edits) {
      edit();
      await expectEdits(watching, 'app conf');
    }
    expect(watching.troubles).toEqual([]);
  });

  it("tell of a folder's mode and of what must be absent, and of nothing else", async () => {
    const { project, expectOnly } = await watched();
    for (const name of ['data/inside', 'etc/app/other', 'quiet', 'not/other']) project.write(name, 'two');
    await expectOnly();
    fs.chmodSync(project.path('data'), 0o700);
    project.write('not/yet/there', 'two');
    await expectOnly('app data', 'app gone');
  });

  it('tell of an edit between the read and the start of the watch', async () => {
    const { project, watching } = await applied();
    await watching.follow(project, { meanwhile: () => project.write('etc/app/conf', 'two') });
    await expectEdits(watching, 'app conf');
  });

  it('look once more at what a run has written, and then rest', async () => {
    const { project, watching } = await applied();
    project.write('etc/app/conf', 'two');
    await watching.follow(project, { meanwhile: () => project.apply() });
    await expectEdits(watching, 'app conf');
    await watching.follow(project);
    project.write('last', 'two');
    await expectEdits(watching, 'app last');
  });

  it('keep what a plan has left out, and let go of what the source has', async () => {
    const { project, watching, expectOnly } = await watched();
    await watching.follow(project, { only: ['data'] });
    project.write('etc/app/conf', 'two');
    await expectOnly('app conf');
    project.edit('trueup.yaml', '  conf:', '  # conf:');
    await watching.follow(project, { only: ['data'] });
    project.write('etc/app/conf', 'six');
    await expectOnly();
  });

  it('tell each stack that has a line in a file, until it is dropped', async () => {
    const line = (text: string) =>
      `version: 1\nresources: { it: { type: host.line, spec: { path: ${shared.path('hosts')}, line: ${text} } } }`;
    const shared = new Project({ hosts: 'a\nb\n' });
    const [{ project: a, watching }, { project: b }] = [await applied(line('a')), await applied(line('b'))];
    const meanwhile = () => shared.write('hosts', `a\nb\n${Math.random()}\n`);
    await watching.follow(a, { stack: 'a', meanwhile });
    await watching.follow(b, { stack: 'b', meanwhile });
    await expectEdits(watching, 'a it', 'b it');
    watching.watches.drop('a');
    meanwhile();
    await expectEdits(watching, 'b it');
  });

  it('keep nothing of a run, and nothing open once they are closed', async () => {
    await expect.poll(openWatchers).toBe(0);
    const { watching, parts } = await watched();
    await expect.poll(() => survivorsOf(parts)).toEqual([]);
    expect(openWatchers()).toBeGreaterThan(0);
    await watching.watches.close();
    await expect.poll(openWatchers).toBe(0);
  });
});

describe('an object that keeps changing', () => {
  it('is told of at once, then ever more seldom, and at once again after a calm', () => {
    vi.useFakeTimers({ now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    const seconds: number[] = [];
    const damper = new Damper(systemClock, () => seconds.push(Date.now() / 1000));
    for (let tick = 0; tick < 9000; tick++) {
      damper.call();
      vi.advanceTimersByTime(100);
    }
    vi.advanceTimersByTime(1_100_000);
    damper.call();
    damper.call();
    expect(seconds).toEqual([
      0, 0.1, 0.2, 0.3, 1.3, 3.3, 7.3, 15.3, 31.3, 63.3, 127.3, 255.3, 511.3, 811.3, 1111.3, 2000, 2000,
    ]);
  });
});

describe("a confined run's watch", () => {
  it('is as confined as the run', async () => {
    const [{ folder }, outside] = [new Project({ inside: 'text' }), new Project({ file: 'text' })];
    const context = createContext({ cwd: folder, env: { HOME: outside.folder, TOKEN: 'a' } });
    const request = { context, registry: createRegistry(), openStore: localStore, params: {}, defaults: {} };
    const run = confine(request, folder, { ownEnv: { OWN: 'b' } }).context;
    const lasting = lastingContext(run, new AbortController().signal, systemClock);
    expect(lasting.env).toEqual({ TOKEN: 'a' });
    expect(lasting.confinement).toMatchObject({ root: run.confinement?.root, own: { env: { OWN: 'b' } } });
    expect(() => lasting.spawn('true', [])).toThrow('may not run a program');
    expect(await lasting.files.text(`${folder}/inside`)).toBe('text');
    await expect(lasting.files.text(outside.path('file'))).rejects.toThrow('leads out of its checkout');
  });
});

describe('a controller with a watch', () => {
  async function served(more = '') {
    const [project, bed] = [new Project({ 'trueup.yaml': STACK + more }), new Bed()];
    bed.controller.set(definitionOf('shop', folderSource(project.folder), { watch: true, captures: 'files' }));
    await bed.settle();
    return { project, bed };
  }

  it('reverts and captures with no time passing', async () => {
    const { project, bed } = await served(
      '  kept: { type: host.file, onDrift: capture, spec: { path: kept, content: one } }\n',
    );
    project.write('etc/app/conf', 'two');
    project.write('kept', 'six');
    await expect.poll(() => project.read('etc/app/conf')).toBe('one');
    await expect.poll(() => project.read()).toContain('path: kept, content: six');
    await bed.settle();
    expect(bed.runs).toContainEqual(expect.objectContaining({ operation: 'watch', done: { update: 1 } }));
  });

  it.each([
    [
      'no longer asks for it',
      async (bed: Bed) => bed.controller.set({ ...bed.controller.definitions()[0]!, watch: false }),
    ],
    ['is dropped', (bed: Bed) => bed.controller.drop('shop')],
    ['is stopped', (bed: Bed) => bed.controller.stop()],
  ])('ends it when the stack %s', async (_, end) => {
    await expect.poll(openWatchers).toBe(0);
    const { bed } = await served();
    await expect.poll(openWatchers).toBeGreaterThan(0);
    await end(bed);
    await expect.poll(openWatchers).toBe(0);
  });
});
