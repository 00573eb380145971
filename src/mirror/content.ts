/** What of a live object belongs in a file. All that is not named here is kept, known to trueup or not. */
import { type FieldPath, valueAt, withValueAt } from '../model/field-path.ts';
import { equal, type Plain, type PlainMap } from '../model/value.ts';
import { kindOf } from '../platforms/kubernetes/manifest.ts';
import { mapAt } from '../support/pick.ts';

const WRITTEN_METADATA = ['name', 'namespace', 'labels', 'annotations'];

const BOOKKEEPING: Readonly<Record<string, RegExp>> = {
  labels: /^(?:kustomize\.toolkit\.fluxcd\.io|kro\.run|applyset\.kubernetes\.io)\//,
  annotations:
    /^(?:kustomize\.toolkit\.fluxcd\.io|(?:applyset|kubectl|deployment|(?:autoscaling|control-plane)\.alpha)\.kubernetes\.io)\/|^argocd\.argoproj\.io\/(?:tracking|installation)-id$|^kcp\.io\/cluster$/,
};

/** By kind, the fields of `spec` that the cluster assigns. Each test passes a value that nobody chose. */
const ASSIGNED = new Map<string | undefined, Readonly<Record<string, (value: Plain) => boolean>>>([
  [
    'Service',
    {
      clusterIP: (value) => value !== 'None',
      clusterIPs: () => true,
      ipFamilies: () => true,
      ipFamilyPolicy: (value) => value === 'SingleStack',
      healthCheckNodePort: () => true,
      internalTrafficPolicy: (value) => value === 'Cluster',
    },
  ],
  ['Pod', { nodeName: () => true }],
  ['PersistentVolumeClaim', { volumeName: () => true, volumeMode: (value) => value === 'Filesystem' }],
]);

const JOB_LABEL = /^(?:batch\.kubernetes\.io\/)?(?:controller-uid|job-name)$/;

/** The server makes them from the Job's uid, and refuses a new Job that has them. */
function generatedOfJob(job: PlainMap): FieldPath[] {
  if (mapAt(job, 'spec').manualSelector === true) return [];
  const labels = [
    ['metadata', 'labels'],
    ['spec', 'template', 'metadata', 'labels'],
  ].flatMap((path) => Object.keys(mapAt(job, ...path)).flatMap((key) => (JOB_LABEL.test(key) ? [[...path, key]] : [])));
  return mapAt(job, 'spec').selector === undefined ? labels : [['spec', 'selector'], ...labels];
}

/** The fields of an object or a document that the mirror neither writes nor takes out. */
export function unmirroredPaths(object: PlainMap): FieldPath[] {
  const [metadata, spec] = [mapAt(object, 'metadata'), mapAt(object, 'spec')];
  const paths: FieldPath[] = object.status === undefined ? [] : [['status']];
  for (const key in metadata) if (!WRITTEN_METADATA.includes(key)) paths.push(['metadata', key]);
  for (const [holder, pattern] of Object.entries(BOOKKEEPING))
    for (const key in mapAt(metadata, holder)) if (pattern.test(key)) paths.push(['metadata', holder, key]);
  for (const [key, isAssigned] of Object.entries(ASSIGNED.get(kindOf(object)) ?? {}))
    if (spec[key] !== undefined && isAssigned(spec[key])) paths.push(['spec', key]);
  return kindOf(object) === 'Job.batch' ? [...paths, ...generatedOfJob(object)] : paths;
}

export function contentOf({ apiVersion = null, kind = null, metadata, status, ...body }: PlainMap): PlainMap {
  const written = (from: PlainMap): PlainMap =>
    Object.fromEntries(
      WRITTEN_METADATA.flatMap((key) => (from[key] && !equal(from[key], {}) ? [[key, from[key] ?? null]] : [])),
    );
  const object = { apiVersion, kind, metadata: written(mapAt(metadata)), ...body };
  const paths = unmirroredPaths(object);
  if (paths.length === 0) return object;
  const content = paths.reduce<PlainMap>((rest, path) => withValueAt(rest, path, undefined) as PlainMap, object);
  const template = ['spec', 'template', 'metadata'];
  const isBare = equal(valueAt(content, template), { labels: {} });
  return {
    ...(isBare ? (withValueAt(content, template, undefined) as PlainMap) : content),
    metadata: written(mapAt(content, 'metadata')),
  };
}
