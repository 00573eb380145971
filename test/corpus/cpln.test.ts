import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeInBothReadings, gvc } from '../cpln/project.ts';
import { faultIn } from '../cpln/stand-in/schemas.ts';
import { Project } from '../project.ts';
import { findingsOf } from '../rules/stacks.ts';

const CORPUS = process.env.TRUEUP_CORPUS!;
const FOLDER = join(CORPUS, 'controlplane/manifests');
const MALFORMED = 'sqs-autoscale.yaml';
const FILES = readdirSync(FOLDER).filter((name) => name !== MALFORMED);
const textOf = (name: string) => readFileSync(join(FOLDER, name), 'utf8');

it("the stand-in holds objects against the vendor's definitions", () => {
  expect(faultIn({ kind: 'workload', name: 'a', spec: { containres: [] } }, 'prod')).toContain('containres');
});

it('the malformed manifest gets its file and line', async () => {
  const { status, stderr } = await new Project({ [MALFORMED]: textOf(MALFORMED) }).run('validate', '-f', MALFORMED);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^sqs-autoscale\.yaml:9:\d+: error/)]);
});

it.each(FILES)('%s breaks no rule that is an error', async (name) => {
  expect((await new Project({ [name]: textOf(name) }).run('lint', '-f', name)).stdout).toMatch(
    /built-in rules?: (?:no findings|\d+ warnings?)\.\n$/,
  );
});

it('no other file of the corpus does either', async () => {
  const files = readdirSync(CORPUS, { recursive: true, encoding: 'utf8' }).filter(
    (path) => /\.(?:ya?ml|json)$/.test(path) && !/schemas/.test(path),
  );
  const findings = [];
  for (const path of files)
    findings.push(...(await findingsOf(new Project(), '-f', join(CORPUS, path)).catch(() => [])));
  expect(findings.length).toBeGreaterThan(20);
  expect(findings.filter(({ rule, severity }) => rule.includes('/') && severity === 'error')).toEqual([]);
}, 120_000);

describeInBothReadings("the vendor's manifests", ({ start }) => {
  it.each(FILES)('%s applies, plans empty, and takes in live edits', async (name) => {
    const { project, store } = await start();
    const source = textOf(name);
    project.write('app.yaml', source);
    if (!source.includes('kind: gvc')) project.env.CPLN_GVC = store.add('gvc ratelimit', gvc('ratelimit')).name;
    await project.settle();
    const own = store.names.filter((each) => store.get(each).tags['trueup/origin'] === 'created');
    expect(own).toHaveLength(source.match(/^kind:/gm)!.length);

    for (const each of own)
      store.edit(each, (object) =>
        object.kind === 'workload' ? (object.spec.containers[0].cpu = '333m') : (object.tags.hotfix = 'yes'),
      );
    expect((await project.json('drift')).changes).toHaveLength(own.length);
    await project.capture();
    expect(await project.plan()).toEqual([]);
    const untouched = (text: string) => text.split('\n').filter((line) => !/cpu:|^tags:|hotfix/.test(line));
    expect(untouched(project.read('app.yaml'))).toEqual(untouched(source));
  });

  it('update a workload from one file to the next', async () => {
    const { project, store } = await start();
    project.env.CPLN_GVC = store.add('gvc prod', gvc()).name;
    project.write('app.yaml', textOf('quickstart-create.yaml'));
    await project.settle();
    project.write('app.yaml', textOf('quickstart-update.yaml'));
    expect(await project.plan()).toEqual([
      'update workload[server]@org (source-changed)',
      'delete workload[client]@org (undeclared)',
    ]);
    await project.settle();
  });

  it('put the same names into two GVCs from one stack', async () => {
    const { project, store } = await start();
    const sides = ['useast', 'uswest'];
    const targets = Object.fromEntries(sides.map((side) => [side, { type: 'cpln', gvc: `cockroachdb-${side}` }]));
    const include = Object.fromEntries(
      sides.map((side) => [side, { path: join(FOLDER, `cockroachdb-${side}.yaml`), target: side }]),
    );
    await project.stack({}, { targets, include }).settle();
    expect(store.names.filter((name) => name.startsWith('workload'))).toEqual(
      sides.map((side) => `workload cockroachdb-${side}/cockroachdb`),
    );
    await project.must('destroy', '--yes');
    expect(store.names).toEqual([]);
  });
});
