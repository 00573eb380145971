/** Jobs on Control Plane's manifests. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { bundle } from '../scripts/build.js';
import { ROOT, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { check, mediansOf, timedAside } from './measure.js';
import { PLAN } from './trueup.js';

const GVCS = 10;

function workload(index) {
  const env = ['eu', 'info', `shard-${index}`].map((value, at) => ({ name: `SETTING_${at}`, value }));
  const readinessProbe = { httpGet: { path: '/ready', port: 8080 } };
  const image = `//image/app:1.${index}`;
  // One in ten has something for lint to find.
  const external = { outboundAllowCIDR: [index % 10 === 0 ? '0.0.0.0/0' : '10.0.0.0/8'] };
  return {
    kind: 'workload',
    name: `app-${Math.floor(index / GVCS)}`,
    gvc: `gvc-${index % GVCS}`,
    spec: {
      type: 'standard',
      identityLink: '//identity/app',
      containers: [
        { name: 'main', image, cpu: '100m', memory: '256Mi', env, ports: [{ number: 8080 }], readinessProbe },
      ],
      defaultOptions: { autoscaling: { metric: 'cpu', minScale: 2 }, capacityAI: false },
      firewallConfig: { external },
    },
  };
}

function folderOf(count) {
  const spec = { staticPlacement: { locationLinks: ['//location/aws-eu-central-1'] } };
  const documents = [
    ...Array.from({ length: GVCS }, (_, index) => [
      { kind: 'gvc', name: `gvc-${index}`, spec },
      { kind: 'identity', name: 'app', gvc: `gvc-${index}` },
    ]).flat(),
    ...Array.from({ length: count }, (_, index) => workload(index)),
  ];
  const folder = temporaryFolder('bench');
  mkdirSync(join(folder, 'cpln'));
  for (const [index, document] of documents.entries())
    writeFileSync(join(folder, 'cpln', `${index}.yaml`), dump(document));
  return folder;
}

const BARE = `const fs = require('node:fs'), { load } = require('js-yaml'), [, folder] = process.argv, { env } = process;
const documents = fs.readdirSync(folder).map((name) => load(fs.readFileSync(folder + '/' + name, 'utf8')));
async function count(path) {
  const { items, links } = await (await fetch(env.CPLN_ENDPOINT + path, { headers: { authorization: env.CPLN_TOKEN } })).json();
  return items.length + (links[0] ? await count(links[0].href) : 0);
}
Promise.all([...new Set(documents.map(({ kind }) => kind))].map((kind) => count('/org/acme/' + kind))).then((counts) => {
  process.exitCode = Number(counts.reduce((a, b) => a + b) !== documents.length);
});`;

/** An org that has so many workloads applied, and the jobs on it. */
async function orgOf(count) {
  const { CplnStandIn } = await import(await bundle('test/cpln/stand-in/server.ts', temporaryFolder('stand-in')));
  const cpln = Object.assign(await CplnStandIn.start(), { pageSize: 500 });
  const cwd = folderOf(count);
  const env = { ...process.env, CPLN_ENDPOINT: cpln.url, CPLN_ORG: 'acme', CPLN_TOKEN: cpln.token };
  async function run(command, options) {
    let sample;
    const calls = await cpln.callsOf(async () => (sample = await timedAside(command, { cwd, env, ...options })));
    return { ...sample, calls: calls.length, isOnce: new Set(calls).size === calls.length };
  }
  await run([process.execPath, TRUEUP, 'apply', '--yes', '--no-wait', '-f', 'cpln']);
  const [container] = cpln.store.get('workload gvc-9/app-99').spec.containers;
  container.cpu = '200m';
  await run([...PLAN, '-f', 'cpln'], { expectedStatus: 2 });
  container.cpu = '100m';
  return {
    close: () => cpln.close(),
    bare: () => run([process.execPath, '-e', BARE, join(cwd, 'cpln')], { cwd: ROOT }),
    async plan() {
      const sample = await run([...PLAN, '-f', 'cpln']);
      check(sample.isOnce, 'the plan asked for a page twice');
      return sample;
    },
    async lint() {
      const sample = await run([process.execPath, TRUEUP, 'lint', '-f', 'cpln']);
      check(sample.output.endsWith(`: ${count / 10} warnings.\n`), `lint printed: ${sample.output.slice(-200)}`);
      return sample;
    },
  };
}

/** Each side is a job's name, and its number of workloads. */
export function measure(...sides) {
  return async (runs) => {
    const orgs = new Map();
    try {
      for (const [, count] of sides) if (!orgs.has(count)) orgs.set(count, await orgOf(count));
      const rounds = [];
      while (rounds.length < runs) {
        const round = [];
        for (const [job, count] of sides) round.push(await orgs.get(count)[job]());
        rounds.push(round);
      }
      return mediansOf(rounds);
    } finally {
      for (const org of orgs.values()) org.close();
    }
  };
}
