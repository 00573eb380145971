import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadKustomization } from '../../src/formats/manifests/kustomize/load.ts';
import { UserError } from '../../src/model/diagnostic.ts';
import { parsePath, withValueAt } from '../../src/model/field-path.ts';
import type { Edit } from '../../src/model/format.ts';
import { equal, type Plain, UNKNOWN } from '../../src/model/value.ts';
import { nameOf } from '../../src/platforms/kubernetes/names.ts';
import { groupBy } from '../../src/support/collections.ts';
import { createContext } from '../../src/support/context.ts';
import { overlayFiles } from '../../src/support/source-files.ts';
import { applySplices } from '../../src/support/splice.ts';
import { scratchFolder } from '../scratch.ts';
import {
  BASE,
  containersPatch,
  DEPLOYMENT,
  DEPLOYMENT_HEAD,
  inlinePatch,
  ON_BASE,
  SERVICE,
} from './kustomize-fixtures.ts';

const KUSTOMIZATION = 'prod/kustomization.yaml';
const POD = 'spec.template.spec';
const APP = `${POD}.containers[name=app]`;
const PROXY = `${POD}.containers[name=proxy]`;

/** The kustomization in `prod`, with a capture that needs no cluster: the first candidate that builds right stands. */
class Overlay {
  readonly root: string;
  /** The files that have been edited. Null if deleted. */
  readonly changed: Record<string, string | null> = {};
  /** How many candidates were tried in vain. */
  misses = 0;

  constructor(kustomization: string, files: Record<string, string> = {}) {
    this.root = scratchFolder({ ...BASE, [KUSTOMIZATION]: kustomization, ...files });
  }

  /** `object` is a kind, or the start of `Kind/name`. With no path, the object is removed. */
  async propose(object: string, field?: string, value?: Plain) {
    const { objects, diagnostics } = await this.#load();
    if (diagnostics.length > 0) throw new UserError(diagnostics);
    const found = objects.find(({ manifest }) =>
      `${nameOf(manifest).kind}/${nameOf(manifest).name}`.startsWith(object),
    );
    if (found === undefined) throw new Error(`there is no ${object}`);
    const path = parsePath(field ?? '');
    const request = path ? ({ kind: 'field', path, value } as const) : ({ kind: 'remove' } as const);
    const wanted = objects.flatMap(({ manifest }) =>
      manifest === found.manifest ? (path ? [withValueAt(manifest, path, value) ?? null] : []) : [manifest],
    );
    return { wanted, ...(await found.site.propose({ ...request, perTarget: false, outputs: () => UNKNOWN })) };
  }

  /** Whether a candidate held. */
  async capture(object: string, field?: string, value?: Plain): Promise<boolean> {
    const { wanted, candidates } = await this.propose(object, field, value);
    for (const edited of candidates.map(contentsAfter)) {
      const built = (await this.#load(edited)).objects.map(({ manifest }) => manifest);
      if (!equal(built, wanted)) {
        this.misses++;
        continue;
      }
      for (const [file, text] of edited) {
        this.changed[relative(this.root, file)] = text;
        if (text === null) rmSync(file);
        else writeFileSync(file, text);
      }
      return true;
    }
    return false;
  }

  #load(edited = new Map<string, string | null>()) {
    const context = createContext({ cwd: this.root, env: process.env });
    return loadKustomization(join(this.root, 'prod'), { ...context, files: overlayFiles(context.files, edited) });
  }
}

function contentsAfter(edits: readonly Edit[]): Map<string, string | null> {
  const texts = [...groupBy(edits, ({ file }) => file)].map(([file, inFile]) => {
    const [first] = inFile;
    const splices = inFile.filter((edit) => 'start' in edit);
    const text =
      'content' in first ? (first.content as string | null) : applySplices(readFileSync(file, 'utf8'), splices);
    return [file, text] as const;
  });
  return new Map(texts);
}

interface Case {
  readonly from: string;
  readonly files?: Record<string, string>;
  readonly edits: readonly (readonly [object: string, field?: string, value?: Plain])[];
  /** The kustomization afterwards, if it changes. */
  readonly to?: string;
  readonly changed?: Record<string, string | null>;
  readonly misses?: number;
}

