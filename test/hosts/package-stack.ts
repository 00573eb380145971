import { onTestFinished } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { Project } from '../project.ts';
import { connectTo, onHost, sharingConfig } from './bed.ts';

/** A package's spec, with the keys of its resource under `with`. The name defaults to the resource's id. */
type Declared = Readonly<Record<string, PlainMap & { readonly with?: PlainMap }>>;

/** A stack of packages on host1, one to a line. */
export class PackageStack extends Project {
  readonly #target: PlainMap;

  constructor(packages: Declared, settings: PlainMap = {}) {
    super();
    this.#target = { type: 'host', sshConfig: sharingConfig(), ...settings };
    this.declare(packages);
  }

  declare(packages: Declared) {
    const lines = Object.entries(packages).map(([id, { with: keys, ...spec }]) => {
      const resource = { type: 'host.package', target: 'host1', ...keys, spec: { name: id, ...spec } };
      return `\n  ${id}: ${JSON.stringify(resource)}`;
    });
    const head = `version: 1\nname: packages\ntargets:\n  host1: ${JSON.stringify(this.#target)}\n`;
    this.write('trueup.yaml', `${head}resources:${lines.join('') || ' {}'}\n`);
  }

  /** The output of an apply that has to fail. */
  async failedApply(...args: string[]) {
    const { status, output } = await this.run('apply', '--yes', ...args);
    if (status !== 1) throw new Error(`the apply exited with ${status}:\n${output}`);
    return output;
  }
}

export async function connected() {
  const host = await connectTo({ sshConfig: sharingConfig() });
  onTestFinished(() => host.close());
  return host;
}

/** Puts the host back when the running test ends. */
export function afterwards(script: string) {
  onTestFinished(async () => {
    await onHost(script);
  });
}

export const versions = (name: string, ...all: string[]) => all.map((version) => ({ name, version }));

export const ABSENT = { with: { absent: true } };

/** The version of each of these packages that dpkg knows, and its state unless that is `installed`. */
export async function debs(...names: string[]) {
  const format = '${binary:Package} ${Version} ${db:Status-Status}\\n';
  const rows = await onHost(`dpkg-query -W -f '${format}' ${names.join(' ')} 2>/dev/null || true`);
  return rows
    .split('\n')
    .filter((row) => row !== '' && !row.endsWith('not-installed'))
    .map((row) => row.replace(/ installed$/, ''));
}

/** Runs apt-get by hand, on fresh lists. */
export function aptGet(words: string) {
  return onHost(`apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq -y --allow-downgrades ${words}`);
}
