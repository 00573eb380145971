import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { file, job, machine, note, output, task, ToyProject } from '../toy/project.ts';
import { runUntilCrash } from './crashing-store.ts';

const version = (text: string) => ({
  server: machine({ zone: text }),
  where: note('where', { text: output('server', 'id') }),
  reshaped: note('reshaped', { shape: text }),
  conf: file('live/etc/conf', text),
  relocated: file(`live/${text}/relocated`, 'x'),
  [`only-${text}`]: note(`only-${text}`),
  service: machine({}, { triggers: ['conf'] }),
  build: task({ command: 'cp live/etc/conf built', inputs: ['live/etc/conf'], outputs: ['built'] }),
  deploy: task({ command: 'cp built deployed' }, { triggers: ['build'] }),
  announce: job('announce', { triggers: ['reshaped'] }),
});

/** All that a run leaves behind, less the ids that the server makes up. */
function worldOf(project: ToyProject) {
  const { items } = project.cloud.main;
  const server = project.machines.find(({ value }) => value.zone !== undefined);
  const files = readdirSync(project.folder, { recursive: true, withFileTypes: true })
    .map((entry) => [`${entry.parentPath}/${entry.name}`.slice(project.folder.length + 1), entry.isFile()] as const)
    .filter(([name]) => !name.startsWith('.trueup'));
  return {
    items: Array.from(items.values(), ({ value, ready }) =>
      JSON.stringify({ value, ready }).replace(`"${server?.id}"`, 'SERVER'),
    ).toSorted(),
    files: files.map(([name, isFile]) => (isFile ? `${name}: ${project.read(name)}` : `${name}/`)).toSorted(),
    wasRestarted: project.machines.some(({ restarts }) => restarts > 0),
    wasAnnounced: project.cloud.writes.includes('run job announce'),
  };
}

const SCENARIOS = {
  'a first apply': { command: 'apply', prepare: async () => new ToyProject(version('one')) },
  'updates, replacements and deletes': {
    command: 'apply',
    prepare: async () => {
      const project = await ToyProject.applied(version('one'));
      project.declare(version('two'));
      return project;
    },
  },
  'a destroy': { command: 'destroy', prepare: () => ToyProject.applied(version('one')) },
};

describe.each(['at-once', 'before-the-next'] as const)('a crash after each journal record, %s', (when) => {
  it.each(Object.entries(SCENARIOS))('in %s ends as an undisturbed run does', async (_, { command, prepare }) => {
    const undisturbed = await prepare();
    await undisturbed.must(command, '--yes');
    const expected = worldOf(undisturbed);
    await undisturbed.must('destroy', '--yes');
    const { items, files } = worldOf(undisturbed);
    expect(items).toEqual([]);

    let after = 0;
    for (; ; after++) {
      const project = await prepare();
      if (!(await runUntilCrash(project, { after, when }, command, '--yes')).crashed) break;
      await project.must(command, '--yes');
      expect(worldOf(project), `after ${after} records`).toEqual(expected);
      expect(await project.plan(...(command === 'destroy' ? ['--destroy'] : [])), `after ${after} records`).toEqual([]);
      // What was created is still known to be trueup's own.
      await project.must('destroy', '--yes');
      expect(worldOf(project), `after ${after} records`).toMatchObject({ items, files });
    }
    expect(after).toBeGreaterThan(15);
  });
});

describe('a slow create that was cut short', () => {
  async function halfMade() {
    const project = new ToyProject({ m: machine() });
    project.cloud.intercept = (call) => call.startsWith('boot') && Promise.reject(new Error('the connection dropped'));
    await project.run('apply', '--yes');
    project.cloud.intercept = () => {};
    project.cloud.calls.length = 0;
    return project;
  }

  it('goes on from its checkpoint', async () => {
    const project = await halfMade();
    expect(await project.plan()).toEqual(['create m@cloud (unfinished)']);
    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([['boot machine machine-1'], []]);
  });

  it('is replaced if its spec has changed since', async () => {
    const project = await halfMade();
    project.declare({ m: machine({ size: 'large' }) });
    await project.apply();
    expect(project.machines).toMatchObject([{ ready: true, value: { size: 'large' } }]);
  });

  it('is deleted if its declaration has gone since', async () => {
    const project = await halfMade();
    project.declare({});
    await project.apply();
    expect(project.machines).toEqual([]);
  });

  it('is never made again blindly', async () => {
    const project = await halfMade();
    project.cloud.intercept = (call) => call === 'read machine' && Promise.reject(new Error('500'));
    expect(await project.plan()).toEqual(['blocked m@cloud (read-failed)']);
    project.declare({ renamed: machine() }, { moved: [{ from: 'm', to: 'renamed' }] });
    await project.run('apply', '--yes');
    expect(project.cloud.writes).toEqual([]);
  });
});

it("does not take somebody else's object for the one that it was about to create", async () => {
  const project = await ToyProject.applied({ first: file('first', 'x') });
  project.declare({ a: file('a', 'mine'), first: file('first', 'x') });
  await runUntilCrash(project, { after: 2, when: 'at-once' }, 'apply', '--yes');
  expect(project.read('.trueup/default/journal.jsonl')).toMatch(/"intent".*"address":"a".*\n$/);
  expect(project.has('a')).toBe(false);
  project.write('a', 'theirs');
  await project.must('destroy', '--yes');
  expect(project.read('a')).toBe('theirs');
});
