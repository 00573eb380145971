import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { manifestsFormat } from '../../src/formats/manifests/format.ts';
import { Applying, type Mirroring } from '../../src/mirror/applying.ts';
import { openBranch } from '../../src/mirror/branches.ts';
import { checkConfig } from '../../src/mirror/config/config.ts';
import type { PruneMode } from '../../src/mirror/model.ts';
import { Target } from '../../src/mirror/target.ts';
import type { PlainMap } from '../../src/model/value.ts';
import type { Action } from '../../src/model/verdict.ts';
import { createContext } from '../../src/support/context.ts';
import { diskFiles } from '../../src/support/source-files.ts';
import { BareRemote, GIT_ENV, git } from '../git/remote.ts';
import { scratchFolder } from '../scratch.ts';
import { parse } from './folder.ts';
import { StandInCluster } from './stand-in.ts';

const STACK = 'trueup/prod';
const SIGNAL = new AbortController().signal;

const manifest = (name: string, data: PlainMap) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: shop\ndata:\n${Object.entries(data)
    .map(([key, value]) => `  ${key}: ${value as string}\n`)
    .join('')}`;

/** A target whose applier only counts how often it is started. The tests play its runs. */
class Scene {
  readonly cluster = new StandInCluster();
  readonly remote = new BareRemote();
  readonly notes: string[] = [];
  applied: string | undefined;
  starts = 0;
  succeeds = true;
  target!: Target;
  flush!: () => Promise<void>;
  look!: () => Promise<unknown>;

  /** In Git and in the cluster. */
  constructor(objects: Record<string, PlainMap> = { a: { x: 'one', v: 'one' } }) {
    this.applied = this.commit(objects);
    for (const [name, data] of Object.entries(objects)) this.cluster.set(STACK, name, data);
  }

  commit(objects: Record<string, PlainMap | null>) {
    const files = Object.entries(objects).map(([name, data]) => [`prod/${name}.yaml`, data && manifest(name, data)]);
    return this.remote.push(Object.fromEntries(files));
  }

  async start(prune: PruneMode = 'OnEvent') {
    const context = createContext({ cwd: '/', env: GIT_ENV });
    const keys = { url: this.remote.url, window: '1h', pushInterval: '0', refreshInterval: '1h' };
    const written = { branch: 'main', path: 'prod', namespaces: ['shop'], placement: { default: '{name}.yaml' } };
    const targets = { shop: { ...written, applier: { tool: 'trueup', name: 'prod' } } };
    const [config] = (await checkConfig({ version: 1, repositories: { keys }, targets }, '/', () => undefined)).targets;
    const log = { note: (text: string) => this.notes.push(text), warn: (text: string) => this.notes.push(text) };
    const branch = await openBranch(context, { target: config!, keys, credentials: () => ({}), key: undefined, log });
    const stack = { start: async () => ++this.starts > 0 && this.succeeds, appliedCommit: () => this.applied };
    const [source, controls] = [
      { api: this.cluster.api, facts: undefined },
      { prune, suspend: false },
    ];
    this.target = await Target.open({ context, config: config!, controls, source, branch, refreshMs: 3e6, log, stack });
    [this.flush, this.look] = [() => branch.settle(this.target).then(() => {}), () => branch.refresh()];
    onTestFinished(async () => {
      await this.target.stop();
      await branch.close().catch(() => {});
    });
    this.target.start();
    await vi.waitUntil(() => this.starts > 0, { timeout: 60_000 });
    await this.flush();
    this.starts = 0;
    return this;
  }

  enter() {
    return this.target.gate!.enter(SIGNAL);
  }

  review(actions: Record<string, Action>, stack = 'prod') {
    const writes = Object.entries(actions).map(([address, action]) => ({
      address,
      action,
      type: 'kubernetes.object',
      identity: `ConfigMap/shop/${address}`,
    }));
    return this.target.gate!.review({ stack, writes }, SIGNAL);
  }

  leave(outcome = 'succeeded') {
    this.target.gate!.leave({ outcome });
  }

  /** A run that has nothing to do. */
  async pass() {
    await this.enter();
    this.leave();
  }

  data(name: string) {
    return (parse(this.remote.read(`prod/${name}.yaml`))[0] as PlainMap | undefined)?.data;
  }
}

describe('the applier is started', () => {
  it("by somebody else's commit to the folder, and by no other", async () => {
    const scene = await new Scene().start();
    scene.cluster.set('alice', 'b', { x: 'one' });
    await scene.pass();
    scene.remote.push({ 'elsewhere/a.yaml': 'a: 1\n' });
    await scene.look();
    expect(scene.starts).toBe(0);
    scene.commit({ a: { x: 'two' } });
    await scene.look();
    expect(scene.starts).toBe(1);
  });

  it('by a live edit that is refused, whose note goes once it is undone', async () => {
    const scene = await new Scene().start('Never');
    scene.cluster.remove('a');
    await scene.pass();
    expect(scene.starts).toBe(1);
    expect(scene.target.report().unmirrored).toMatchObject([{ outcome: 'retained' }]);
    await scene.enter();
    expect(await scene.review({ a: 'create' })).toEqual([]);
    scene.cluster.set(STACK, 'a', { x: 'one', v: 'one' });
    scene.leave();
    await scene.pass();
    expect(scene.target.report().unmirrored).toEqual([]);
    expect(scene.remote.log()).toHaveLength(1);
  });
});

describe('a run', () => {
  it("waits for each stream's earlier events, and for their push", async () => {
    const scene = await new Scene({ a: { x: 'one' }, b: { x: 'one' } }).start();
    scene.cluster.hold(true);
    scene.cluster.set('alice', 'a', { x: 'two' });
    scene.cluster.remove('b');
    scene.cluster.set('alice', 'c', { x: 'new' });
    const entered = scene.enter().then(() => [scene.data('a'), scene.data('b'), scene.data('c')]);
    expect(await Promise.race([entered, sleep(300, 'waiting')])).toBe('waiting');
    scene.cluster.hold(false);
    expect(await entered).toEqual([{ x: 'two' }, undefined, { x: 'new' }]);
  });

  it('waits for any number of streams, with no warning from Node in the log', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const settle: Mirroring['settle'] = async (signal) => {
      for (let stream = 0; stream < 50; stream++) signal.addEventListener('abort', () => {});
    };
    const stack = { start: async () => true, appliedCommit: () => undefined };
    await new Applying(stack, { settle } as Mirroring, { note() {}, warn() {} }, SIGNAL).enter(SIGNAL);
    expect(warn).not.toHaveBeenCalled();
  });

  it('fails while an edit cannot be pushed, or the folder is refused', async () => {
    const scene = await new Scene().start();
    scene.remote.hook('pre-receive', 'echo frozen; exit 1');
    scene.cluster.set('alice', 'a', { x: 'two' });
    await expect(scene.enter()).rejects.toThrow(/its mirror cannot write the live edits.*frozen/);
    scene.leave('failed');
    scene.remote.hook('pre-receive', 'exit 0');
    await scene.pass();
    expect(scene.data('a')).toEqual({ x: 'two' });
    scene.remote.push({ 'prod/notes.txt': 'Hello' });
    await expect(scene.enter()).rejects.toThrow('the folder is refused: prod/notes.txt is not a manifest');
  });

  it('leaves alone what is edited after it began, and is followed by another', async () => {
    const scene = await new Scene({ a: { x: 'one' }, b: { x: 'one' } }).start();
    await scene.enter();
    scene.cluster.hold(true);
    scene.cluster.set('alice', 'a', { x: 'two' });
    const spared = scene.review({ a: 'update', b: 'update' });
    await sleep(200);
    scene.cluster.hold(false);
    expect(await spared).toEqual(['a']);
    expect(scene.starts).toBe(1);
  });

  it('makes no commit with its writes and deletions, though Git has moved on', async () => {
    const scene = await new Scene({ a: { x: 'one' }, b: { x: 'one' }, c: { x: 'one' } }).start();
    await scene.enter();
    await scene.review({ a: 'update', b: 'replace', c: 'delete' });
    scene.cluster.set(STACK, 'a', { x: 'older' });
    scene.cluster.remove('b');
    scene.cluster.set(STACK, 'b', { x: 'older' });
    scene.cluster.remove('c');
    scene.leave();
    await scene.pass();
    expect(scene.remote.log()).toHaveLength(1);
    scene.cluster.remove('b');
    await scene.pass();
    expect(scene.remote.names()).toEqual(['prod/a.yaml', 'prod/c.yaml']);
  });

  it('tells the name of its stack, and writes nothing until its objects are followed', async () => {
    const scene = new Scene();
    scene.cluster.remove('a');
    scene.cluster.set('trueup/shop', 'a', { x: 'one', v: 'one' });
    await scene.start();
    expect(scene.target.report().unmirrored).toMatchObject([{ reason: 'it belongs to the stack "shop"' }]);
    scene.cluster.set('alice', 'a', { x: 'two', v: 'one' });
    await scene.enter();
    expect(await scene.review({ a: 'update' }, 'shop')).toEqual(['a']);
    scene.leave();
    await scene.pass();
    expect(scene.data('a')).toEqual({ x: 'two', v: 'one' });
  });
});

describe('a live edit and a commit to one object', () => {
  it.each([true, false])('are both kept, whether the mirror has seen the commit (%s) or replays', async (hasSeen) => {
    const scene = await new Scene().start();
    scene.commit({ a: { x: 'committed', v: 'one', z: 'added' } });
    if (hasSeen) await scene.look();
    scene.cluster.set('alice', 'a', { x: 'one', v: 'first' });
    scene.cluster.set('alice', 'a', { x: 'one', v: 'first', w: 'second' });
    await scene.pass();
    expect(scene.data('a')).toEqual({ x: 'committed', v: 'first', z: 'added', w: 'second' });
  });

  it('are both kept if they came while the mirror was stopped', async () => {
    const one = { x: 'one', v: 'one' };
    const scene = new Scene({ both: one, committed: one, removed: one, deleted: one });
    for (const name of ['committed', 'removed']) scene.cluster.set('alice', name, one);
    scene.cluster.set('alice', 'both', { x: 'one', v: 'live' });
    scene.cluster.remove('deleted');
    const two = { x: 'two', v: 'one' };
    scene.commit({ both: two, committed: two, removed: null, added: two });
    await scene.start('Always');
    expect(scene.remote.names()).toEqual(['prod/added.yaml', 'prod/both.yaml', 'prod/committed.yaml']);
    expect([scene.data('both'), scene.data('committed')]).toEqual([{ x: 'two', v: 'live' }, two]);
  });

  it('go to the live edit if the applied commit is no longer on the remote', async () => {
    const scene = new Scene();
    scene.applied = 'a'.repeat(40);
    scene.cluster.set('alice', 'a', { x: 'live' });
    await scene.start();
    expect(scene.data('a')).toEqual({ x: 'live' });
  });
});

describe('a snapshot', () => {
  /** The next list has an edit that no watch saw, and lacks `b`, which only a snapshot that counts reports. */
  async function behind() {
    const scene = await new Scene({ a: { x: 'one' }, b: { x: 'one' } }).start();
    scene.cluster.hold(true);
    scene.cluster.set('alice', 'a', { x: 'unseen' });
    scene.cluster.remove('b');
    return scene;
  }
  const retained = (scene: Scene) => scene.target.report().lastResync?.retained;

  it('counts while Git and the cluster agree', async () => {
    const scene = await behind();
    scene.cluster.expire();
    await expect.poll(() => retained(scene)).toBe(1);
    expect(scene.cluster.lists).toBe(2);
  });

  it('is taken again if a run began and ended while it was collected', async () => {
    const scene = await behind();
    scene.cluster.duringList = async () => {
      await scene.target.gate!.enter(AbortSignal.abort()).catch(() => {});
      scene.leave();
    };
    scene.cluster.expire();
    await expect.poll(() => retained(scene)).toBe(1);
    expect(scene.cluster.lists).toBe(3);
  });

  it('is discarded while Git is ahead, though not the edits that it shows', async () => {
    const scene = await behind();
    scene.succeeds = false;
    scene.commit({ c: { x: 'unapplied' } });
    scene.cluster.expire();
    await expect.poll(() => scene.flush().then(() => scene.data('a'))).toEqual({ x: 'unseen' });
    expect(retained(scene)).toBe(0);
    scene.succeeds = true;
    await scene.pass();
    await expect.poll(() => retained(scene)).toBe(1);
  });
});

describe('a folder with an applier', () => {
  it('is committed as an empty stack while it holds no object', async () => {
    const scene = await new Scene({}).start();
    expect(scene.remote.names()).toEqual(['prod/empty-list.yaml']);
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', scene.remote.url, '.');
    expect(await manifestsFormat.detect(`${clone}/prod`, diskFiles())).toBe(true);
  });

  it('stays when its last object goes', async () => {
    const scene = await new Scene().start();
    scene.cluster.remove('a');
    await scene.pass();
    expect(scene.remote.names()).toEqual(['prod/empty-list.yaml']);
  });

  it('is written whole again before any run if its branch has gone', async () => {
    const scene = await new Scene().start();
    scene.remote.git('update-ref', '-d', 'refs/heads/main');
    scene.cluster.set('alice', 'b', { x: 'one' });
    await scene.pass();
    expect(scene.data('a')).toEqual({ x: 'one', v: 'one' });
    expect(scene.remote.log('%s').at(-1)).toContain('reconcile 2 configmaps');
  });
});
