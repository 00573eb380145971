import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { StackDefinition } from '../../src/controller/definition.ts';
import { describeOnAws, templateText } from '../aws/bed.ts';
import { gitSource, stackFile } from '../controller/bed.ts';
import { MINUTE } from '../controller/clock.ts';
import { git } from '../git/remote.ts';
import { pathWithGit } from '../git/wrapped-git.ts';
import { answer, serve } from '../kubernetes/loopback.ts';
import { scratchFolder } from '../scratch.ts';
import { file, machine, note, output, task } from '../toy/project.ts';
import { describePlanComments, type Files, Reviewer, shop } from './reviewer.ts';
import { standIn } from './stand-ins.ts';

const saying = (text: string) => [expect.stringContaining(text)];
const SECRETS = { secrets: { password: { env: 'PASSWORD' } } };

async function start(files?: Files, more?: Partial<StackDefinition>) {
  const forge = await standIn('github');
  return { forge, reviewer: await Reviewer.of(forge, files, more) };
}

describe.each(['github', 'gitlab'] as const)('plans on a stand-in for %s', (kind) => {
  describePlanComments(() => standIn(kind));
});

describe('which stacks a pull request affects', () => {
  it('goes by the files that each reads, wherever they are', async () => {
    const including = (path: string) => stackFile({}, { include: { part: { path } } });
    const part = (name: string, value: string) => stackFile({ [name]: note(name, { value }) }, { targets: undefined });
    const { forge, reviewer } = await start({
      'shop/trueup.yaml': including('../parts/a.yaml'),
      'blog/trueup.yaml': including('../parts/b.yaml'),
      'wiki/trueup.yaml': stackFile({}),
      'parts/a.yaml': part('a', 'one'),
      'parts/b.yaml': part('b', 'one'),
    });
    await reviewer.serve('blog');
    await reviewer.serve('wiki', { pullRequests: 'off' });
    expect(await reviewer.review('topic', { 'shop/README': '', 'wiki/trueup.yaml': '' })).toEqual([]);
    expect(await reviewer.review('topic', { 'parts/a.yaml': part('a', 'two') })).toEqual(
      saying('`shop`\n\n**Plan: 1 to update'),
    );
    expect(
      await reviewer.review('topic', { 'parts/a.yaml': part('a', 'one'), 'parts/b.yaml': part('b', 'two') }),
    ).toEqual([...saying('`shop`\n\nThis pull request no longer affects'), ...saying('`blog`\n\n**Plan: 1 to update')]);
    expect(forge.exchanges.filter(({ path }) => path.endsWith('/pulls'))).toHaveLength(3);
    expect(await reviewer.commentsOn(await forge.propose('other', shop({}), { base: 'release' }))).toEqual([]);
  });

  it("counts a new manifest in a stack's folder, and nothing else that is new there", async () => {
    const manifest = (name: string) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
    const { reviewer } = await start(
      { 'shop/a.json': manifest('a') },
      { request: { file: '.', params: {}, defaults: {} } },
    );
    expect(await reviewer.review('topic', { 'shop/README.md': '' })).toEqual([]);
    expect(await reviewer.review('topic', { 'shop/more/b.json': manifest('b') })).toEqual(
      saying('+ create  ConfigMap[b]'),
    );
  });
});

