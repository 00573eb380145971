import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { decodeShards, shardOf } from '../../src/controller/operator/shards.ts';
import { withBinary } from '../cli/binary.ts';
import { configMaps, type Exchange, Gateway, Operating } from './operating.ts';

const LEASE_SECONDS = 3;
const SEED = Number(process.env.FUZZ_SEED ?? 10);
const REPEATS = Number(process.env.FUZZ_RUNS ?? 1);
const FAULTS = ['kill', 'pause', 'cut one off', 'cut all off'] as const;
const OBJECT_WRITE = /^(?:POST|PUT|PATCH|DELETE) \S+\/configmaps\b(?!.*dryRun)/;

const binary = withBinary();

/** Judges each write that the API server has accepted, by what the same server had accepted before it. */
class Referee {
  readonly fouls: string[] = [];
  readonly counts = { objects: 0, handovers: 0 };
  readonly #namespace: string;
  /** By stack, who last wrote its state, and so has its lock. */
  readonly #lockers = new Map<string, number>();
  /** By stack, who last wrote its status, for as long as that one goes on claiming it. */
  readonly #speakers = new Map<string, number | undefined>();
  /** By process. */
  readonly #claims = new Map<number, Set<number>>();
  readonly #leases = new Map<string, number>();

  constructor(namespace: string) {
    this.#namespace = namespace;
  }

