import type { FieldPath } from '../../model/field-path.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { textAt } from '../../support/pick.ts';

/**
 * What the server fills in. A map stands for a list's items too, and means nothing when it is empty.
 * A function tells whether a value is the default, by the object that it is in.
 */
export type Usual = string | number | boolean | ((value: Plain, object: PlainMap) => boolean) | Defaults;

export interface Defaults {
  readonly [key: string]: Usual;
}

/** These switch something on by being there, even with nothing but defaults in them. */
export const SWITCHES: ReadonlySet<string> = new Set(['readinessProbe', 'livenessProbe', 'httpGet', 'tls', 'job']);

const typeOf = (workload: PlainMap): string => textAt(workload, 'spec', 'type') ?? 'serverless';

const METRICS: Readonly<Record<string, readonly Plain[]>> = { serverless: ['concurrency'], stateful: ['cpu'] };

function isUsualCapacityAI(value: Plain, workload: PlainMap): boolean {
  const metric = textAt(workload, 'spec', 'defaultOptions', 'autoscaling', 'metric');
  return value === (typeOf(workload) !== 'stateful' && metric !== 'cpu');
}

const OPTIONS: Defaults = {
  autoscaling: {
    metric: (value, workload) => (METRICS[typeOf(workload)] ?? ['disabled']).includes(value),
    target: 95,
    minScale: 1,
    maxScale: 5,
    scaleToZeroDelay: 300,
    maxConcurrency: 0,
  },
  capacityAI: isUsualCapacityAI,
  timeoutSeconds: 5,
  debug: false,
  suspend: false,
};

const probe = (initialDelaySeconds: number): Defaults => ({
  initialDelaySeconds,
  periodSeconds: 10,
  timeoutSeconds: 1,
  successThreshold: 1,
  failureThreshold: 3,
  httpGet: { path: '/', scheme: 'HTTP' },
});

const BY_KIND: Readonly<Record<string, Defaults>> = {
  workload: {
    spec: {
      type: 'serverless',
      containers: {
        cpu: '50m',
        memory: '128Mi',
        inheritEnv: false,
        ports: { protocol: 'http' },
        volumes: { recoveryPolicy: 'retain' },
        readinessProbe: probe(10),
        livenessProbe: probe(60),
      },
      defaultOptions: OPTIONS,
      localOptions: OPTIONS,
      firewallConfig: { external: {}, internal: { inboundAllowType: 'none' } },
      job: { concurrencyPolicy: 'Forbid', historyLimit: 5, restartPolicy: 'Never' },
      rolloutOptions: { minReadySeconds: 0, scalingPolicy: 'OrderedReady', terminationGracePeriodSeconds: 90 },
      supportDynamicTags: false,
    },
  },
  gvc: {
    spec: { endpointNamingFormat: 'org', staticPlacement: {}, loadBalancer: { dedicated: false, trustedProxies: 0 } },
  },
  volumeset: { spec: { fileSystemType: 'ext4', snapshots: { createFinalSnapshot: true } } },
  domain: { spec: { acceptAllHosts: false, acceptAllSubdomains: false } },
  location: { provider: (value) => value !== 'byok', spec: {} },
};

const COMMON: Defaults = { description: (value, { name }) => value === name || value === '', tags: {}, spec: {} };

export const defaultsOf = (kind: string): Defaults => ({ ...COMMON, ...BY_KIND[kind] });

const KEY_FIELDS: ReadonlyMap<unknown, string> = new Map([
  ...['containers', 'env', 'httpHeaders', 'networkResources', 'nativeNetworkResources'].map(
    (list) => [list, 'name'] as const,
  ),
  ['ports', 'number'],
  ['volumes', 'path'],
  ['localOptions', 'location'],
  ['multi', 'metric'],
]);

/** The field that tells a list's items apart. */
export const keyFieldOf = (list: FieldPath): string | undefined => KEY_FIELDS.get(list.at(-1));

const SETS =
  /Links$|CIDR$|^(?:bindings|permissions|policyRefs|locations|outboundAllow(?:Hostname|Port)|inboundAllowWorkload)$/;

/** The server may sort these. */
export const isSet = (key: unknown): boolean => typeof key === 'string' && SETS.test(key);