function cases(table: Record<string, Case>) {
  it.each(Object.entries(table))('%s', async (_, { from, files, edits, to, changed, misses = 0 }) => {
    const overlay = new Overlay(from, files);
    for (const edit of edits) expect(await overlay.capture(...edit), edit[1] ?? edit[0]).toBe(true);
    expect(overlay.changed).toEqual({ ...(to === undefined ? {} : { [KUSTOMIZATION]: to }), ...changed });
    expect(overlay.misses).toBe(misses);
  });
}

const patched = (...patches: string[]): string => `${ON_BASE}patches:\n${patches.map(inlinePatch).join('')}`;
const OWN = 'namePrefix: prod-\nresources:\n  - deployment.yaml\n';
const OWN_FILES = { 'prod/deployment.yaml': DEPLOYMENT };
const WIDGET_HEAD = 'apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\n';
const SETTINGS = 'configMapGenerator:\n  - name: settings\n    literals:\n      - A=1\n';

describe('an own resource file', () => {
  cases({
    'takes changed, added and removed fields': {
      from: OWN,
      files: OWN_FILES,
      edits: [
        ['Deployment', 'spec.replicas', 5],
        ['Deployment', `${APP}.env[name=MODE]`],
        ['Deployment', `${PROXY}.tty`, true],
      ],
      changed: {
        'prod/deployment.yaml': `${DEPLOYMENT.replace('2 #', '5 #').replace(/ +- name: MODE\n.*\n/, '')}          tty: true\n`,
      },
    },
    'refers to another object by its written name': {
      from: OWN + SETTINGS,
      files: OWN_FILES,
      edits: [['Deployment', `${PROXY}.envFrom`, [{ configMapRef: { name: 'prod-settings-89g4tffbfk' } }]]],
      changed: {
        'prod/deployment.yaml': `${DEPLOYMENT}          envFrom:\n            - configMapRef:\n                name: settings\n`,
      },
    },
    'takes the tag where an entry sets only the name': {
      from: `${OWN}images:\n  - name: envoy\n    newName: mirror:5000/envoy\n`,
      files: OWN_FILES,
      edits: [['Deployment', `${PROXY}.image`, 'mirror:5000/envoy:1.31']],
      changed: { 'prod/deployment.yaml': DEPLOYMENT.replace('1.30', '1.31') },
    },
    'loses a field together with the patch that overrides it': {
      from: `${OWN}patches:\n  - path: more.yaml\n`,
      files: { ...OWN_FILES, 'prod/more.yaml': `${DEPLOYMENT_HEAD}spec:\n  replicas: 3\n` },
      edits: [['Deployment', 'spec.replicas']],
      to: OWN,
      changed: { 'prod/deployment.yaml': DEPLOYMENT.replace(/ +replicas.*\n/, ''), 'prod/more.yaml': null },
    },
  });
});

describe('entries of a kustomization', () => {
  cases({
    'images and replicas are edited': {
      from: `${ON_BASE}images:\n  - name: shop/api\n    newTag: v2 # by CI\n  - name: envoy\n    newTag: v1\nreplicas:\n  - { name: api, count: 3 }\n`,
      edits: [
        ['Deployment', `${APP}.image`, 'shop/api:1.10'],
        ['Deployment', `${PROXY}.image`, 'mirror/envoy@sha256:abc'],
        ['Deployment', 'spec.replicas', 0],
      ],
      to: `${ON_BASE}images:\n  - name: shop/api\n    newTag: "1.10" # by CI\n  - name: envoy\n    newName: mirror/envoy\n    digest: sha256:abc\nreplicas:\n  - { name: api, count: 0 }\n`,
    },
    'images and replicas are added for a base': {
      from: ON_BASE,
      edits: [
        ['Deployment', `${APP}.image`, 'shop/api:v2'],
        ['Deployment', 'spec.replicas', 4],
      ],
      to: `${ON_BASE}images:\n  - name: shop/api\n    newTag: v2\nreplicas:\n  - name: api\n    count: 4\n`,
    },
    'an image that two containers share is patched': {
      from: ON_BASE,
      files: { 'base/deployment.yaml': DEPLOYMENT.replace('envoy:1.30', 'shop/api:1.0') },
      edits: [['Deployment', `${APP}.image`, 'shop/api:v2']],
      to: patched(containersPatch('- name: app\n  image: shop/api:v2\n')),
    },
    'labels and annotations of a single object': {
      from: `${OWN}labels:\n  - pairs:\n      tier: web\ncommonAnnotations:\n  owner: ann\n`,
      files: { 'prod/deployment.yaml': SERVICE },
      edits: [
        ['Service', 'metadata.labels.tier', 'edge'],
        ['Service', 'metadata.annotations.owner', 'bob'],
      ],
      to: `${OWN}labels:\n  - pairs:\n      tier: edge\ncommonAnnotations:\n  owner: bob\n`,
    },
  });

  it('a label that others share is not captured', async () => {
    const overlay = new Overlay(`${ON_BASE}labels:\n  - pairs:\n      tier: web\n`);
    expect(await overlay.capture('Service', 'metadata.labels.tier', 'edge')).toBe(false);
  });
});

