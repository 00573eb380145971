import { describe, expect, it, onTestFinished } from 'vitest';
import { DriftProject, FILE, replaced, uniqueName, WEB } from './drifting.ts';

const POD = `
  serviceAccountName: default
  containers:
    - name: app
      image: shop/app
      ports: [{containerPort: 80}]
      env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
      resources: {limits: {cpu: 0.5, memory: 1024Mi}}
      livenessProbe: {grpc: {port: 81}}
      lifecycle: {preStop: {httpGet: {port: 80}}}
      volumeMounts: [{name: settings, mountPath: /etc/app}]
  volumes:
    - {name: settings, configMap: {name: settings}}
    - {name: keys, secret: {secretName: keys}}
    - {name: tmp, emptyDir: {sizeLimit: 0.5Gi}}
    - {name: bare}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
    - {name: facts, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}
    - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}}}`;
const inside = (text: string, depth: number): string => text.replaceAll('\n', `\n${' '.repeat(depth)}`);
const WORKLOAD = `
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec:${inside(POD, 4)}`;
const JOB = `
  template:
    spec:
      restartPolicy: Never${inside(POD, 4)}`;
const PORTS = 'selector: {app: a}, ports: [{port: 80}]';
const object = (apiVersion: string, kind: string, body: string, name = 'a'): string =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: ${name}}\n${body}\n`;

/** Each leaves out all that it can. */
function objectsOf(unique: string): string {
  const rbac = 'rbac.authorization.k8s.io/v1';
  const webhooks = `webhooks:
  - name: a.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {name: a, namespace: a}}
    rules: [{apiGroups: [${unique}.example.com], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]`;
  const target = 'scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: b}, maxReplicas: 3';
  return [
    object('apps/v1', 'Deployment', `spec:${WORKLOAD}`),
    object('apps/v1', 'DaemonSet', `spec:${WORKLOAD}`),
    object(
      'apps/v1',
      'StatefulSet',
      `spec:${WORKLOAD}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}`,
    ),
    object('batch/v1', 'Job', `spec:${JOB}`),
    object('batch/v1', 'CronJob', `spec:\n  schedule: "@daily"\n  jobTemplate:\n    spec:${inside(JOB, 4)}`),
    object('v1', 'Pod', `spec:${POD}`),
    object('v1', 'Service', `spec: {${PORTS}}`),
    object('v1', 'Service', `spec: {${PORTS}, clusterIP: None}`, 'headless'),
    object('v1', 'Service', 'spec: {ports: [{port: 80}], clusterIP: None}', 'manual'),
    object('v1', 'Service', `spec: {${PORTS}, type: NodePort, sessionAffinity: ClientIP}`, 'node'),
    object('v1', 'Service', `spec: {${PORTS}, type: LoadBalancer, externalTrafficPolicy: Local}`, 'balanced'),
    object('v1', 'Service', 'spec: {type: ExternalName, externalName: example.com}', 'external'),
    object(
      'v1',
      'Service',
      'spec: {ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}], type: NodePort}',
      'dns',
    ),
    object(
      'v1',
      'PersistentVolumeClaim',
      'spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0.5Gi}}}',
    ),
    object('v1', 'LimitRange', 'spec: {limits: [{type: Container, max: {cpu: 4.0, memory: 8192Mi}}]}'),
    object('v1', 'Secret', 'stringData: {key: value}'),
    object('v1', 'ConfigMap', 'data: {}'),
    object('v1', 'ServiceAccount', ''),
    object('autoscaling/v2', 'HorizontalPodAutoscaler', `spec: {${target}}`),
    object(
      'autoscaling/v2',
      'HorizontalPodAutoscaler',
      `spec: {${target}, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}`,
      'slow',
    ),
    object('autoscaling/v1', 'HorizontalPodAutoscaler', `spec: {${target}}`, 'old'),
    object('policy/v1', 'PodDisruptionBudget', 'spec: {minAvailable: 1, selector: {matchLabels: {app: b}}}'),
    object(
      'networking.k8s.io/v1',
      'Ingress',
      'spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}',
    ),
    object(
      'networking.k8s.io/v1',
      'NetworkPolicy',
      'spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}], egress: [{}]}',
    ),
    object('networking.k8s.io/v1', 'NetworkPolicy', 'spec: {podSelector: {}, egress: []}', 'closed'),
    object(rbac, 'Role', 'rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]'),
    object(
      rbac,
      'RoleBinding',
      'roleRef: {kind: Role, name: a}\nsubjects: [{kind: User, name: ann}, {kind: ServiceAccount, name: a}]',
    ),
    object(
      rbac,
      'ClusterRole',
      'aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}\nrules: []',
      unique,
    ),
    object('v1', 'Namespace', '', unique),
    object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', webhooks, unique),
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', webhooks, unique),
  ].join('---\n');
}

const MAKERS = ['apply', 'create', 'apply --server-side'];

describe("the server's defaults", () => {
  it('are no drift in what trueup made', async () => {
    const project = await DriftProject.applied(objectsOf(uniqueName()));
    onTestFinished(() => removeWebhooks(project));
    expect(await project.drift()).toEqual([]);
    expect(await project.work()).toEqual([]);
    project.commit();
    project.remove('.trueup');
    expect(await project.drift()).toEqual([]);
    expect(await project.drift('--baseline', 'HEAD')).toEqual([]);
  });

  it.each(MAKERS)('are no drift after kubectl %s', async (command) => {
    const project = new DriftProject({ [FILE]: objectsOf(uniqueName()) });
    await project.kubectl(...command.split(' '), '-f', FILE);
    onTestFinished(() => removeWebhooks(project));
    project.commit();
    expect(await project.drift('--baseline', 'HEAD')).toEqual([]);
    expect((await project.work()).filter((line) => !line.startsWith('adopt'))).toEqual([]);
    await project.deploy();
    expect(await project.work()).toEqual([]);
    expect(await project.drift()).toEqual([]);
  });
});

async function removeWebhooks(project: DriftProject) {
  const input = project
    .read(FILE)
    .split('---\n')
    .filter((text) => text.includes('webhooks:'))
    .join('---\n');
  await project.kubectl('delete', '-f', '-', { input });
}

describe('a zero', () => {
  const ZEROS = replaced(WEB, [
    ['  replicas: 2', '  paused: false\n  minReadySeconds: 0\n  replicas: 2'],
    [
      '      nodeSelector:',
      '      hostNetwork: false\n      priorityClassName: ""\n      volumes: []\n      affinity: {}\n      nodeSelector:',
    ],
    ['          args:', '          tty: false\n          workingDir: ""\n          command: []\n          args:'],
    ['value: a\n', 'value: ""\n'],
    ['- containerPort: 80\n', '- containerPort: 80\n              hostPort: 0\n'],
  ]);

  it('that the server drops is no drift', async () => {
    const project = await DriftProject.applied(ZEROS);
    expect(await project.work()).toEqual([]);
    await project.kubectl('set', 'image', 'deployment/web', 'app=shop/web:v2');
    expect(await project.drift()).toEqual(['containers[name=app].image by kubectl-set']);
  });

  it.each(MAKERS)('that the server dropped from kubectl %s is no drift', async (command) => {
    const project = new DriftProject({ [FILE]: ZEROS });
    await project.kubectl(...command.split(' '), '-f', FILE);
    project.commit();
    expect(await project.drift('--baseline', 'HEAD')).toEqual([]);
  });

  it('that differs from nothing is written, and missed', async () => {
    const project = await DriftProject.applied(WEB);
    project.edit(
      FILE,
      '          args:',
      '          securityContext:\n            allowPrivilegeEscalation: false\n          args:',
    );
    project.edit(FILE, '      nodeSelector:', '      automountServiceAccountToken: false\n      nodeSelector:');
    await project.deploy();
    expect((await project.get('deployment', 'web')).spec.template.spec).toMatchObject({
      automountServiceAccountToken: false,
      containers: [{ securityContext: { allowPrivilegeEscalation: false } }],
    });
    const path = '/spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation';
    await project.patch('deployment/web', [{ op: 'remove', path }]);
    expect(await project.drift()).toEqual(['containers[name=app].securityContext.allowPrivilegeEscalation']);
  });

  it('that a person sets is captured as one', async () => {
    const manifest = replaced(WEB, [['  replicas: 2', '  paused: true\n  replicas: 2']]);
    const project = await DriftProject.applied(manifest);
    await project.kubectl('scale', 'deployment/web', '--replicas=0');
    await project.kubectl('set', 'env', 'deployment/web', '--containers=app', 'ZONE=');
    await project.kubectl('rollout', 'resume', 'deployment/web');
    const lines = [
      ['  paused: true\n  replicas: 2', '  replicas: 0'],
      ['              value: a\n', ''],
    ] as const;
    expect(await project.captured()).toBe(replaced(manifest, lines));
    expect(await project.work()).toEqual([]);
  });
});

it('takes a quantity in another spelling for the same', async () => {
  const project = await DriftProject.applied(WEB);
  await project.kubectl('set', 'resources', 'deployment/web', '--containers=app', '--requests=memory=1073741824');
  expect(await project.drift()).toEqual([]);
  project.edit(FILE, 'cpu: 0.5', 'cpu: 500m');
  expect(await project.work()).toEqual([]);
});