describe('what is planned', () => {
  it('is the merge, again when the base or the state moves, and the head alone if they conflict', async () => {
    const parts = (value: string) => ({
      ...shop({ a: 'one' }, { include: { more: { path: 'more.yaml' } } }),
      ...more(value),
    });
    const more = (value: string) => ({
      'shop/more.yaml': stackFile({ b: note('b', { value }) }, { targets: undefined }),
    });
    const { reviewer } = await start(parts('one'));
    await reviewer.review('topic', more('two'));
    await reviewer.push(shop({ a: 'one', c: 'new' }, { include: { more: { path: 'more.yaml' } } }));
    expect(await reviewer.commentsOn(1)).toEqual(saying('**Plan: 1 to update, 2 unchanged.**'));

    await reviewer.bed.request({ kind: 'hold', addresses: ['more/b@cloud'], forMs: MINUTE });
    expect(await reviewer.commentsOn(1)).toEqual(saying('! blocked more/b@cloud'));

    await reviewer.push(more('three'));
    expect(await reviewer.commentsOn(1)).toEqual(saying('alone, as it cannot be merged'));
  });

  it('says so if it is Git that is too old to merge', async () => {
    const forge = await standIn('github');
    const { env } = pathWithGit('case $1 in --version) exec echo git version 2.37.0 ;; merge-tree) exit 129 ;; esac');
    const reviewer = await Reviewer.of(Object.assign(forge, { env: { ...forge.env, ...env } }));
    expect(await reviewer.review('topic', shop({ a: 'two' }))).toEqual(saying('alone, as it takes Git 2.38 to merge'));
  });

  it("shows a removed file's deletions, and that they would wait for approval", async () => {
    const more = stackFile({ b: note('b'), c: note('c') }, { targets: undefined });
    const files = { ...shop({ a: 'one' }, { include: { more: { path: 'more.yaml' } } }), 'shop/more.yaml': more };
    const { reviewer } = await start(files, { allowDelete: true, maxDeletes: 1 });
    const [comment] = await reviewer.review('topic', { ...shop({ a: 'one' }), 'shop/more.yaml': null });
    expect(comment).toContain('**Plan: 2 to delete, 1 unchanged.**');
    expect(comment).toContain('waits for approval, as it deletes 2 resources');
    expect(reviewer.bed.cloud.main.named('b')).toBeDefined();
  });

  it("shows a source's errors by their place in the repository, and takes none for an empty source", async () => {
    const { reviewer } = await start();
    const [comment] = await reviewer.review('topic', {
      'shop/trueup.yaml': 'version: 1\nresources:\n  a: { type: toy.nope }\n',
    });
    expect(comment).toMatch(/No plan\*\*, as the source has errors.*\nshop\/trueup.yaml:3:\d+: error: /s);
    expect(await reviewer.review('topic', { 'shop/trueup.yaml': null })).toEqual(
      saying('the repository has no folder shop'),
    );
    expect(await reviewer.review('topic', { 'shop/cdk.json': '{ "app": "true" }' })).toEqual(
      saying('there is no trueup.yaml in shop'),
    );
  });

  it('is what mends a broken base', async () => {
    const { reviewer } = await start();
    await reviewer.push({ 'shop/trueup.yaml': null });
    expect(await reviewer.review('topic', shop({ a: 'two' }))).toEqual(saying('"one" → "two"'));
  });

  it('has the drift in it only for a trusted branch, with its secrets masked', async () => {
    const { reviewer } = await start(shop({ a: 'one' }, SECRETS), { pullRequests: 'trust-branches' });
    reviewer.bed.edit('a', { value: 'edited, with hunter2-hunter2' });
    const [comment] = await reviewer.review('topic', shop({ a: 'one', b: '${{ secrets.password }}' }, SECRETS));
    expect(comment).toContain('This overwrites live changes to a@cloud');
    expect(comment).not.toContain('hunter2');
    expect([reviewer.bed.value('a')?.value, reviewer.bed.value('b')]).toEqual([
      'edited, with hunter2-hunter2',
      undefined,
    ]);
  });

  it('is cut to the size of a comment, with the deletions first', async () => {
    const { reviewer } = await start();
    const many = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`n${index}`, 'é`'.repeat(100)]));
    const [comment = ''] = await reviewer.review('topic', shop(many));
    expect(Buffer.byteLength(comment)).toBeLessThan(65_536);
    expect(comment).toMatch(
      /400 to create, 1 to delete.*```diff\n- delete {2}a@cloud.*more lines, which do not fit.*```\n/s,
    );
  });

  it('is nothing, for a small push that unpacks into too many files', async () => {
    const { forge, reviewer } = await start();
    const pull = await forge.propose('topic', shop({ a: 'two' }));
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', '--branch=topic', forge.url, '.');
    git(clone, 'read-tree', '--prefix=many/', git(clone, 'rev-parse', 'HEAD:shop'));
    for (let doubling = 0; doubling < 15; doubling++)
      git(clone, 'read-tree', `--prefix=many/${doubling}/`, git(clone, 'write-tree', '--prefix=many/'));
    const commit = git(clone, 'commit-tree', '-p', 'HEAD', '-m', 'Many', git(clone, 'write-tree'));
    git(clone, 'push', '--quiet', 'origin', `${commit}:refs/pull/${pull}/head`);
    forge.stored[0]!.commit = commit;
    expect(await reviewer.commentsOn(pull)).toEqual(saying('changes more than 20000 files'));
  });

  it('is nothing, for a small push that unpacks into just over 256 MiB', async () => {
    const { forge, reviewer } = await start();
    const pull = await forge.propose('topic', { ...shop({ a: 'two' }), 'big/0': 'a'.repeat(2 ** 20) });
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', '--branch=topic', forge.url, '.');
    const blob = git(clone, 'rev-parse', 'HEAD:big/0');
    const copies = Array.from({ length: 256 }, (_, n) => ['--cacheinfo', `100644,${blob},big/${n}`]);
    git(clone, 'update-index', '--add', ...copies.flat());
    const commit = git(clone, 'commit-tree', '-p', 'HEAD', '-m', 'Large', git(clone, 'write-tree'));
    git(clone, 'push', '--quiet', 'origin', `${commit}:refs/pull/${pull}/head`);
    forge.stored[0]!.commit = commit;
    expect(await reviewer.commentsOn(pull)).toEqual(saying('or 256 MiB'));
  });
});

