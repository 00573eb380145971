import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { Project } from '../project.ts';
import { ClusterProject } from './cluster.ts';

export const FILE = 'k8s/app.yaml';
export const SOURCE = ['-f', 'k8s'];

export const WEB = `# The shop's front.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app: web
    tier: front
spec:
  replicas: 2 # one a zone
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      nodeSelector:
        disk: ssd
      tolerations:
        - key: spot
          operator: Exists
      initContainers:
        - name: migrate
          image: shop/migrate:v1
        - name: warm
          image: shop/warm:v1
      containers:
        - name: app
          image: "shop/web:v1"
          args:
            - --port=80
            - --quiet
          ports:
            - containerPort: 80
          env:
            - name: MODE
              value: live
            - name: LEVEL
              value: info # debug is noisy
            - name: ZONE
              value: a
          resources:
            requests:
              cpu: 0.5
              memory: 1024Mi
          readinessProbe:
            httpGet:
              port: 80
`;

/** For what is not confined to a namespace. */
export const uniqueName = (): string => `t${randomBytes(5).toString('hex')}`;

/** Each text to find, and what takes its place. */
export type Replacements = readonly (readonly [from: string, to: string])[];

export function replaced(text: string, replacements: Replacements): string {
  return replacements.reduce((result, [from, to]) => {
    if (!result.includes(from)) throw new Error(`there is no ${JSON.stringify(from)} in:\n${result}`);
    return result.replace(from, () => to);
  }, text);
}

/** A project whose stack is the folder `k8s`. */
export class DriftProject extends ClusterProject {
  static async applied(manifest: string) {
    const project = new DriftProject({ [FILE]: manifest });
    await project.deploy();
    return project;
  }

  /** With no kubelet, nothing gets ready. */
  deploy(...flags: string[]) {
    return this.apply(...SOURCE, '--no-wait', ...flags);
  }

  work(...flags: string[]) {
    return this.plan(...SOURCE, ...flags);
  }

  drift(...flags: string[]) {
    return driftIn(this, flags);
  }

  /** The file after a capture. */
  async captured(...flags: string[]) {
    await this.capture(...SOURCE, ...flags);
    return this.read(FILE);
  }

  /** The id of the last run that changed anything. */
  async lastRun(): Promise<string> {
    const { runs } = await this.json<{ runs: { id: number }[] }>('history', ...SOURCE);
    return String(runs[0]?.id);
  }

  patch(object: string, patch: object, ...flags: string[]) {
    const type = Array.isArray(patch) ? ['--type=json'] : [];
    return this.kubectl('patch', object, `--patch=${JSON.stringify(patch)}`, ...type, ...flags);
  }

  commit(date = new Date()): string {
    const env = { ...this.env, GIT_AUTHOR_DATE: date.toISOString(), GIT_COMMITTER_DATE: date.toISOString() };
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd: this.folder, env });
    if (!this.has('.git')) git('init', '--quiet', '--initial-branch=main');
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message=Change');
    return git('rev-parse', 'HEAD').toString().trim();
  }

  /** A checkout of all that is in the folder, with no state, beside the same namespace. */
  clone(...flags: string[]) {
    if (!this.has('.git') || execFileSync('git', ['status', '--porcelain'], { cwd: this.folder }).length > 0)
      this.commit();
    const clone = new Checkout();
    clone.env = this.env;
    execFileSync('git', ['clone', '--quiet', ...flags, `file://${this.folder}`, clone.folder], { env: this.env });
    return clone;
  }
}

class Checkout extends Project {
  drift(...flags: string[]) {
    return driftIn(this, flags);
  }
}

/** Each field as `path by manager`, less the path of a pod template; an object that is gone as `address deleted`. */
async function driftIn(project: Project, flags: readonly string[]) {
  const { changes } = await project.json('drift', ...SOURCE, ...flags);
  return changes.flatMap(({ address, drift, detail, fields }) =>
    drift === 'edited'
      ? fields.map(
          ({ path, changedBy }) => path.replace('spec.template.spec.', '') + (changedBy ? ` by ${changedBy}` : ''),
        )
      : `${address} ${drift ?? detail}`,
  );
}