describe('a base outside the overlay', () => {
  cases({
    'gets one patch for several fields, which keeps the order of lists': {
      from: ON_BASE,
      edits: [
        ['Deployment', `${PROXY}.tty`, true],
        ['Deployment', `${APP}.env[name=SINCE]`, { name: 'SINCE', value: '2024-01-01' }],
        ['Deployment', `${APP}.env[name=MODE]`],
        ['Deployment', `${APP}.args`],
      ],
      to: patched(
        containersPatch(`- name: app
  env:
    - name: LEVEL
    - name: SINCE
      value: "2024-01-01"
    - name: MODE
      $patch: delete
  args: null
- name: proxy
  tty: true
`),
      ),
    },
    "gets its patch in the file's own style": {
      from: 'resources:\r\n- ../base\r\n',
      edits: [['Deployment', `${APP}.args`, ['serve']]],
      to: `resources:\n- ../base\npatches:\n- patch: |-\n${`${DEPLOYMENT_HEAD}spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        args:\n        - serve\n`.replace(/^(?=.)/gm, '    ')}`.replaceAll(
        '\n',
        '\r\n',
      ),
    },
    'gets its patch under a key that is there with no value': {
      from: `${ON_BASE}patches:\n`,
      edits: [['Deployment', 'spec.paused', true]],
      to: patched(`${DEPLOYMENT_HEAD}spec:\n  paused: true\n`),
    },
    'gets a text of several lines with its last line break': {
      from: ON_BASE,
      edits: [['Deployment', 'metadata.annotations.note', 'a\nb\n']],
      to: patched(`${DEPLOYMENT_HEAD}  annotations:\n    note: |\n      a\n      b\n# Keeps the line break above.\n`),
    },
    'keeps a text that kustomize had trimmed when the patch grows': {
      from: patched(`${DEPLOYMENT_HEAD}  annotations:\n    note: |\n      a\n      b\n`),
      edits: [['Deployment', 'spec.paused', true]],
      to: patched(`${DEPLOYMENT_HEAD}  annotations:\n    note: |-\n      a\n      b\nspec:\n  paused: true\n`),
    },
    'has a list reordered by names alone': {
      from: ON_BASE,
      edits: [
        [
          'Deployment',
          `${APP}.env`,
          [
            { name: 'LEVEL', value: 'info' },
            { name: 'MODE', value: 'fast' },
          ],
        ],
      ],
      to: patched(containersPatch('- name: app\n  env:\n    - name: LEVEL\n')),
    },
    'has a list replaced where merging cannot say it': {
      from: ON_BASE,
      edits: [['Service', 'spec.ports[port=80].protocol', 'UDP']],
      to: patched(
        `${SERVICE.split('spec:')[0]}spec:\n  ports:\n    - name: http\n      port: 80\n      protocol: UDP\n    - $patch: replace\n`,
      ),
      misses: 1,
    },
    "has a custom resource's list written whole": {
      from: ON_BASE,
      files: { 'base/service.yaml': `${WIDGET_HEAD}spec:\n  env:\n    - { name: a, size: 1 }\n    - { name: b }\n` },
      edits: [['Widget', 'spec.env[name=a].size', 2]],
      to: patched(`${WIDGET_HEAD}spec:\n  env:\n    - name: a\n      size: 2\n    - name: b\n`),
    },
    'is patched by the name that tells two copies of it apart': {
      from: 'namespace: shop\nresources:\n  - ../a\n  - ../b\n',
      files: {
        'a/kustomization.yaml': 'nameSuffix: -a\nresources: [../base]\n',
        'b/kustomization.yaml': 'nameSuffix: -b\nnamespace: b\nresources: [../base]\n',
      },
      edits: [['Deployment/api-b', 'spec.paused', true]],
      to: `namespace: shop\nresources:\n  - ../a\n  - ../b\npatches:\n${inlinePatch(`${DEPLOYMENT_HEAD.replace('name: api', 'name: api-b')}  namespace: b\nspec:\n  paused: true\n`)}`,
    },
    'has its patch file edited and extended': {
      from: `${ON_BASE}patches:\n  - path: api.yaml\n`,
      files: { 'prod/api.yaml': `${DEPLOYMENT_HEAD}spec:\n  replicas: 3 # busy\n` },
      edits: [
        ['Deployment', 'spec.replicas', 6],
        ['Deployment', 'spec.paused', true],
      ],
      changed: { 'prod/api.yaml': `${DEPLOYMENT_HEAD}spec:\n  replicas: 6 # busy\n  paused: true\n` },
    },
    'loses the patch when all that it added is gone': {
      from: patched(containersPatch('- name: app\n- name: proxy\n  tty: true\n')),
      edits: [['Deployment', `${PROXY}.tty`]],
      to: ON_BASE,
    },
    'gets back an item that the patch deleted': {
      from: patched(containersPatch('- name: app\n  env:\n    - name: LEVEL\n      $patch: delete\n')),
      edits: [['Deployment', `${APP}.env[name=LEVEL]`, { name: 'LEVEL', value: 'debug' }]],
      to: patched(containersPatch('- name: app\n  env:\n    - name: MODE\n    - name: LEVEL\n      value: debug\n')),
    },
    'has its JSON patch edited and extended': {
      from: `${ON_BASE}patches:\n  - target: { kind: Deployment, name: api }\n    patch: |\n      - op: add\n        path: /spec/template/spec/containers/0/env/-\n        value: { name: A, value: a }\n`,
      edits: [
        ['Deployment', `${APP}.env[name=A].value`, 'b'],
        ['Deployment', `${PROXY}.tty`, true],
      ],
      to: `${ON_BASE}patches:\n  - target: { kind: Deployment, name: api }\n    patch: |\n      - op: add\n        path: /spec/template/spec/containers/0/env/-\n        value: { name: A, value: b }\n      - op: add\n        path: /spec/template/spec/containers/1/tty\n        value: true\n`,
    },
  });

  it('is not edited through a link inside the overlay', async () => {
    const overlay = new Overlay('resources:\n  - shared\n');
    symlinkSync('../base', join(overlay.root, 'prod/shared'));
    await overlay.capture('Deployment', 'spec.paused', true);
    expect(Object.keys(overlay.changed)).toEqual([KUSTOMIZATION]);
  });

  it('is patched by a target when it is remote', async () => {
    const repository = scratchFolder(BASE);
    const git = (...args: string[]) => execFileSync('git', ['-C', repository, ...args], { stdio: 'pipe' });
    git('init', '--initial-branch=main');
    git('add', '.');
    git('-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', 'commit', '--message=Start');
    const from = `namePrefix: prod-\nnamespace: shop\nresources:\n  - file://${repository}//base?ref=main\n`;
    const overlay = new Overlay(from);
    await overlay.capture('Deployment', 'spec.paused', true);
    await overlay.capture('Deployment', 'spec.minReadySeconds', 5);
    const patch = inlinePatch(`${DEPLOYMENT_HEAD}spec:\n  paused: true\n  minReadySeconds: 5\n`).replace('-', ' ');
    expect(overlay.changed).toEqual({
      [KUSTOMIZATION]: `${from}patches:\n  - target:\n      kind: Deployment\n      name: api\n${patch}`,
    });
  });
});

