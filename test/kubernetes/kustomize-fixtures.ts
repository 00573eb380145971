import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../scratch.ts';

export const DEPLOYMENT = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2 # one for each zone
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
        - name: app
          image: shop/api:1.0
          args: [serve, --quiet]
          env:
            - name: MODE
              value: fast
            - name: LEVEL
              value: info
        - name: proxy
          image: envoy:1.30
`;

export const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector:
    app: api
  ports:
    - name: http
      port: 80
`;

export const BASE = {
  'base/kustomization.yaml': 'resources:\n  - deployment.yaml\n  - service.yaml\n',
  'base/deployment.yaml': DEPLOYMENT,
  'base/service.yaml': SERVICE,
};

export const ON_BASE = 'namePrefix: prod-\nresources:\n  - ../base\n';

export const DEPLOYMENT_HEAD = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: api\n';

export function indented(text: string, columns: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(columns));
}

/** An item of `patches`, as capture writes it. */
export function inlinePatch(text: string): string {
  return `  - patch: |-\n${indented(text, 6)}`;
}

/** A patch of the Deployment, with these lines under its `containers`. */
export function containersPatch(lines: string): string {
  return `${DEPLOYMENT_HEAD}spec:\n  template:\n    spec:\n      containers:\n${indented(lines, 8)}`;
}

/** A PATH that has these programs and no others. */
export function pathWith(...programs: string[]): string {
  const folder = scratchFolder();
  for (const program of programs) {
    symlinkSync(execFileSync('which', [program], { encoding: 'utf8' }).trim(), join(folder, program));
  }
  return folder;
}