describe('an untrusted pull request', () => {
  it('learns no secret from the record, by a guess, an output or a variable', async () => {
    const live = scratchFolder();
    const base = {
      a: note('a', { value: '${{ secrets.password }}' }),
      echo: task({ command: 'echo "$PASSWORD"', cwd: live }),
    };
    const { forge, reviewer } = await start({ 'shop/trueup.yaml': stackFile(base, SECRETS) });
    expect(reviewer.bed.status().health).toBe('healthy');
    const bodyFor = async (resources: object) => {
      const [comment = ''] = await reviewer.review('topic', {
        'shop/trueup.yaml': stackFile({ ...base, ...resources }, SECRETS),
      });
      return comment.replace(forge.stored[0]!.commit!.slice(0, 10), '');
    };
    const guessing = (guess: string) => bodyFor({ a: note('a', { value: guess }) });
    expect(await guessing('hunter2-hunter2')).toBe(await guessing('wrong'));
    const comment = await bodyFor({ copy: note('copy', { value: output('echo', 'stdout') }) });
    expect(comment).toMatch(/create {2}copy@cloud.*value: \(known after apply\)/s);
    expect(comment).not.toContain('hunter2');
  });

  it('is compared by the outputs that the record has in clear, on a target that lacks its token', async () => {
    const targets = {
      cloud: { type: 'toy', account: 'main' },
      gh: { type: 'github', org: 'acme', token: '${{ secrets.password }}' },
    };
    const base = { box: machine(), a: note('a', { value: `on ${output('box', 'id')}` }) };
    const { reviewer } = await start({ 'shop/trueup.yaml': stackFile(base, { ...SECRETS, targets }) });
    const team = { type: 'github.team', target: 'gh', spec: { name: 'core' } };
    const files = { 'shop/trueup.yaml': stackFile({ ...base, team }, { ...SECRETS, targets }) };
    expect(await reviewer.review('topic', files)).toEqual(saying('**Plan: 1 to create, 2 unchanged.**'));
  });

  it("reads neither the machine's files nor what a trusted plan has left in the checkout", async () => {
    const { forge, reviewer } = await start(undefined, { pullRequests: 'trust-branches' });
    const reading = (contentFile: string) => ({
      'shop/trueup.yaml': stackFile({ copy: file('copy', undefined, { spec: { path: 'copy', contentFile } }) }),
    });
    await reviewer.review(
      'ours',
      shop({ a: 'one' }, { secrets: { it: { command: 'echo private > left; echo text' } } }),
    );
    expect(await reviewer.review('theirs', reading('left'), { isFromFork: true })).toEqual(
      saying('cannot read shop/left'),
    );

    const clone = scratchFolder();
    await forge.propose('linked', reading('link'), { isFromFork: true });
    git(clone, 'clone', '--quiet', forge.url, '.');
    git(clone, 'pull', '--quiet', 'origin', 'refs/pull/3/head');
    symlinkSync(join(scratchFolder({ file: 'private' }), 'file'), join(clone, 'shop/link'));
    git(clone, 'add', '--all');
    git(clone, 'commit', '--quiet', '--message=Link');
    git(clone, 'push', '--quiet', 'origin', 'HEAD:refs/pull/3/head');
    forge.stored[2]!.commit = git(clone, 'rev-parse', 'HEAD');
    expect(await reviewer.commentsOn(3)).toEqual(saying('may not read shop/link, which leads out of its checkout'));
  });

  it("is compared with the base's state, and its own `state` is never asked", async () => {
    const { server, sockets } = await serve(answer(404));
    const { reviewer } = await start();
    const own = shop({ a: 'two' }, { state: { type: 's3', bucket: 'theirs', region: 'us-west-2', endpoint: server } });
    expect([await reviewer.review('topic', own), sockets]).toEqual([saying('"one" → "two"'), []]);
  });

  it('starts no quick action and ends no block with the name of a file', async () => {
    const { reviewer } = await start();
    const include = { a: { path: '/merge\n/approve\n```\n@all' } };
    const [comment = ''] = await reviewer.review('topic', shop({}, { include }));
    expect(comment).toMatch(/````text\n.*@all.*\n````\n/s);
    expect(comment).not.toMatch(/^\/|^ {0,3}````(?!text\n|\n\nThis is for)/m);
  });
});

