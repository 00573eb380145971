import { isMap, member, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import type { Schema } from './schema.ts';

/** What the server does to the fields at one place of an object, unasked. */
export interface Conventions {
  /** Those of a field or, with no key, of a list's items. */
  inside(key?: string): Conventions;
  /** What a field that is left out of `written` comes to. An empty map stands for one that holds only defaults. */
  defaultOf(key: string, siblings: PlainMap, written?: ValueMap): Plain | undefined;
  isQuantity(): boolean;
}

type Default = Plain | ((siblings: PlainMap, written: ValueMap) => Plain | undefined);
type Table = Readonly<Record<string, Readonly<Record<string, Default>>>>;

const CONTAINER = {
  imagePullPolicy: ({ image }: PlainMap) =>
    typeof image === 'string' && /(?::latest(?:@.*)?|(?:^|\/)[^:@/]*)$/.test(image) ? 'Always' : 'IfNotPresent',
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  resources: {},
  workingDir: '',
  stdin: false,
  stdinOnce: false,
  tty: false,
};
const PROBE = {
  initialDelaySeconds: 0,
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
};
const PROJECTED_FILES = { defaultMode: 420 };
const DOUBLING = { type: 'Percent', value: 100, periodSeconds: 15 };
const METADATA = { labels: {}, annotations: {}, creationTimestamp: null };
const templateLabels = ({ template }: PlainMap): Plain | undefined =>
  isMap(template) && isMap(template.metadata) ? template.metadata.labels : undefined;

/** The published schemas of built-in kinds state few defaults. By the name of the map or list that holds the field. */
const DEFAULTS: Table = {
  '': { data: {}, binaryData: {}, spec: {} },
  metadata: METADATA,
  template: { metadata: {} },
  jobTemplate: { metadata: {} },
  spec: {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    terminationGracePeriodSeconds: 30,
    enableServiceLinks: true,
    securityContext: {},
    nodeSelector: {},
    serviceAccount: ({ serviceAccountName = '' }) => serviceAccountName,
    serviceAccountName: ({ serviceAccount }, written) => (written.serviceAccount ? serviceAccount : ''),
    priorityClassName: '',
    nodeName: '',
    hostname: '',
    subdomain: '',
    hostNetwork: false,
    hostPID: false,
    hostIPC: false,
    replicas: 1,
    revisionHistoryLimit: 10,
    progressDeadlineSeconds: 600,
    minReadySeconds: 0,
    paused: false,
    strategy: {},
    updateStrategy: {},
    podManagementPolicy: 'OrderedReady',
    persistentVolumeClaimRetentionPolicy: {},
    volumeMode: 'Filesystem',
    persistentVolumeReclaimPolicy: 'Retain',
    suspend: false,
    concurrencyPolicy: 'Allow',
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
    minReplicas: 1,
  },
  strategy: { type: 'RollingUpdate', rollingUpdate: {} },
  updateStrategy: { type: 'RollingUpdate', rollingUpdate: {} },
  persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain', whenScaled: 'Retain' },
  volumeClaimTemplates: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: { phase: 'Pending' } },
  volumeClaimTemplate: { metadata: {} },
  containers: CONTAINER,
  initContainers: CONTAINER,
  ports: { protocol: 'TCP', name: '', hostPort: 0, hostIP: '', nodePort: 0 },
  volumes: { emptyDir: (_, written) => (Object.keys(written).length === 1 ? {} : undefined) },
  emptyDir: { medium: '' },
  env: { value: '' },
  fieldRef: { apiVersion: 'v1' },
  resourceFieldRef: { divisor: '0' },
  volumeMounts: { readOnly: false, subPath: '', subPathExpr: '' },
  livenessProbe: PROBE,
  readinessProbe: PROBE,
  startupProbe: PROBE,
  httpGet: { scheme: 'HTTP', path: '/', host: '' },
  grpc: { service: '' },
  configMap: PROJECTED_FILES,
  secret: PROJECTED_FILES,
  projected: PROJECTED_FILES,
  downwardAPI: PROJECTED_FILES,
  serviceAccountToken: { expirationSeconds: 3600 },
  persistentVolumeClaim: { readOnly: false },
  hostPath: { type: '' },
  tolerations: { key: '', value: '', effect: '' },
  subjects: { apiGroup: ({ kind }) => (kind === 'ServiceAccount' ? '' : 'rbac.authorization.k8s.io') },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io' },
  webhooks: {
    failurePolicy: 'Fail',
    matchPolicy: 'Equivalent',
    reinvocationPolicy: 'Never',
    timeoutSeconds: 10,
    namespaceSelector: {},
    objectSelector: {},
  },
  rules: { scope: '*', host: '' },
  service: { port: 443 },
};