  watch(process: number, { line, body }: Exchange) {
    if (line.startsWith('GET')) return undefined;
    const stack = /\bs\d+(?=-|\/status)/.exec(line + body)?.[0] ?? '';
    const claims = /"trueup.dev\/shards":"(.*?)"/.exec(body)?.[1];
    if (claims !== undefined) {
      this.#leases.set(JSON.parse(body).spec.holderIdentity, process);
      this.#claim(process, decodeShards(claims));
      return undefined;
    }
    return (status: number) => {
      if (status >= 300) return;
      const evicted = this.#leases.get(/^DELETE \S+\/leases\/(.*)/.exec(line)?.[1] ?? '');
      if (evicted !== undefined) this.#claim(evicted, new Set());
      else if (/trueup-state-[\w-]+[?"]/.test(line + body)) this.#lockers.set(stack, process);
      else if (line.includes('/status')) this.#spoke(process, stack);
      else if (OBJECT_WRITE.test(line)) {
        this.counts.objects++;
        if (this.#lockers.get(stack) !== process) this.fouls.push(`${process} lacked the lock of ${stack}: ${line}`);
      }
    };
  }

  #spoke(process: number, stack: string) {
    const last = this.#speakers.get(stack);
    if (last !== undefined && last !== process) this.fouls.push(`${last} and ${process} both had ${stack}`);
    if (last === undefined && this.#speakers.has(stack)) this.counts.handovers++;
    this.#speakers.set(stack, this.#claims.get(process)?.has(this.#shardOf(stack)) ? process : undefined);
  }

  #claim(process: number, claims: Set<number>) {
    this.#claims.set(process, claims);
    for (const [stack, speaker] of this.#speakers)
      if (speaker === process && !claims.has(this.#shardOf(stack))) this.#speakers.set(stack, undefined);
  }

  #shardOf(stack: string) {
    return shardOf(`Stack ${this.#namespace}/${stack}`);
  }
}

interface Replica {
  readonly child: ChildProcess;
  readonly gateway: Gateway;
}

describe('three replicas', () => {
  it('converge through kills, pauses and outages, with one writer for each stack and no orphan', {
    timeout: 600_000 * REPEATS,
  }, async () => {
    const dice = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: 500 * REPEATS });
    const roll = (sides: number) => (dice.pop() ?? 0) % sides;
    const bed = await Operating.open();
    const { tenant } = bed;
    const referee = new Referee(tenant.name);
    let [log, started, made] = ['', 0, 0];
    /** Sprung by a write to an object, once the server has taken it and before its sender knows. */
    let trap: { left: number; spring(replica: Replica): void } | undefined;
    const replicas = new Set<Replica>();

    async function start() {
      const [gateway, number] = [await Gateway.start(), ++started];
      const { args, cwd, env } = bed.commandLine({ gateway, flags: ['--lease', `${LEASE_SECONDS}s`] });
      const child = spawn('trueup', args, {
        cwd,
        env: { ...env, PATH: binary.PATH },
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      const [replica, exited] = [{ child, gateway }, once(child, 'exit')];
      child.stderr.on('data', (text) => (log += String(text).replace(/^(?=.)/gm, `${number} `)));
      onTestFinished(async () => {
        child.kill('SIGKILL');
        await exited;
      });
      gateway.onRequest = (exchange) => {
        const judge = referee.watch(number, exchange);
        return (status) => {
          judge?.(status);
          if (trap && OBJECT_WRITE.test(exchange.line) && trap.left-- === 0) trap.spring(replica);
        };
      };
      replicas.add(replica);
    }
    onTestFinished(({ task }) => {
      if (task.result?.state === 'fail') console.error(log);
    });

    /** By stack, its ConfigMaps. */
    const wanted = new Map<string, Record<string, string>>();
    /** Each stack gets new values, and one object in the place of another. */
    async function change(round: number, newStacks: number) {
      const added = Array.from({ length: newStacks }, () => `s${made++}`);
      for (const stack of [...wanted.keys(), ...added])
        wanted.set(stack, { [`${stack}-steady`]: `${round}`, [`${stack}-round${round}`]: 'x' });
      bed.remote.push(
        Object.fromEntries(Array.from(wanted, ([stack, values]) => [`${stack}/trueup.yaml`, configMaps(values)])),
      );
      for (const stack of added)
        await bed.stack(stack, { retryDelay: '1s', retryLimit: 10, interval: '10s', watch: false });
    }

    async function strike(fault: (typeof FAULTS)[number], victim: Replica) {
      const cut = fault === 'cut all off' ? [...replicas] : fault === 'cut one off' ? [victim] : [];
      for (const { gateway } of cut) gateway.setDown(true);
      if (fault === 'kill') {
        victim.child.kill('SIGKILL');
        replicas.delete(victim);
        return start();
      }
      if (fault === 'pause') victim.child.kill('SIGSTOP');
      await sleep(LEASE_SECONDS * (fault === 'cut all off' ? 1200 : 2200));
      victim.child.kill('SIGCONT');
      for (const { gateway } of cut) gateway.setDown(false);
    }

    await change(0, 6);
    await Promise.all([start(), start(), start()]);
    const declared = () => Object.assign({}, ...wanted.values());
    await expect.poll(() => tenant.values(), { timeout: 120_000 }).toEqual(declared());

    const faults = Array.from({ length: REPEATS }, () => FAULTS).flat();
    for (let round = 1; faults.length > 0; round++) {
      const [fault = 'kill'] = faults.splice(roll(faults.length), 1);
      const struck = new Promise(
        (resolve) => (trap = { left: roll(6), spring: (victim) => resolve(strike(fault, victim)) }),
      );
      const doomed = [...wanted.keys()][roll(wanted.size)] ?? '';
      wanted.delete(doomed);
      await change(round, 1);
      await tenant.delete('stacks', doomed);
      await struck;
    }

    const standing = async () => {
      const stacks = await tenant.list('stacks');
      return {
        values: await tenant.values(),
        stacks: Object.fromEntries(stacks.map(({ metadata, status }) => [metadata.name, status?.health])),
        replicas: new Set(stacks.map(({ status }) => status?.replica)).size,
        kept: await bed.kept(),
        leases: (await bed.own.list('leases')).length,
      };
    };
    await expect.poll(standing, { timeout: 180_000, interval: 250 }).toEqual({
      values: declared(),
      stacks: Object.fromEntries(Array.from(wanted.keys(), (stack) => [stack, 'healthy'])),
      replicas: 3,
      kept: ['memory', 'state'].flatMap((kind) => Array.from(wanted, () => kind)),
      leases: 3,
    });

    // Only what the states record as their own is destroyed.
    for (const stack of wanted.keys()) await tenant.delete('stacks', stack);
    await expect.poll(() => tenant.list('stacks'), { timeout: 120_000 }).toEqual([]);
    expect([await tenant.values(), await bed.own.list('secrets'), referee.fouls]).toEqual([{}, [], []]);
    expect(Math.min(referee.counts.objects, referee.counts.handovers)).toBeGreaterThan(3);
    for (const { child } of replicas) child.kill('SIGTERM');
    await expect.poll(() => Array.from(replicas, ({ child }) => child.exitCode)).toEqual([0, 0, 0]);
  });
});
