/** Rows that deploy a CDK app to moto. The proxy that counts and delays the calls runs in this process. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installAwsBed, startMoto } from '../scripts/aws-bed.js';
import { offlineAws, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { json, startProxy } from '../test/aws/proxy.js';
import { GROUP_SIZE, synthesized } from './aws-app.js';
import { check, mediansOf, once, timedAside } from './measure.js';
import { APPLY, PLAN } from './trueup.js';

export const AWS_BED = { name: 'moto, which micromamba installs', install: installAwsBed };

const COMMANDS = { deploy: APPLY, plan: PLAN, drift: [process.execPath, TRUEUP, 'drift'] };
const BARE = join(import.meta.dirname, 'aws-bare.js');
const apps = { 50: once(() => synthesized(50)), 500: once(() => synthesized(500)) };

const LATENCY_MS = 100;
const READY_AFTER_MS = { table: 5000, function: 3000 };

/** One fresh account after another. Its samples have CPU time as their `seconds`, and the names of the calls. */
class Account {
  async reset(...hooks) {
    await this.moto.reset();
    this.proxy.hooks = hooks;
    this.cwd = temporaryFolder('bench');
  }

  async #run(command, expectedStatus) {
    this.proxy.calls = [];
    const env = {
      ...process.env,
      ...offlineAws(this.proxy.url),
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    };
    const { seconds, cpuSeconds, megabytes } = await timedAside(command, { cwd: this.cwd, env, expectedStatus });
    const names = this.proxy.calls.map(({ name }) => name);
    return { seconds: cpuSeconds, wallSeconds: seconds, megabytes, calls: names.length, names };
  }

  trueup(work, count, expectedStatus) {
    return this.#run([...COMMANDS[work], '-f', apps[count]()], expectedStatus);
  }

  bare(work, count) {
    return this.#run([process.execPath, BARE, work, String(count / GROUP_SIZE)]);
  }

  async deployed(count, ...hooks) {
    await this.reset(...hooks);
    const sample = await this.trueup('deploy', count);
    const creates = sample.names.filter((name) =>
      / (?:Create|PutParameter|POST \S+\/functions$|PUT \/[^/]+\/$)/.test(name),
    );
    check(creates.length === count, `trueup sent ${creates.length} creates for ${count} resources`);
    this.proxy.hooks = [];
    await this.trueup('plan', count);
    return sample;
  }
}

/** `round` gives a sample of trueup and one of its peer. */
function onMoto(round) {
  return async (runs) => {
    const account = new Account();
    account.moto = await startMoto();
    try {
      account.proxy = await startProxy(account.moto.url);
      // The first use of each of moto's services takes it seconds.
      await account.deployed(50);
      const rounds = [];
      while (rounds.length < runs) rounds.push(await round(account));
      return mediansOf(rounds);
    } finally {
      account.proxy?.stop();
      account.moto.stop();
    }
  };
}

/** How many calls read parameters, ten names to a call, depends on which of them are ready together. */
function checkSameCalls(own, bare) {
  const operations = ({ names }) =>
    names
      .filter((name) => !/^ssm (?:Get|Describe)Parameters/.test(name))
      .map((name) => name.replace(/\b(?:bench|bare)[\w-]*/gi, 'NAME'))
      .toSorted()
      .join('\n');
  check(operations(own) === operations(bare), 'the bare script did not send the same calls as trueup');
  return [own, bare];
}

export const firstDeploy = onMoto(async (account) => {
  const own = await account.deployed(50);
  await account.reset();
  return checkSameCalls(own, await account.bare('deploy', 50));
});

/** A command that did not look at the live objects would find nothing to do too. */
const editedQueue = async ({ name }, next) => {
  const reply = await next();
  if (name !== 'sqs GetQueueAttributes') return reply;
  return json({ Attributes: { ...JSON.parse(reply.body).Attributes, DelaySeconds: '7' } });
};

export const reading = (work) =>
  onMoto(async (account) => {
    await account.deployed(50);
    await account.bare('deploy', 50);
    account.proxy.hooks = [editedQueue];
    await account.trueup(work, 50, 2);
    account.proxy.hooks = [];
    return checkSameCalls(await account.trueup(work, 50), await account.bare(work, 50));
  });

export const largeDeploy = onMoto(async (account) => [await account.deployed(500), await account.deployed(50)]);

/** Tables and functions say that they are still being made, for a while after their create. */
function slowCreates() {
  const readyAt = new Map();
  return async ({ name }, next) => {
    const reply = await next();
    if (!/^dynamodb (?:Create|Describe)Table|^lambda /.test(name) || reply.status >= 300) return reply;
    const body = JSON.parse(reply.body);
    const made = body.Table ?? body.TableDescription ?? body.Configuration ?? body;
    const [kind, id] = made.TableName ? ['table', made.TableName] : ['function', made.FunctionName];
    if (!readyAt.has(id)) readyAt.set(id, performance.now() + READY_AFTER_MS[kind]);
    if (performance.now() >= readyAt.get(id)) return reply;
    Object.assign(made, kind === 'table' ? { TableStatus: 'CREATING' } : { State: 'Pending' });
    return json(body, reply.status);
  };
}

async function distant(_, next) {
  await sleep(LATENCY_MS);
  return next();
}

/** The least that any tool needs: the two waits, a call to start and one to see the end of each, and the parameter's call. */
const CRITICAL_PATH = { seconds: (READY_AFTER_MS.table + READY_AFTER_MS.function + 5 * LATENCY_MS) / 1000 };

export const slowDeploy = onMoto(async (account) => {
  const { wallSeconds, megabytes } = await account.deployed(50, distant, slowCreates());
  check(wallSeconds > CRITICAL_PATH.seconds, 'trueup did not wait for the tables and functions');
  return [{ seconds: wallSeconds, megabytes }, CRITICAL_PATH];
});