describe('generators', () => {
  const UNHASHED = `generatorOptions:\n  disableNameSuffixHash: true\n`;
  const SOURCES = `${UNHASHED}configMapGenerator:\n  - name: settings\n    envs: [app.env]\n    files: [conf=app.conf]\n    literals:\n`;
  cases({
    'literals, env files and files take their own keys': {
      from: `${SOURCES}      - A="one"\n      - B=2\n`,
      files: { 'prod/app.env': '# colours\r\nC=red\r\nD=4\r\n', 'prod/app.conf': 'x\n' },
      edits: [
        ['ConfigMap', 'data.A', 'two words'],
        ['ConfigMap', 'data.B'],
        ['ConfigMap', 'data.C', 'blue'],
        ['ConfigMap', 'data.D'],
        ['ConfigMap', 'data.E', '"quoted"'],
        ['ConfigMap', 'data.conf', 'y\n'],
      ],
      to: `${SOURCES}      - A="two words"\n      - E=""quoted""\n`,
      changed: { 'prod/app.env': '# colours\r\nC=blue\r\n', 'prod/app.conf': 'y\n' },
    },
    "a base's key is overridden in the overlay's own entry": {
      from: `${ON_BASE}${UNHASHED}configMapGenerator:\n  - name: settings\n    behavior: merge\n    literals: [B=2]\n`,
      files: { 'base/kustomization.yaml': UNHASHED + SETTINGS },
      edits: [['ConfigMap', 'data.A', '5']],
      to: `${ON_BASE}${UNHASHED}configMapGenerator:\n  - name: settings\n    behavior: merge\n    literals: [B=2, A=5]\n`,
    },
    'a label goes into the options, hash or not': {
      from: SETTINGS,
      edits: [['ConfigMap', 'metadata.labels.tier', 'web']],
      to: `${SETTINGS}    options:\n      labels:\n        tier: web\n`,
    },
  });

  it('refuses data that the name is a hash of, and names the entry', async () => {
    const { candidates, refusal } = await new Overlay(ON_BASE + SETTINGS).propose('ConfigMap', 'data.A', '2');
    expect(candidates).toEqual([]);
    expect(refusal).toMatchObject({ message: expect.stringMatching(/hash.*entry "settings"/), origin: { line: 7 } });
  });

  it("never offers to write a Secret's value", async () => {
    const overlay = new Overlay(UNHASHED + SETTINGS.replace('configMap', 'secret'));
    expect(await overlay.propose('Secret', 'data.A', 'Mg==')).toMatchObject({
      candidates: [],
      refusal: { message: "a Secret's values are never written to a file" },
    });
  });
});

