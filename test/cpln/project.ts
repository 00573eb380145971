import { dump } from 'js-yaml';
import { describe, expect, onTestFinished } from 'vitest';
import { git } from '../git/remote.ts';
import { expectSettled } from '../github/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import { Project } from '../project.ts';
import { CplnStandIn } from './stand-in/server.ts';
import { READINGS, type Reading } from './stand-in/store.ts';

export const gvc = (name = 'prod') => ({
  kind: 'gvc',
  name,
  spec: { staticPlacement: { locationLinks: ['//location/aws-eu-central-1'] } },
});

export const workload = (name = 'api', spec: object = {}, container: object = {}, top: object = {}) => ({
  kind: 'workload',
  name,
  gvc: 'prod',
  ...top,
  spec: { containers: [{ name: 'main', image: '//image/api:1', ports: [{ number: 8080 }], ...container }], ...spec },
});

export const secret = (name = 'db', data: object = { password: 'hunter2-hunter2' }) => ({
  kind: 'secret',
  name,
  type: 'dictionary',
  data,
});

export const identity = (name = 'api', rest: object = {}) => ({ kind: 'identity', name, gvc: 'prod', ...rest });

export const yamlOf = (...documents: object[]) =>
  documents.map((each) => dump(each, { noRefs: true, lineWidth: -1 })).join('---\n');

export async function startCpln(reading: Reading = READINGS.inferred) {
  const cpln = await CplnStandIn.start();
  cpln.store.reading = reading;
  onTestFinished(() => {
    cpln.close();
    expect(cpln.faults).toEqual([]);
  });
  return { cpln, env: { CPLN_ENDPOINT: cpln.url, CPLN_ORG: 'acme', CPLN_TOKEN: cpln.token } };
}

/** Its commands are all given `-f app.yaml`, until it has a stack file. */
export class CplnProject extends Project {
  file: string | undefined = 'app.yaml';

  declare(...documents: object[]) {
    this.write('app.yaml', yamlOf(...documents));
    return this;
  }

  /** Each entry is a manifest, with the resource's other keys under `with`. */
  stack(entries: Record<string, Json>, rest: object = {}) {
    const resources = Object.entries(entries).map(([id, { kind, with: keys, ...spec }]) => [
      id,
      { type: `cpln.${kind}`, target: 'org', ...keys, spec },
    ]);
    this.file = undefined;
    this.write(
      'trueup.yaml',
      yamlOf({
        version: 1,
        name: 'shop',
        targets: { org: { type: 'cpln' } },
        ...rest,
        resources: Object.fromEntries(resources),
      }),
    );
    return this;
  }

  override run(...args: string[]) {
    return super.run(...args, ...(this.file ? ['-f', this.file] : []));
  }

  settle(...args: string[]) {
    return expectSettled(this, ...args);
  }

  cloneOf(url = 'git@example.com:acme/shop.git') {
    git(this.folder, 'init');
    git(this.folder, 'config', 'remote.origin.url', url);
    return this;
  }

  loseState() {
    this.remove('.trueup');
    return this;
  }
}

export function startingWith(reading?: Reading) {
  const start = async (...documents: object[]) => {
    const { cpln, env } = await startCpln(reading);
    const project = new CplnProject().declare(...documents);
    Object.assign(project.env, env);
    return { project, cpln, store: cpln.store };
  };
  const applied = async (...documents: object[]) => {
    const started = await start(...documents);
    await started.project.settle();
    return started;
  };
  /** As `applied`, in a repository that can be told from others. */
  const cloned = async (...documents: object[]) => {
    const started = await start(...documents);
    await started.project.cloneOf().settle();
    return started;
  };
  return { start, applied, cloned };
}

export function describeInBothReadings(name: string, suite: (starters: ReturnType<typeof startingWith>) => void) {
  describe.each(Object.entries(READINGS))(`${name}, in the %s reading`, (_, reading) => {
    suite(startingWith(reading));
  });
}
