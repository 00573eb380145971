/** A project of manifests, and small objects to declare in it. */
import { dump } from 'js-yaml';
import { type FieldPath, parsePath, withValueAt } from '../../src/model/field-path.ts';
import type { Plain, PlainMap } from '../../src/model/value.ts';
import { ClusterProject } from './cluster.ts';

export const MANIFESTS = 'k8s/app.yaml';

/** Every command is given `-f k8s`. */
export class ManifestProject extends ClusterProject {
  override run(...args: string[]) {
    return super.run(...args, '-f', 'k8s');
  }

  declare(...objects: PlainMap[]) {
    this.write(MANIFESTS, objects.map((object) => dump(object, { noRefs: true })).join('---\n'));
  }

  /** Declares these alone, and applies them with no wait for pods, which the bed never runs. */
  deploy(...objects: PlainMap[]) {
    this.declare(...objects);
    return this.apply('--no-wait');
  }

  /** As `plan`, less the name of the one target. */
  async steps(...args: string[]) {
    return (await this.plan(...args)).map((line) => line.replace('@cluster', ''));
  }

  /** Applies, and does something else while the question is open. */
  async applyAfter(meanwhile: () => Promise<unknown>, ...args: string[]) {
    const { world } = this;
    this.world = { ...world, ask: () => meanwhile().then(() => 'yes') };
    try {
      return await this.run('apply', '--no-wait', ...args);
    } finally {
      this.world = world;
    }
  }

  patch(kind: string, name: string, patch: object, ...flags: string[]) {
    return this.kubectl('patch', kind, name, '--type=merge', `--patch=${JSON.stringify(patch)}`, ...flags);
  }

  async uid(kind: string, name: string): Promise<string> {
    return (await this.get(kind, name)).metadata.uid;
  }
}

/** Each key is a field path. Undefined removes the field. */
export function edited(object: PlainMap, edits: Record<string, Plain | undefined>): PlainMap {
  return Object.entries(edits).reduce(
    (result, [path, value]) => withValueAt(result, parsePath(path) as FieldPath, value) as PlainMap,
    object,
  );
}

export function manifest(apiVersion: string, kind: string, fullName: string, body: PlainMap = {}): PlainMap {
  const [name = '', namespace] = fullName.split('/').toReversed();
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }) }, ...body };
}

export const namespaceNamed = (name: string) => manifest('v1', 'Namespace', name);

export const configMap = (name: string, data: PlainMap = { colour: 'red' }) =>
  manifest('v1', 'ConfigMap', name, { data });

export const POD = 'spec.template.spec';
export const CONTAINER = `${POD}.containers[name=app]`;

export const podSpec = (container: PlainMap = {}, pod: PlainMap = {}) => ({
  containers: [{ name: 'app', image: 'shop/app:v1', ...container }],
  ...pod,
});

export const workload = (kind: string, name: string, container: PlainMap = {}, pod: PlainMap = {}) =>
  manifest('apps/v1', kind, name, {
    spec: {
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name, tier: 'web' } }, spec: podSpec(container, pod) },
    },
  });

export const deployment = (name: string, container: PlainMap = {}, pod: PlainMap = {}) =>
  workload('Deployment', name, container, pod);

export const job = (name: string, spec: PlainMap = {}) =>
  manifest('batch/v1', 'Job', name, { spec: { template: { spec: podSpec({}, { restartPolicy: 'Never' }) }, ...spec } });

export const service = (name: string, spec: PlainMap = {}) =>
  manifest('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port: 80 }], ...spec } });

export const claim = (name: string, spec: PlainMap = {}) =>
  manifest('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

/** Defines `Widget` in a group that is the project's own. The first version is the stored one. */
export function widgetCrd(
  { namespace }: ClusterProject,
  properties: PlainMap = { size: { type: 'integer' } },
  versions = ['v1'],
) {
  const spec = { type: 'object', properties };
  const status = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return manifest('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${namespace}.example.com`, {
    spec: {
      group: `${namespace}.example.com`,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: 'object', properties: { spec, status } } },
      })),
    },
  });
}

export const widget = ({ namespace }: ClusterProject, name: string, spec: PlainMap = { size: 1 }, version = 'v1') =>
  manifest(`${namespace}.example.com/${version}`, 'Widget', name, { spec });

/** The kind as kubectl takes it, and the name of its CRD. */
export const widgets = ({ namespace }: ClusterProject) => `widgets.${namespace}.example.com`;
