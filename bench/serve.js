/** Rows for `trueup serve`. */
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TRUEUP } from '../scripts/project.js';
import { configFiles, edited } from './files.js';
import { APPLY as KUBE_APPLY, newSource } from './kubernetes.js';
import { check, execute, mediansOf, timed, timedAside } from './measure.js';
import { clientOf } from './mirror-bed.js';
import { folderOfStacks, remoteOf, startServe, until } from './serve-bed.js';
import { APPLY } from './trueup.js';

const SYNC = [process.execPath, TRUEUP, 'sync', '--yes'];
const FILES = configFiles(5);
const SAMPLE = 20;
const PASSES = 3;

/** The first stack has no watch, so only a routine sync can mend it. With so short an interval, one pass follows another. */
async function serveFiles(count, options) {
  const { folder, names, livePath } = folderOfStacks(count, FILES);
  const stacks = Object.fromEntries(names.map((name, index) => [name, { path: name, watch: index > 0 }]));
  const served = await startServe({ defaults: { repo: remoteOf(folder), interval: '1s' }, stacks }, options);
  const [file] = FILES;
  // A revert is rightly refused if the file moves under it, so an edit comes whole, and only once the last is undone.
  const edit = (index) => {
    const path = livePath(names[index], file);
    if (readFileSync(path, 'utf8') !== file.content) return;
    writeFileSync(`${path}.edit`, edited(file).content, { mode: statSync(path).mode });
    renameSync(`${path}.edit`, path);
  };
  const hasAllFiles = () =>
    names.every((name) => FILES.every((each) => readFileSync(livePath(name, each), 'utf8') === each.content));
  return { ...served, edit, hasAllFiles };
}

export async function manyStacks() {
  const count = 1000;
  const served = await serveFiles(count);
  const [start, since] = [await served.after(0), new Date().toISOString()];
  served.edit(0);
  const end = await served.after(PASSES * count);
  const isSynced = ({ health, lastSyncAt }) => health === 'healthy' && lastSyncAt > since;
  check((await served.statuses()).every(isSynced), 'the passes left a stack out');
  check(served.hasAllFiles(), 'a file does not have its declared bytes');
  const own = { seconds: cpuSecondsOf(count, start, end), megabytes: served.peak() };
  await served.stop();
  return [own, await commandLineOn(count)];
}

const cpuSecondsOf = (runs, start, end) => ((end.cpuSeconds - start.cpuSeconds) / (end.runs - start.runs)) * runs;

async function commandLineOn(count) {
  const { folder, names } = folderOfStacks(SAMPLE, FILES);
  remoteOf(folder);
  const samples = [];
  for (const name of names) {
    const cwd = join(folder, name);
    execute(APPLY, { cwd });
    samples.push(await timedAside(SYNC, { cwd }));
  }
  const seconds = (samples.reduce((sum, { cpuSeconds }) => sum + cpuSeconds, 0) / SAMPLE) * count;
  return { seconds, megabytes: Math.max(...samples.map(({ megabytes }) => megabytes)) };
}

export async function manySyncs() {
  const served = await serveFiles(500, { isProbed: true });
  let edits = 0;
  // Some syncs must write, and a few stacks soon have all the history that is kept.
  const editing = setInterval(() => served.edit(edits++ % 5), 200);
  const sampleAfter = async (runs) => {
    const [start, end] = [await served.after(runs - 1000), await served.after(1000)];
    return { seconds: cpuSecondsOf(1000, start, end), megabytes: await served.retained(), resident: served.resident() };
  };
  const [early, late] = [await sampleAfter(2000), await sampleAfter(10_000)];
  clearInterval(editing);
  await served.after(1000);
  check(served.hasAllFiles(), 'an edit was not reverted');
  await served.stop();
  const sizes = `${Math.round(early.resident)} MB to ${Math.round(late.resident)} MB`;
  console.error(`The resident size went from ${sizes}.`);
  check(late.resident < 1.25 * early.resident, 'the resident size has grown by more than a quarter');
  return [late, early];
}

/** Each object is edited once, as one that keeps changing is damped. */
export async function watchedEdit() {
  const files = configFiles(15);
  const [own, twin, send] = [newSource(files), newSource(files), clientOf('alice')];
  execute(KUBE_APPLY, { cwd: twin.cwd });
  const served = await startServe({ stacks: { app: { repo: remoteOf(own.cwd), file: 'k8s', interval: '1d' } } });
  const pathOf = ({ namespace }, { id }) => `/api/v1/namespaces/${namespace}/configmaps/${id}`;
  const holds = async (source, file) =>
    JSON.parse(await send('GET', pathOf(source, file))).data[file.name] === file.content;
  const edit = async (source, file) => {
    const { name, content } = edited(file);
    const answer = await send('PATCH', pathOf(source, file), { data: { [name]: content } });
    check(JSON.parse(answer).data[name] !== file.content, 'the edit changed nothing');
  };
  const rounds = [];
  for (const file of files) {
    await edit(twin, file);
    const peer = timed(KUBE_APPLY, { cwd: twin.cwd });
    check(await holds(twin, file), 'the apply did not revert the edit');
    const start = performance.now();
    await edit(own, file);
    await until(() => holds(own, file), 5);
    rounds.push([{ seconds: (performance.now() - start) / 1000, megabytes: served.peak() }, peer]);
    await until(async () => (await served.statuses())[0].activity === 'idle', 20);
  }
  await served.stop();
  return mediansOf(rounds);
}
