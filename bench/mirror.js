/** Each of these measures one row of the mirror, and gives its own sample and its peer's. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TRUEUP, temporaryFolder } from '../scripts/project.js';
import { configFiles } from './files.js';
import { check, compare, execute, timed } from './measure.js';
import { clientOf, namespaceWith, newRemote, startMirror, until } from './mirror-bed.js';

const EDITS = 100;
const percentile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(numbers.length * share) - 1];

/** Gives a function that edits one object, and says how many seconds after the reply its commit was on the remote. */
async function editorOf(count) {
  const files = configFiles(count);
  const { namespace, path } = await namespaceWith(files);
  const [mirror, send] = [await startMirror(namespace), clientOf('alice')];
  async function edit(index) {
    const [{ id }, before] = [files[index], mirror.tip()];
    await send('PATCH', `${path}/${id}`, { data: { edit: `number ${index}` } });
    const start = performance.now();
    await until(() => mirror.tip() !== before);
    const seconds = (performance.now() - start) / 1000;
    check(
      mirror.git('show', `main:live/${namespace}/configmaps/${id}.yaml`).includes(`number ${index}`),
      'the commit lacks the edit',
    );
    return seconds;
  }
  return { mirror, edit };
}

export async function latency() {
  const { mirror, edit } = await editorOf(1000);
  const [cwd, peerRemote] = [temporaryFolder('bench-clone'), newRemote()];
  const identity = '-c user.name=bench -c user.email=bench@example.com';
  execute(['git', 'clone', '--quiet', mirror.url, cwd]);
  execute(['git', 'push', '--quiet', peerRemote.url, 'main'], { cwd });
  const [file] = execute(['git', 'ls-files'], { cwd }).split('\n');
  const [own, peer] = [[], []];
  for (let index = 0; index < EDITS; index++) {
    own.push(await edit(index));
    writeFileSync(join(cwd, file), `edit: ${index}\n`);
    const start = performance.now();
    execute(
      ['sh', '-c', `git ${identity} commit --quiet --all --message edit && git push --quiet "$0" main`, peerRemote.url],
      { cwd },
    );
    peer.push((performance.now() - start) / 1000);
  }
  check(
    mirror.git('rev-list', '--count', '--author=^alice', 'main') === String(EDITS),
    'a commit does not name its author',
  );
  const samples = [{ seconds: percentile(own, 0.95), megabytes: mirror.peak() }, { seconds: percentile(peer, 0.95) }];
  await mirror.stop();
  return samples;
}

export async function largeFolder() {
  const editors = [await editorOf(10_000), await editorOf(1000)];
  const times = [[], []];
  for (let index = 0; index < EDITS; index++)
    for (const [which, { edit }] of editors.entries()) times[which].push(await edit(index));
  const samples = editors.map(({ mirror }, which) => ({
    seconds: percentile(times[which], 0.5),
    megabytes: mirror.peak(),
  }));
  await Promise.all(editors.map(({ mirror }) => mirror.stop()));
  return samples;
}

export async function firstSnapshot(runs) {
  const count = 10_000;
  const { namespace } = await namespaceWith(configFiles(count));
  const own = () => {
    const { url, git } = newRemote();
    const sample = timed([
      process.execPath,
      TRUEUP,
      'mirror',
      '--repo',
      url,
      '--branch',
      'main',
      '--path',
      'live',
      '-n',
      namespace,
      '--once',
    ]);
    check(git('ls-tree', '-r', 'main').split('\n').length === count, 'the remote does not have a file for each object');
    return sample;
  };
  return compare(
    [own, () => timed(['kubectl', 'get', 'configmaps', '--namespace', namespace, '--output', 'yaml'])],
    runs,
  );
}

/** Its own sample ends with the last commit, and has the memory of the second half. Its peer's ends with the last reply, and has that of the first. */
export async function flood() {
  const [rate, seconds, files] = [200, 60, configFiles(1000)];
  const { namespace, path } = await namespaceWith(files);
  const mirror = await startMirror(namespace);
  const users = ['alice', 'bob'].map(clientOf);
  /** @type {Promise<unknown>[]} */
  const replies = [];
  const [memory, start] = [[0, 0], performance.now()];
  const elapsed = () => (performance.now() - start) / 1000;
  for (let index = 0; index < rate * seconds; index++) {
    if (index / rate > elapsed()) await sleep((index / rate - elapsed()) * 1000);
    replies.push(
      users[index % 2]('PATCH', `${path}/${files[index % files.length].id}`, { data: { edit: `number ${index}` } }),
    );
    const half = Math.floor((2 * index) / rate / seconds);
    if (index % rate === 0) memory[half] = Math.max(memory[half], mirror.resident());
  }
  await Promise.all(replies);
  const edited = elapsed();
  await until(() => Number(mirror.git('rev-list', '--count', 'main')) > replies.length, 100);
  const samples = [
    { seconds: elapsed(), megabytes: memory[1] },
    { seconds: edited, megabytes: memory[0] },
  ];
  await mirror.stop();
  for (const user of ['alice', 'bob'])
    check(
      Number(mirror.git('rev-list', '--count', `--author=^${user}`, 'main')) === replies.length / 2,
      `${user} does not have a commit for each edit`,
    );
  const last = mirror
    .git('grep', '--no-color', '-h', 'edit: ', 'main')
    .split('\n')
    .map((line) => Number(line.split('number ')[1]));
  check(
    last.length === files.length && last.every((index) => index >= replies.length - files.length),
    'a file lacks its last edit',
  );
  return samples;
}
