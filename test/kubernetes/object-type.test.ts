import { readFileSync } from 'node:fs';
import type { PlainMap } from '../../src/model/value.ts';
import { connectCluster } from '../../src/platforms/kubernetes/cluster.ts';
import { objectType } from '../../src/platforms/kubernetes/object-type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { configMap, edited, ManifestProject, workload } from './declaring.ts';
import { contextWith, targetIn } from './loopback.ts';

function describeKind(kind: string, make: (name: string) => PlainMap, change: PlainMap, tampering: object) {
  describeObjectType(`kubernetes.object, as a ${kind},`, objectType, () => {
    const project = new ManifestProject();
    const context = contextWith({ config: readFileSync(project.kubeconfig, 'utf8') });
    return {
      connect: () => connectCluster(targetIn(context), context),
      spec: make('one'),
      changedSpec: edited(make('one'), change),
      otherSpec: make('two'),
      mustBeKnown: ['apiVersion', 'kind'],
      tamper: () => project.patch(kind, 'one', tampering),
      blind: (link) => link.close(),
    };
  });
}

describeKind('ConfigMap', configMap, { 'data.colour': 'green' }, { data: { colour: 'blue' } });
// No controller in the bed moves the status of this kind, which is one of its outputs.
describeKind(
  'StatefulSet',
  (name) => edited(workload('StatefulSet', name), { 'spec.replicas': 2 }),
  { 'spec.replicas': 3 },
  { spec: { replicas: 4 } },
);
