import { describe, expect, it } from 'vitest';
import { apply, capture, drift, load, plan, type RunEvent, TrueupError } from '../../src/api/index.ts';
import { Project } from '../project.ts';
import { file, task } from '../toy/project.ts';

const SECRET = 'correct-horse-battery';

function stackOf(resources: object, top: object = {}) {
  const text = (declared: object) => `${JSON.stringify({ version: 1, ...top, resources: declared }, null, 2)}\n`;
  const project = new Project({ 'trueup.yaml': text(resources) });
  project.env.TOKEN = SECRET;
  const events: RunEvent[] = [];
  const options = {
    directory: project.folder,
    variables: project.env,
    onEvent: (event: RunEvent) => events.push(event),
  };
  return { project, options, events, declare: (next: object) => project.write('trueup.yaml', text(next)) };
}

const TWO = { a: file('a.txt', 'one'), b: file('b.txt', 'two', { dependsOn: 'a' }) };

describe('the library', () => {
  it("gives the documents that the commands print, and tells of each step's start and end", async () => {
    const { project, options, events } = stackOf(TWO);
    expect(await load(options)).toStrictEqual(await project.json('render'));
    expect(await plan(options)).toStrictEqual(await project.json('plan'));
    expect(project.has('.trueup')).toBe(false);

    const applied = await apply({ ...options, approve: true });
    expect(events).toStrictEqual(
      ['a', 'b'].flatMap((address) => [
        { type: 'started', address, action: 'create' },
        { type: 'ended', address, action: 'create', result: 'done' },
      ]),
    );
    await apply({ ...options, approve: true, destroy: true });
    expect(project.has('a.txt')).toBe(false);
    expect(await project.json('apply', '--yes')).toStrictEqual({ ...applied, runs: [3] });

    project.write('a.txt', 'edited');
    expect(await drift(options)).toStrictEqual(await project.json('drift'));
    const dry = await capture({ ...options, dryRun: true });
    expect(dry).toStrictEqual(await project.json('capture', '--dry-run'));
    expect(await capture({ ...options, approve: true })).toStrictEqual({ ...dry, status: 'written' });
    expect(project.read()).toContain('"content": "edited"');
    expect(await project.plan()).toEqual([]);
  });

  it('passes on params, selectors, the environment and a run from history', async () => {
    const top = { params: { port: 80 }, environments: { prod: {} } };
    const { project, options } = stackOf(
      { a: file('a.txt', 'port ${{ params.port + 1 }}'), b: file('b.txt', 'two') },
      top,
    );
    const prod = { ...options, environment: 'prod', params: { port: 442 }, approve: true } as const;

    expect(await apply({ ...prod, only: ['a'] })).toMatchObject({ environment: 'prod', summary: { create: 1 } });
    expect([project.read('a.txt'), project.has('b.txt')]).toEqual(['port 443', false]);

    await apply(prod);
    project.write('b.txt', 'overwritten');
    const { runs } = await apply(prod);
    expect(await capture({ ...prod, fromHistory: runs[0], allEnvironments: true })).toMatchObject({
      status: 'written',
    });
    expect(project.read()).toContain('overwritten');
  });

  it('changes nothing unless approve says true, and does not ask when there is no work', async () => {
    const { project, options } = stackOf(TWO);
    const shown: unknown[] = [];
    const refuse = (document: unknown) => shown.push(document) as unknown as boolean;

    expect(await apply({ ...options, approve: refuse })).toMatchObject({ status: 'declined', runs: [] });
    expect(shown).toStrictEqual([await plan(options)]);
    expect(project.has('a.txt')).toBe(false);

    expect(await apply({ ...options, approve: false })).toMatchObject({ status: 'declined', runs: [] });
    await apply({ ...options, approve: async () => true });
    expect(await apply({ ...options, approve: refuse })).toMatchObject({ status: 'succeeded' });
    project.write('a.txt', 'edited');
    expect(await capture({ ...options, approve: refuse })).toMatchObject({ status: 'declined' });
    expect(await capture({ ...options, approve: true, dryRun: true })).toMatchObject({ status: 'dry-run' });
    expect(shown).toHaveLength(2);
    expect(project.read()).not.toContain('edited');
  });

  it.each([
    [{ approve: undefined }, 'apply() needs "approve"'],
    [{ approve: 'yes' }, '"approve" must be true, false or a function'],
    [{ onyl: ['a'] }, 'has no key "onyl"'],
    [{ only: [] }, '"only" must be filled in'],
    [{ only: 'a' }, '"only" must be a list'],
    [{ dryRun: true }, 'has no key "dryRun"'],
    [{ signal: new AbortController() }, 'must be an AbortSignal'],
    [{ directory: '/no/such/folder' }, 'is not a folder'],
  ])('refuses the options %j', async (wrong, message) => {
    const { project, options } = stackOf(TWO);

    const call = apply({ ...options, approve: true, ...wrong } as never);

    await expect(call).rejects.toThrow(message);
    await expect(call).rejects.toBeInstanceOf(TrueupError);
    expect(project.has('.trueup')).toBe(false);
  });

  it('throws the problems of a source with their places, and the rules that it breaks', async () => {
    const rules = { never: { condition: 'resource.spec.content != "two"', message: 'not that one' } };
    const { project, options, declare } = stackOf(TWO, { rules });
    const broken = { message: 'the source breaks its rules', findings: [{ rule: 'never', address: 'b' }] };

    await expect(plan(options)).rejects.toMatchObject(broken);
    await expect(apply({ ...options, approve: true })).rejects.toMatchObject(broken);
    expect(project.has('a.txt')).toBe(false);

    declare({ a: { type: 'host.flie' } });
    const { diagnostics } = await project.json<TrueupError>('validate');
    expect(diagnostics).toHaveLength(1);
    await expect(load(options)).rejects.toMatchObject({ name: 'TrueupError', diagnostics });
  });

  it('needs allowDelete for what a false "when" leaves out', async () => {
    const { project, options, declare } = stackOf(TWO);
    await apply({ ...options, approve: true });
    declare({ ...TWO, b: { ...TWO.b, when: false } });

    const blocked = await apply({ ...options, approve: true });
    expect(blocked.status).toBe('failed');
    expect(blocked.changes).toContainEqual(expect.objectContaining({ address: 'b', reason: 'needs-allow-delete' }));
    expect(project.has('b.txt')).toBe(true);

    await apply({ ...options, approve: true, allowDelete: true });
    expect(project.has('b.txt')).toBe(false);
  });

  it('holds the lock against the command and other calls, and lets go of it', async () => {
    const { project, options } = stackOf(TWO);
    const rivals: string[] = [];
    async function approve() {
      rivals.push((await project.run('apply', '--yes')).stderr);
      await apply({ ...options, approve: true }).catch((error: Error) => rivals.push(error.message));
      return true;
    }

    expect(await apply({ ...options, approve })).toMatchObject({ status: 'succeeded' });

    expect(rivals).toEqual([expect.stringContaining('trueup apply by'), expect.stringContaining('trueup apply by')]);
    await project.apply();
  });

  it('masks secrets in results, events and errors', async () => {
    const token = '${{ secrets.token }}';
    const { options, events, declare } = stackOf(
      { a: file('a.txt', token), leak: task({ command: 'cat a.txt >&2; exit 1' }, { dependsOn: 'a' }) },
      { secrets: { token: { env: 'TOKEN' } } },
    );
    const told: unknown[] = [await load(options), await plan(options)];
    told.push(await apply({ ...options, approve: (document) => told.push(document) > 0 }));
    expect(events.at(-1)).toMatchObject({ result: 'failed', detail: expect.stringContaining('(secret)') });
    declare({ a: file('a.txt', token), b: { type: SECRET } });
    const error = await plan(options).catch((thrown: TrueupError) => thrown);

    expect(error).toMatchObject({ message: 'there is no type "(secret)"' });
    expect(JSON.stringify([told, events, error, (error as Error).stack])).not.toContain(SECRET);
  });
});

