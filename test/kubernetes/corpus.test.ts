/** These manifests name their own namespaces, CRDs and a failing APIService, so they get a cluster to themselves. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { skipFor } from '../needs.ts';
import { MANIFESTS, ManifestProject } from './declaring.ts';

const corpus = process.env.TRUEUP_CORPUS && join(process.env.TRUEUP_CORPUS, 'kubernetes');
const inCorpus = (name: string) => join(corpus ?? '', name);
const isManifest = (name: string) => name.endsWith('.yaml') && !name.endsWith('kustomization.yaml');
const files = corpus ? readdirSync(corpus, { recursive: true, encoding: 'utf8' }).filter(isManifest).toSorted() : [];

/** What the server says through kubectl, and what trueup says. */
const REFUSED: Record<string, readonly [server: string, trueup: string]> = {
  'examples/cockroachdb-statefulset.yaml': [
    'no matches for kind "PodDisruptionBudget" in version "policy/v1beta1"',
    'it serves policy/v1',
  ],
  'home-ops/atuin-helmrelease.yaml': ['no matches for kind "HelmRelease"', 'declare its CRD'],
  'home-ops/networkpolicy.yaml': ['no matches for kind "CiliumNetworkPolicy"', 'declare its CRD'],
};

const CRDS: Record<string, string> = {
  'kube-prometheus/prometheusOperator-prometheusRule.yaml': 'kube-prometheus/prometheusrule-crd.yaml',
  'sample-controller/example-foo.yaml': 'sample-controller/crd-status-subresource.yaml',
};

async function projectOf(file: string) {
  const project = new ManifestProject({ [MANIFESTS]: readFileSync(inCorpus(file)) });
  const monitoring = JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'monitoring' } });
  await project.kubectl('apply', '--validate=false', '-f', '-', { input: monitoring });
  return project;
}

async function expectKnownWithNoState(project: ManifestProject) {
  const { changes } = await project.json('plan');
  expect(changes.filter(({ action }) => action !== 'adopt')).toEqual([]);
  expect(changes).not.toEqual([]);
  expect(await project.run('drift')).toMatchObject({ status: 0 });
}

/** The lines that `after` has beyond those of `before`. Throws unless it has all of those, in order. */
function addedLines(before: string, after: string) {
  const left = before.replace(/\n$/, '').split('\n');
  const added = after
    .replace(/\n$/, '')
    .split('\n')
    .filter((line) => line !== left[0] || left.shift() === undefined);
  expect(left).toEqual([]);
  return added.map((line) => line.trim());
}

async function expectCaptured(project: ManifestProject) {
  const original = project.read(MANIFESTS);
  const objects = (await project.kubectl('label', '--filename=k8s', 'edited=first', '--output=name'))
    .trim()
    .split('\n');
  await project.capture();
  const labelled = project.read(MANIFESTS);
  const added = addedLines(original, labelled).filter((line) => line !== 'labels:');
  expect(added).toEqual(objects.map(() => expect.stringMatching(/^edited: ("?)first\1$/)));

  await project.kubectl('label', '--filename=k8s', 'edited=second', '--overwrite');
  await project.capture();
  expect(project.read(MANIFESTS)).toBe(labelled.replaceAll(/(edited: "?)first/g, '$1second'));
  expect(await project.steps()).toEqual([]);
}

describe.skipIf(!corpus && skipFor('a corpus in TRUEUP_CORPUS', { mayLackInCi: true }))('the corpus', () => {
  beforeAll(async () => {
    // The cluster goes when this input ends, however the test does.
    const bed = spawn(join(ROOT, 'test/beds/with-cluster'), ['sh', '-c', 'printf %s "$KUBE_BED"; cat'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const [folder] = await once(bed.stdout, 'data');
    vi.stubEnv('KUBE_BED', String(folder));
    return async () => {
      vi.unstubAllEnvs();
      bed.stdin.end();
      await once(bed, 'exit');
    };
  });

  it('has the manifests that are named here', () => {
    expect(files).toEqual(expect.arrayContaining([...Object.keys(REFUSED), ...Object.keys(CRDS)]));
  });

  it.each(files.filter((file) => !(file in REFUSED)))('%s is adopted, applied and captured', async (file) => {
    const project = await projectOf(file);
    const crd = CRDS[file];
    if (crd) await project.kubectl('create', '--validate=false', '-f', inCorpus(crd));
    if (crd) await project.kubectl('wait', '--for=condition=Established', '-f', inCorpus(crd));
    try {
      for (const command of ['create', 'apply']) {
        await project.kubectl(command, '--validate=false', '--filename=k8s');
        await expectKnownWithNoState(project);
        await project.kubectl('delete', '--filename=k8s');
      }
      await project.apply('--no-wait');
      expect(await project.steps()).toEqual([]);
      project.remove('.trueup');
      await expectKnownWithNoState(project);
      await project.apply();
      await expectCaptured(project);
    } finally {
      await project.kubectl('delete', '--filename=k8s', '--ignore-not-found');
      if (crd) await project.kubectl('delete', '-f', inCorpus(crd));
    }
  });

  it.each(Object.entries(REFUSED))('%s is refused', async (file, [server, trueup]) => {
    const project = await projectOf(file);
    await expect(project.kubectl('create', '--dry-run=server', '--filename=k8s')).rejects.toThrow(server);
    expect(await project.run('plan')).toMatchObject({ status: 1, output: expect.stringContaining(trueup) });
  });
});
