/** `store-user JOB FOLDER`: uses a local store in a process of its own, to be killed or starved of space. */
import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';
import { UserError } from '../../src/model/diagnostic.ts';
import { localStore } from '../../src/state/local-store.ts';

const [job, folder] = process.argv.slice(2);
const store = localStore(folder);
const lease = await store.lock('the store user');
const entries = [...(await store.load()).entries];
const tell = (news: unknown) => writeSync(1, `${JSON.stringify(news)}\n`);

async function appendSome() {
  const more = [0, 1, 2].map((offset) => ({ n: entries.length + offset, padding: 'x'.repeat(300) }));
  await lease.append(more);
  entries.push(...more);
}

async function refusalOf(write: Promise<unknown>) {
  try {
    await write;
    return 'none';
  } catch (error) {
    return error instanceof UserError ? error.diagnostics[0] : String(error);
  }
}

const jobs = {
  /** Starts a child that outlives this process, and ends when descriptor 3 is closed by the test. */
  async parent() {
    spawn('cat', { stdio: [3, 'inherit', 'ignore'] }).on('spawn', () => tell('started'));
  },

  /** Appends and compacts until killed, telling how many entries are acknowledged. */
  async churn() {
    for (let round = 1; round <= 5000; round++) {
      await appendSome();
      tell(entries.length);
      if (round % 3 === 0) await lease.compact(entries);
    }
  },

  /** Outgrows a small disk with a blob, then with appends, then with a snapshot. */
  async fill() {
    const tooLarge = 'x'.repeat(1_000_000);
    await lease.writeBlob('kept', Buffer.from('small'));
    const blob = await refusalOf(lease.writeBlob('kept', Buffer.from(tooLarge)));
    let append: unknown = 'none';
    while (append === 'none' && entries.length < 3000) append = await refusalOf(appendSome());
    await lease.release();
    const compact = await refusalOf((await store.lock('the store user')).compact([{ tooLarge }]));
    tell({ acknowledged: entries.length, refusals: [blob, append, compact] });
  },
};

await jobs[job]();
