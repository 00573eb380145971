import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { bedAccess, bedFile } from './cluster.ts';
import { kubeconfigText } from './loopback.ts';
import { asUser, Mirroring, withAuditedCluster } from './mirroring.ts';
import { relayFor } from './relay.ts';

withAuditedCluster();

const UNKNOWN = 'unknown (attribution unresolved)';

describe('a commit', () => {
  it('names whoever created, changed, scaled or deleted, and nobody whose request had no effect', async () => {
    const project = await Mirroring.started({ repository: { committer: { name: 'Mirror' } } });
    const configMaps = `/api/v1/namespaces/${project.namespace}/configmaps`;
    await project.set('alice', 'a', 'one');
    // A busy server may log its end after the next one's start, and of two requests that overlap neither is named.
    await expect.poll(() => project.remote.log()).toHaveLength(1);
    await project.set('bob', 'a', 'one');
    await asUser('bob', 'PATCH', `${configMaps}/a?dryRun=All`, { data: { value: 'dry' } });
    await project.set('viewer', 'a', 'forbidden');
    await project.set('bob', 'a', 'two');
    await asUser('bob', 'DELETE', `${configMaps}/a?dryRun=All`);
    await project.unset('alice', 'a');
    await project.set('alice', 'b', 'one');
    await asUser('bob', 'DELETE', `${configMaps}?fieldSelector=metadata.name=b`);
    await expect.poll(() => project.remote.log()).toHaveLength(5);
    await project.kubectl('--context=alice', 'create', 'deployment', 'api', '--image=app:1');
    await project.kubectl(
      '--as=system:serviceaccount:ci:bot',
      '--as-group=editors',
      'scale',
      'deployment/api',
      '--replicas=3',
    );

    await expect
      .poll(() => project.remote.log('%an %b').map((line) => line.replace(/ - (\S+) .*\//, ' $1 ').trim()))
      .toEqual([
        'alice [CREATE] a',
        'bob [UPDATE] a',
        'alice [DELETE] a',
        'alice [CREATE] b',
        'bob [DELETE] b',
        'alice [CREATE] api',
        'system:serviceaccount:ci:bot [UPDATE] api',
      ]);
    expect([new Set(project.remote.log('%cn')), project.remote.log('%ae')[0]]).toEqual([
      new Set(['Mirror']),
      'alice@noreply.cluster.local',
    ]);
    expect(project.remote.git('show', '--format=', '--unified=0', 'main').match(/^[-+] .*/gm)).toEqual([
      '-  replicas: 1',
      '+  replicas: 3',
    ]);
  });

  it('has the name and address of OIDC claims, and says so when the audit names nobody', async () => {
    const project = await Mirroring.started({
      target: { rules: [{ resources: ['configmaps', 'endpoints'] }], messages: { live: 'by "{{ Author }}"' } },
    });
    const claims = {
      'impersonate-extra-example.com%2fname': 'Dana D.',
      'impersonate-extra-example.com%2femail': 'dana@example.com',
    };
    await project.set('admin', 'a', 'one', {
      'impersonate-user': 'oidc:{{ Count }}',
      'impersonate-group': 'editors',
      ...claims,
    });
    await expect.poll(() => project.values()).toMatchObject({ a: 'one' });
    // The policy does not log this type.
    await asUser('admin', 'POST', `/api/v1/namespaces/${project.namespace}/endpoints`, { metadata: { name: 'a' } });

    await expect
      .poll(() => project.remote.log('%an <%ae> %s').slice(-2))
      .toEqual([
        'Dana D. <dana@example.com> by "oidc:{{ Count }}"',
        `${UNKNOWN} <attribution-unresolved@trueup.invalid> by ""`,
      ]);
    expect(await (await fetch(`${project.url}/metrics`)).text()).toMatch(
      /unresolved_authors_total\{target="shop"\} [12]$/m,
    );
  });
});

it('takes audit events only over TLS, with the token, and up to a size', async () => {
  const project = await Mirroring.started();
  const url = /audit events are taken at (\S+)CLUSTER/.exec(project.log)?.[1];
  const token = readFileSync(bedFile('audit-token'), 'utf8').trim();
  const post = async (cluster: string, bearer: string, body: string, headers = {}) => {
    const options = {
      method: 'POST',
      ca: readFileSync(bedFile('tls.crt')),
      agent: false,
      headers: { authorization: `Bearer ${bearer}`, ...headers },
    };
    const [response] = await once(request(url + cluster, options).end(body), 'response');
    return response.resume().statusCode;
  };
  const list = '{"kind":"EventList","items":[null,{"stage":1}]}';
  const statuses = [
    post('bed', token, list),
    post('bed', 'wrong', list),
    post('other', token, list),
    post('bed', token, '{'),
    post('bed', token, '', { 'content-length': 2 ** 30 }),
  ];
  expect(await Promise.all(statuses)).toEqual([200, 401, 401, 400, 413]);
  await expect(fetch(`${url?.replace('https', 'http')}bed`)).rejects.toThrow('fetch failed');
});

describe('a commit request', () => {
  const settings = { repository: { window: '10m', pushInterval: 0 } };

  it('does not claim that Git has what could not be written', async () => {
    const project = await Mirroring.started(settings);
    await project.kubectl('create', 'secret', 'generic', 'db', '--from-literal=a=b', '--context=alice');
    expect(await project.run('mirror', 'commit', '-m', 'Add it', '--context=alice')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/refused: v1\/secrets\/.*only encrypted/),
    });
  });

  it("is about its submitter's own window, and a template that fails costs it nothing", async () => {
    const project = await Mirroring.started({
      ...settings,
      target: { messages: { request: '{{ RequestMessage }} ({{ Resources[0].Name }})' } },
    });
    const commit = (...flags: string[]) => project.run('mirror', 'commit', '-m', 'Raise {{ it }}', ...flags);
    await project.set('alice', 'a', 'one');
    expect(await commit('--context=viewer', '--delay=300ms')).toMatchObject({
      status: 1,
      stdout: 'No commit: no change of yours was waiting.\n',
    });
    const { stdout } = await commit('--context=alice', '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      result: 'Committed',
      hash: project.remote.git('rev-parse', 'main'),
      branch: 'main',
    });
    expect((await commit('--context=viewer', '--allow-empty', '--delay=0')).stdout).toContain(
      'It is empty, as no change of yours was waiting',
    );

    expect(project.remote.log()).toEqual(['alice: Raise {{ it }} (a)', 'viewer: Raise {{ it }}']);
    expect(project.log).toContain('the request template failed');
  });

  it('of somebody with a client certificate is vouched for by the audit, and one that nobody vouches for is refused', async () => {
    const project = await Mirroring.started({ repository: settings.repository });
    project.write(
      'carol',
      kubeconfigText(bedAccess().cluster, {
        'client-certificate': bedFile('carol.crt'),
        'client-key': bedFile('carol.key'),
      }),
    );
    project.env.KUBECONFIG = project.path('carol');
    await project.must('mirror', 'commit', '-m', 'Mine', '--allow-empty', '--delay=0');

    const post = async (headers: object, more = {}) => {
      const body = JSON.stringify({ message: 'Forged', commitEmpty: true, delayMs: 0, ...more });
      return (
        await fetch(`${project.url}/commit`, {
          method: 'POST',
          body,
          headers: { 'content-type': 'application/json', ...headers },
        })
      ).status;
    };
    const forged = [
      post({}),
      post({ authorization: 'Bearer wrong' }),
      post({}, { nonce: 'one that nobody has used' }),
      post({}, { user: 'alice' }),
      post({ origin: 'https://example.com' }),
    ];
    expect([await Promise.all(forged), project.remote.log()]).toEqual([[401, 401, 401, 400, 415], ['carol: Mine']]);
  });
});