describe('removing an object', () => {
  const SERVICE_PATCH = `${SERVICE.split('spec:')[0]}spec:\n  type: NodePort\n`;
  const PAUSED = `${DEPLOYMENT_HEAD}spec:\n  paused: true\n`;
  cases({
    'takes its file, its entries and its patches along': {
      from: `${OWN}  - service.yaml\nreplicas:\n  - { name: api, count: 3 }\npatches:\n  - path: both.yaml\n${inlinePatch(PAUSED)}`,
      files: { ...OWN_FILES, 'prod/service.yaml': SERVICE, 'prod/both.yaml': `${PAUSED}---\n${SERVICE_PATCH}` },
      edits: [['Deployment']],
      to: 'namePrefix: prod-\nresources:\n  - service.yaml\npatches:\n  - path: both.yaml\n',
      changed: { 'prod/deployment.yaml': null, 'prod/both.yaml': SERVICE_PATCH },
    },
    'leaves the other documents of its file': {
      from: OWN,
      files: { 'prod/deployment.yaml': `${DEPLOYMENT}---\n${SERVICE}` },
      edits: [['Service']],
      changed: { 'prod/deployment.yaml': DEPLOYMENT },
    },
    'takes out its generator': { from: ON_BASE + SETTINGS, edits: [['ConfigMap']], to: ON_BASE },
    "deletes a base's object by a patch, in place of the one it had": {
      from: patched(PAUSED),
      edits: [['Deployment']],
      to: patched(`${DEPLOYMENT_HEAD}$patch: delete\n`),
    },
  });
});
