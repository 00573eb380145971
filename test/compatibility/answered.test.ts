/** The promises that show only in a run: each command's document and exit status, and each route's answer. */
import { it } from 'vitest';
import { createLog } from '../../src/controller/server/log.ts';
import { ROUTES } from '../../src/controller/server/routes.ts';
import { serveController } from '../../src/controller/server/server.ts';
import { file, stackOf, task } from '../cli/stacks.ts';
import { Bed } from '../controller/bed.ts';
import { ACT, open, READ, send, until } from '../controller/server-bed.ts';
import { BareRemote } from '../git/remote.ts';
import { Project } from '../project.ts';
import { Clone } from '../review/clone.ts';
import { PRIVATE } from '../rules/stacks.ts';
import { note } from '../toy/project.ts';
import { Answers, expectKept } from './promise.ts';

it('keeps the JSON and the exit statuses of its commands', async () => {
  const answers = new Answers();
  const project = stackOf(
    [
      'conf: { type: host.file, spec: { path: conf, content: one, mode: "0600" } }',
      file('computed', '${{ 1 + 1 }} workers'),
      file('spare', 'one'),
      task('job', 'test ! -e broken', 'triggers: [conf],'),
    ],
    'outputs: { greeting: hello }',
  );
  const run = async (lines: string[], when?: string) => {
    for (const line of lines) await answers.run(project, line, when);
  };

  await run(['validate', 'doctor', 'render', 'graph', 'plan --offline', 'plan --detailed-exitcode', 'apply --yes']);
  await run(['drift', 'status', 'output', 'output greeting', 'state list', 'state show conf', 'run job --yes']);
  project.write('conf', 'a hotfix');
  project.write('broken', '');
  await run(['plan', 'drift', 'status', 'capture --dry-run', 'apply --yes'], 'after a live edit');
  project.remove('broken');
  await run(['history', 'history 3', 'hold conf --reason incident', 'hold']);
  project.write('conf', 'another');
  await run(['plan', 'status'], 'with a hold');
  await run(['hold conf --release', 'sync --yes --on-drift capture']);
  project.write('conf', 'a third');
  project.write('computed', 'three of them');
  project.write('found', 'text');
  await run(['capture --yes', 'import --path found --yes', 'state move spare other', 'state forget other --yes']);
  await run(['destroy --yes', 'init -f other.yaml']);
  project.env.TRUEUP_NEW_STATE_KEY = 'another key for tests, long enough to need no stretching';
  await run(['state rekey']);

  project.edit('trueup.yaml', 'outputs:', `rules:${PRIVATE}\noutputs:`);
  project.edit('trueup.yaml', '0600', '0644');
  await run(['lint --only conf']);
  project.edit('trueup.yaml', 'host.task', 'host.tusk');
  await run(['validate', 'lint', 'doctor', 'graph --json-errors'], 'of a broken source');

  const keyless = new Project({
    'trueup.yaml': 'version: 1\nsecrets: { token: { env: UNSET } }\noutputs: { it: "${{ secrets.token }}" }\n',
  });
  await answers.run(keyless, 'doctor', 'with a secret missing');
  const clone = await Clone.of(new BareRemote().url);
  clone.hotfix({ a: 'two' });
  await answers.run(clone, 'capture --yes --push');
  expectKept('json', { roots: answers.roots });
});

it('keeps the routes of serve, and their answers', async () => {
  const answers = new Answers();
  const bed = new Bed();
  const { controller, folder, clock } = bed;
  const env = { TRUEUP_SERVE_TOKEN_CI: ACT, TRUEUP_SERVE_READ_TOKEN: READ };
  const log = createLog({ write: () => {}, clock });
  const served = await serveController(controller, { listen: '127.0.0.1:0', folder, env, log, clock });
  const STACK = '/api/v1/stacks/shop';
  const ask = async (line: string, body?: object, token = ACT) => {
    const { status, headers, body: answer } = await send(served.url, line, { token, body });
    await bed.settle();
    answers.note(`${line}: ${status}`, { kind: headers['content-type']?.split(/[/;]/)[1], body: answer });
    return answer;
  };

  try {
    let events = '';
    (await open(served.url, 'GET /api/v1/events', { token: ACT })).on('data', (text) => (events += text));
    const kept = { a: note('a', { text: 'one' }, { onDrift: 'report' }) };
    await bed.serve({ ...kept, b: note('b') }, { maxDeletes: 0 });
    await ask(`GET ${STACK}/plan`);
    await bed.push(kept);
    const { approval } = await ask(`GET ${STACK}/plan`);
    await ask(`GET ${STACK}`);
    await ask(`POST ${STACK}/approve`, { id: approval.id });
    bed.edit('a', { text: 'two' });
    await ask(`POST ${STACK}/sync`, {});
    await ask(`POST ${STACK}/hold`, { addresses: ['a@cloud'], for: '1h', reason: 'an incident' });
    await ask(`GET ${STACK}/resources`);
    await ask(`POST ${STACK}/release`, { addresses: ['a@cloud'] });
    await ask(`POST ${STACK}/capture-preview`, { addresses: ['a@cloud'] });
    await ask(`POST ${STACK}/revert`, { seen: { 'a@cloud': bed.resource('a').seen } });
    await ask(`POST ${STACK}/capture`, { addresses: ['a@cloud'] });
    for (const path of ['history', 'history/3', 'history/99']) await ask(`GET ${STACK}/${path}`);
    for (const path of ['', 'healthz', 'api/v1/session', 'api/v1/diagnostics', 'api/v1/stacks'])
      await ask(`GET /${path}`);
    await ask(`POST ${STACK}/suspend`);
    await ask(`POST ${STACK}/resume`);
    await ask(`POST ${STACK}/hold`, {});
    await ask(`POST ${STACK}/sync`, {}, READ);
    await ask(`GET ${STACK}`, undefined, '');
    answers.noteMetrics('GET /metrics', (await send(served.url, 'GET /metrics', { token: READ })).body);

    const steps = () => Array.from(events.matchAll(/^data: (.*)\n/gm), ([, text]) => JSON.parse(text!));
    await until(() => steps().find(({ type }) => type === 'ended').run);
    answers.note('GET /api/v1/events', { first: steps().find(({ type }) => type === 'ended') });
  } finally {
    await controller.stop();
    await served.close();
  }
  const needs = Object.fromEntries(ROUTES.map(([line, need]) => [line, `"${need}"`]));
  expectKept('routes', { roots: { 'what each needs': needs, ...answers.roots } });
});