it('lists again when its watch has expired', async () => {
  const project = new Mirroring();
  const relay = await relayFor(project);
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  relay.meddlers.set(/limitranges.*watch/, async (response, ask) => {
    await released;
    relay.meddlers.clear();
    response.end(await ask());
  });
  project.configure({ target: { rules: [{ resources: ['limitranges'] }] } });
  await project.start();
  const create = (name: string) =>
    asUser('admin', 'POST', `/api/v1/namespaces/${project.namespace}/limitranges`, {
      metadata: { name },
      spec: { limits: [] },
    });
  await create('missed');
  await project.set('admin', 'later', 'one');
  const { metadata } = await project.get('configmap', 'later');
  execFileSync('etcdctl', [
    `--endpoints=${readFileSync(bedFile('etcd-url'), 'utf8').trim()}`,
    'compact',
    metadata.resourceVersion,
  ]);
  release();

  await expect
    .poll(() => project.remote.log())
    .toEqual([expect.stringMatching(/^trueup: chore: reconcile 1 limitranges in \S+ \(last resourceVersion: \d+\)$/)]);
  await create('watched');
  await expect.poll(() => project.remote.log().at(-1)).toBe('admin: chore: sync 1 resource');
});

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.FUZZ_RUNS ?? 2) }, (_, index) => SEED + index);