describe('stopping a call', () => {
  it('rejects with the reason while nothing has been written, though approve never answers', async () => {
    const { project, options } = stackOf(TWO);
    const [stop, reason] = [new AbortController(), new Error('enough')];
    const approve = () => new Promise<boolean>(() => stop.abort(reason));

    await expect(apply({ ...options, approve, signal: stop.signal })).rejects.toBe(reason);
    await expect(plan({ ...options, signal: stop.signal })).rejects.toBe(reason);

    expect(await project.plan()).toEqual(['create a (new)', 'create b (new)']);
  });

  it('records the write that is under way, and starts no other', async () => {
    const { project, options } = stackOf(TWO);
    const stop = new AbortController();

    const applied = await apply({
      ...options,
      approve: true,
      signal: stop.signal,
      onEvent: ({ type }) => type === 'ended' && stop.abort(),
    });

    expect(applied).toMatchObject({ status: 'interrupted', changes: [{ result: 'done' }, { result: 'interrupted' }] });
    expect(await project.plan()).toEqual(['create b (new)']);
  });

  it("is what an error in one of the caller's functions does, and that error comes back", async () => {
    const { project, options } = stackOf(TWO);
    const error = new Error('a slip');
    const slip = () => {
      throw error;
    };

    await expect(apply({ ...options, approve: slip })).rejects.toBe(error);
    expect(project.has('a.txt')).toBe(false);
    await expect(apply({ ...options, approve: true, onEvent: ({ type }) => type === 'ended' && slip() })).rejects.toBe(
      error,
    );

    expect(await project.plan()).toEqual(['create b (new)']);
    // oxlint-disable-next-line typescript/no-misused-promises -- the types let callers do so
    await expect(apply({ ...options, approve: true, onEvent: async () => slip() })).rejects.toBe(error);
  });
});