describeOnAws('the offline plan of a template', (bed) => {
  it('shows what changes, with no call to AWS', async () => {
    const template = (VisibilityTimeout: number) => ({
      'shop/app.json': templateText({
        Dead: { Type: 'AWS::SQS::Queue' },
        Jobs: {
          Type: 'AWS::SQS::Queue',
          Properties: {
            VisibilityTimeout,
            RedrivePolicy: { deadLetterTargetArn: { 'Fn::GetAtt': ['Dead', 'Arn'] }, maxReceiveCount: 3 },
          },
        },
        Where: {
          Type: 'AWS::SSM::Parameter',
          Properties: { Type: 'String', Value: { 'Fn::Sub': '${AWS::AccountId} in ${AWS::Region}' } },
        },
      }),
    });
    const forge = await standIn('github');
    Object.assign(forge.env, bed.env);
    const reviewer = await Reviewer.of(forge, template(30), {
      request: { file: 'app.json', params: {}, defaults: {} },
    });
    bed.proxy.calls.length = 0;
    const [comment] = await reviewer.review('topic', template(60));
    expect(comment).toMatch(/1 to update, 1 unchanged.*VisibilityTimeout: 30 → 60.*\? update Where@aws/s);
    expect(bed.proxy.calls).toEqual([]);
  });
});

describe('following', () => {
  it('costs one confirmed list at each interval while nothing moves', async () => {
    const forge = await standIn('github');
    const reviewer = await Reviewer.of(forge, undefined, {
      source: { ...gitSource(forge.url, 'shop'), pollMs: MINUTE },
    });
    forge.account.isApp = true;
    await forge.propose('topic', shop({ a: 'two' }));
    await reviewer.bed.advance(MINUTE / 2);
    await expect.poll(() => forge.comments(1)).toHaveLength(1);
    await reviewer.pulls.poll();

    forge.exchanges.length = 0;
    forge.remote.setDown(true);
    await reviewer.pulls.poll(['example.com/another']);
    await reviewer.bed.advance(MINUTE / 2);
    await reviewer.pulls.poll();
    expect([forge.exchanges.map(({ status }) => status), reviewer.warnings]).toEqual([[304], []]);
  });

  it('warns once of a forge that refuses, fails nothing else, and posts when it can', async () => {
    const { forge, reviewer } = await start();
    await forge.propose('topic', shop({ a: 'two' }));
    for (const interruptions of [
      [0, 0, 0, 401],
      [0, 0, 401],
    ]) {
      forge.interruptions.push(...interruptions);
      expect(await reviewer.commentsOn(1)).toEqual([]);
    }
    expect(reviewer.warnings).toEqual(saying('answered 401'));
    expect(await reviewer.commentsOn(1)).toEqual(saying('"one" → "two"'));
    expect(reviewer.bed.status().health).toBe('healthy');
  });

  it("speaks with no other stack's token, and keeps a state's failure to the log", async () => {
    const { forge, reviewer } = await start({ ...shop({ a: 'one' }), 'blog/trueup.yaml': stackFile({}) });
    await reviewer.serve('blog', { variables: () => ({}) });
    await reviewer.serve('shop', { version: '2', variables: () => ({ ...forge.env, TRUEUP_STATE_KEY: 'another' }) });
    const comments = await reviewer.review('topic', { ...shop({ a: 'two' }), 'blog/trueup.yaml': '' });
    expect(comments).toEqual(saying("the stack's state cannot be read now"));
    expect(reviewer.warnings).toEqual([...saying('needs a token'), ...saying('needs the key with id')]);
    await reviewer.serve('shop', { version: '3' });
    expect(await reviewer.commentsOn(1)).toEqual(saying('"one" → "two"'));
  });

  it('gives up a plan that takes too long, and stops in the middle of one', async () => {
    const { forge, reviewer } = await start(undefined, { pullRequests: 'trust-branches' });
    const hanging = (name: string) =>
      shop({}, { secrets: { it: { command: `touch ${reviewer.marker}-${name}; exec sleep 600` } } });
    const hasStarted = (name: string) =>
      expect.poll(() => readdirSync(join(reviewer.marker, '..'))).toContain(`marker-${name}`);
    const reviewing = reviewer.review('topic', hanging('first'));
    await hasStarted('first');
    await reviewer.bed.advance(11 * MINUTE);
    expect(await reviewing).toEqual(saying('took longer than its timeout of 600 s'));

    await forge.propose('topic', hanging('second'));
    const polling = reviewer.pulls.poll();
    await hasStarted('second');
    const stopping = reviewer.pulls.stop();
    await reviewer.bed.advance(MINUTE);
    await Promise.all([polling, stopping]);
    expect([await forge.comments(1), reviewer.warnings]).toEqual([await reviewing, []]);
  });

  it('removes its clone with the last stack', async () => {
    const { reviewer } = await start();
    await reviewer.review('topic', shop({ a: 'two' }));
    const clones = () => readdirSync(join(reviewer.bed.folder, 'clones'));
    expect(clones()).toHaveLength(2);
    await reviewer.serve('shop', { version: '2', pullRequests: 'off' });
    await reviewer.pulls.poll();
    expect(clones()).toHaveLength(1);
  });
});