it.each(SEEDS)(
  'ends equal to the cluster, with every author right, whatever happens meanwhile (seed %i)',
  async (seed) => {
    const project = await Mirroring.started({
      target: { prune: 'Always' },
      repository: { window: seed % 2 ? 0 : '60ms', pushInterval: '50ms' },
    });
    const { remote } = project;
    const steps = (salt: number, length: number) =>
      fc.sample(fc.nat(999), { seed: seed * 10 + salt, numRuns: length, unbiased: true });
    const [deletions, theirs] = [new Set<string>(), [] as string[]];
    let isOver = false;

    async function edit(user: string, salt: number) {
      for (const [index, step] of steps(salt, 2000).entries()) {
        if (isOver) return;
        if (step % 7 > 0) await project.set(user, `n${step % 6}`, `${user}-${index}`);
        else if ((await project.unset(user, `n${step % 6}`)).status === 200) deletions.add(`${user} n${step % 6}`);
        await sleep(step % 100);
      }
    }
    async function disturb() {
      for (const [index, step] of steps(3, 12).entries()) {
        await sleep(step % 400);
        if (index % 3 === 0)
          theirs.push(
            await vi.waitFor(() => remote.push({ [`prod/notes-${index}.md`]: `${step}\n` }), { timeout: 60_000 }),
          );
        if (index % 3 === 1) remote.setDown(index % 2 === 1);
        if (index % 4 !== 2) continue;
        await project.stop('SIGKILL');
        await project.start();
      }
      isOver = true;
    }
    await Promise.all([edit('alice', 1), edit('bob', 2), disturb()]);

    const { items } = JSON.parse(
      await project.kubectl('get', 'configmaps', '--output=json', '--field-selector=metadata.name!=kube-root-ca.crt'),
    );
    const live = Object.fromEntries(
      items.map(({ metadata, data }: { metadata: { name: string }; data: { value: string } }) => [
        metadata.name,
        data.value,
      ]),
    );
    await expect.poll(() => project.values()).toEqual(live);
    expect([await project.stop(), project.values()]).toEqual([0, live]);
    expect(remote.log('%H')).toEqual(expect.arrayContaining(theirs));

    const commits = remote.git('log', '--patch', '--no-renames', '--format=%x00%an', 'main').split('\0').slice(1);
    const named = commits.filter((commit) => /^(?:alice|bob)\n/.test(commit));
    const isWrong = (commit: string) => {
      const [author] = commit.split('\n');
      const writers = Array.from(commit.matchAll(/^\+ +value: (\w+)-/gm), ([, user]) => user);
      const removed = Array.from(
        commit.matchAll(/^--- a\/prod\/configmaps\/(\w+).yaml\n\+\+\+ \/dev\/null/gm),
        ([, name]) => `${author} ${name}`,
      );
      return writers.some((user) => user !== author) || removed.some((deletion) => !deletions.has(deletion));
    };
    const written = commits.flatMap((commit) => commit.match(/^\+ +value: .*/gm) ?? []);
    expect([
      named.length > 5,
      named.filter(isWrong),
      commits.filter((commit) => !commit.includes('diff --git')),
      new Set(written).size,
    ]).toEqual([true, [], [], written.length]);
  },
);