const KIND_DEFAULTS: Readonly<Record<string, Table>> = {
  Deployment: { rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } },
  DaemonSet: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  StatefulSet: { rollingUpdate: { partition: 0, maxUnavailable: 1 } },
  ReplicationController: { spec: { selector: templateLabels } },
  Pod: { resources: { requests: ({ limits }) => limits } },
  LimitRange: {
    limits: {
      default: ({ type, max }) => (type === 'Container' ? max : undefined),
      defaultRequest: (limit) => (limit.type === 'Container' ? (limit.default ?? limit.min) : undefined),
    },
  },
  Job: {
    spec: {
      completions: 1,
      parallelism: 1,
      backoffLimit: 6,
      completionMode: 'NonIndexed',
      manualSelector: false,
      podReplacementPolicy: ({ podFailurePolicy }) => (podFailurePolicy ? 'Failed' : 'TerminatingOrFailed'),
    },
  },
  Service: {
    spec: {
      type: 'ClusterIP',
      sessionAffinity: 'None',
      sessionAffinityConfig: { clientIP: { timeoutSeconds: 10_800 } },
      internalTrafficPolicy: 'Cluster',
      externalTrafficPolicy: 'Cluster',
      allocateLoadBalancerNodePorts: true,
      publishNotReadyAddresses: false,
      loadBalancerIP: '',
    },
    ports: { targetPort: ({ port }) => port },
  },
  Secret: { '': { type: 'Opaque' } },
  Namespace: { spec: { finalizers: ['kubernetes'] } },
  NetworkPolicy: {
    spec: { podSelector: {}, policyTypes: ({ egress }) => (egress ? ['Ingress', 'Egress'] : ['Ingress']) },
  },
  HorizontalPodAutoscaler: {
    spec: {
      targetCPUUtilizationPercentage: 80,
      metrics: [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
      ],
    },
    behavior: { scaleUp: {}, scaleDown: {} },
    scaleUp: {
      selectPolicy: 'Max',
      stabilizationWindowSeconds: 0,
      policies: [{ ...DOUBLING, type: 'Pods', value: 4 }, DOUBLING],
    },
    scaleDown: { selectPolicy: 'Max', policies: [DOUBLING] },
  },
  StorageClass: { '': { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' } },
  CSIDriver: {
    spec: {
      attachRequired: true,
      podInfoOnMount: false,
      storageCapacity: false,
      requiresRepublish: false,
      seLinuxMount: false,
      fsGroupPolicy: 'ReadWriteOnceWithFSType',
      volumeLifecycleModes: ['Persistent'],
    },
  },
  PriorityClass: { '': { preemptionPolicy: 'PreemptLowerPriority', globalDefault: false } },
  CustomResourceDefinition: {
    spec: { conversion: { strategy: 'None' }, preserveUnknownFields: false },
    names: {
      listKind: ({ kind }) => `${kind as string}List`,
      singular: ({ kind }) => (kind as string).toLowerCase(),
    },
    versions: { deprecated: false },
    additionalPrinterColumns: { priority: 0 },
  },
};

const QUANTITY_MAPS =
  /^(?:requests|limits|hard|capacity|overhead|podFixed|min|max|default|defaultRequest|maxLimitRequestRatio)$/;
const QUANTITY_FIELDS = /^(?:emptyDir\.sizeLimit|resourceFieldRef\.divisor|target\.(?:value|averageValue))$/;

export function builtInConventions(kind: string, holder = '', name = ''): Conventions {
  const lookUp = (table: Table | undefined, key: string): Default | undefined =>
    member((table && member(table, name)) ?? {}, key);
  return {
    inside(key) {
      return key === undefined ? this : builtInConventions(kind, name, key);
    },
    defaultOf(key, siblings, written = {}) {
      const found = lookUp(member(KIND_DEFAULTS, kind), key) ?? lookUp(DEFAULTS, key);
      return typeof found === 'function' ? found(siblings, written) : found;
    },
    isQuantity() {
      const isSchema = kind === 'CustomResourceDefinition';
      return !isSchema && (QUANTITY_MAPS.test(holder) || QUANTITY_FIELDS.test(`${holder}.${name}`));
    },
  };
}

/** A custom resource is stored as it was written, with the defaults that its schema states. */
export function customConventions(schema: Schema | undefined, name = ''): Conventions {
  return {
    inside: (key) => customConventions(key === undefined ? schema?.items : schema?.field(key), key),
    defaultOf: (key) => (name === 'metadata' ? member<Plain>(METADATA, key) : schema?.field(key)?.default),
    isQuantity: () => false,
  };
}
