import { resolve } from 'node:path';
import type { Context } from '../model/context.ts';
import { fail, messageOf } from '../model/diagnostic.ts';
import { Unreachable } from '../model/platform.ts';
import { type Access, findAccess } from '../platforms/kubernetes/client/access.ts';
import { openApi } from '../platforms/kubernetes/client/connect.ts';
import { FORMAT_VERSION } from '../report/plan-document.ts';
import { cached } from '../support/collections.ts';
import { Facts } from './audit/facts.ts';
import type { Audited } from './audit/receiver.ts';
import { Branches, branchKey, isOverlapping, refreshMsOf } from './branches.ts';
import type { MirrorConfig, TargetConfig } from './config/config.ts';
import type { RepositoryKeys } from './config/schema.ts';
import type { Log, MirrorStatus, TargetReport } from './status.ts';
import { type Controls, Target } from './target.ts';
import { TargetNotes } from './target-notes.ts';
import type { Source } from './watch/watcher.ts';

export interface Cluster extends Source {
  readonly access: Access;
}

/** All the targets of one config, with their clusters and branches. */
export class Mirror {
  readonly clusters: Map<string, Cluster> = new Map();
  readonly #context: Context;
  readonly #log: Log;
  readonly #branches: Branches;
  readonly #controls = new Map<string, Controls>();
  /** By name, the oldest first. A text says why one does not run. */
  #targets = new Map<string, Target | string>();
  #config: MirrorConfig;
  #isFollowing = false;

  private constructor(context: Context, config: MirrorConfig, log: Log) {
    [this.#context, this.#config, this.#log] = [context, config, log];
    this.#branches = new Branches(context, log);
  }

  /** Checks what it can without a cluster or a remote, which may both be down for now. */
  static async open(context: Context, config: MirrorConfig, log: Log): Promise<Mirror> {
    const mirror = new Mirror(context, config, log);
    try {
      for (const name of Object.keys(config.clusters)) await mirror.#connect(name);
      await mirror.#setTargets(config);
      return mirror;
    } catch (error) {
      await mirror.close();
      throw error;
    }
  }

  get targets(): Target[] {
    return [...this.#targets.values()].filter((target) => target instanceof Target);
  }

  get audited(): Map<string, Audited> {
    const { clusters, folder } = this.#config;
    return new Map(
      [...this.clusters].flatMap(([name, { facts }]) =>
        facts ? [[name, { facts, tokenFile: resolve(folder, clusters[name]?.auditTokenFile ?? '') }] as const] : [],
      ),
    );
  }

  follow(): void {
    this.#isFollowing = true;
    for (const target of this.targets) target.start();
  }

  /** Takes one snapshot of each target, and closes. Says whether all was pushed. */
  async snapshot(): Promise<boolean> {
    await Promise.all(this.targets.map((target) => target.snapshot()));
    const isPushed = await this.#branches.close();
    await Promise.all(this.targets.map((target) => target.settled()));
    return isPushed;
  }

  /** Only targets can change while it runs. One call at a time. */
  async reconfigure(config: MirrorConfig): Promise<void> {
    for (const section of ['server', 'audit', 'clusters', 'repositories'] as const) {
      if (JSON.stringify(config[section]) !== JSON.stringify(this.#config[section]))
        fail(`"${section}" has changed`, 'That takes a restart.');
    }
    await this.#setTargets(config);
    this.#config = config;
  }

  status(): MirrorStatus {
    const branches = this.#branches.report();
    const targets = Array.from(this.#targets, ([name, target]): TargetReport => {
      if (target instanceof Target) return target.report();
      return { name, state: 'stalled', reason: target, prune: 'Never', ...new TargetNotes(this.#log).report() };
    });
    const ready =
      branches.every(({ failure }) => !failure) &&
      targets.every(({ state }) => state === 'ready' || state === 'suspended');
    return { formatVersion: FORMAT_VERSION, ready, branches, targets };
  }

  /** Pushes what it has seen, and says whether it could. */
  async close(): Promise<boolean> {
    await Promise.all(this.targets.map((target) => target.stop()));
    await Promise.all(Array.from(this.clusters.values(), ({ api }) => api.close()));
    return this.#branches.close();
  }

  async #connect(name: string): Promise<void> {
    const { clusters, folder } = this.#config;
    const { auditTokenFile, context, kubeconfig } = clusters[name] ?? {};
    const settings = { ...(context && { context }), ...(kubeconfig && { kubeconfig }) };
    try {
      const access = await findAccess({ name, settings, folder, root: folder, stack: 'mirror' }, this.#context);
      this.clusters.set(name, {
        access,
        api: openApi(access, this.#context),
        facts: auditTokenFile ? new Facts() : undefined,
      });
    } catch (error) {
      if (error instanceof Unreachable) fail(messageOf(error));
      throw error;
    }
  }

  async #setTargets(config: MirrorConfig): Promise<void> {
    const ages = [...this.#targets.keys()];
    const ageOf = ({ name }: TargetConfig): number => (ages.includes(name) ? ages.indexOf(name) : ages.length);
    const ranked = config.targets.toSorted((a, b) => ageOf(a) - ageOf(b) || (a.name < b.name ? -1 : 1));
    const next = new Map<string, Target | string>();
    for (const wanted of ranked) next.set(wanted.name, await this.#targetFor(wanted, config, [...next.values()]));

    const running = this.targets;
    const kept = new Set(next.values());
    for (const { name, prune = 'OnEvent', suspend = false } of ranked)
      Object.assign(this.#controlsOf(name), { prune, suspend });
    await Promise.all(running.filter((target) => !kept.has(target)).map((target) => target.stop()));
    this.#targets = next;
    if (this.#isFollowing) for (const target of this.targets.filter((each) => !running.includes(each))) target.start();
  }

  #controlsOf(name: string): Controls {
    return cached(this.#controls, name, () => ({ prune: 'OnEvent', suspend: false }));
  }

  async #targetFor(
    wanted: TargetConfig,
    config: MirrorConfig,
    elders: readonly (Target | string)[],
  ): Promise<Target | string> {
    const { name } = wanted;
    const prefix = config.targets.length > 1 ? `${name}: ` : '';
    const log: Log = {
      note: (text) => this.#log.note(prefix + text),
      warn: (text, hint) => this.#log.warn(prefix + text, hint),
    };
    const rival = elders.find((elder): elder is Target => elder instanceof Target && overlap(elder.config, wanted));
    if (rival) {
      const reason = `its folder overlaps with that of the target ${rival.config.name}`;
      log.warn(reason, 'Give each a folder of its own.');
      return reason;
    }
    const running = this.#targets.get(name);
    if (running instanceof Target && JSON.stringify(running.config) === JSON.stringify(wanted)) return running;
    return Target.open({
      context: this.#context,
      config: wanted,
      controls: this.#controlsOf(name),
      source: this.clusters.get(wanted.cluster) as Cluster,
      branch: await this.#branches.branchOf(wanted, config),
      refreshMs: refreshMsOf(config.repositories[wanted.repository] as RepositoryKeys),
      log,
    });
  }
}

function overlap(a: TargetConfig, b: TargetConfig): boolean {
  return branchKey(a) === branchKey(b) && isOverlapping(a.path, b.path);
}
