import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import type { Found } from '../../src/model/platform.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { accountFamily } from '../../src/platforms/host/accounts/family.ts';
import { Project } from '../project.ts';
import { connectTo, onHost, sharingConfig, unique } from './bed.ts';

export const connect = (settings: PlainMap = {}) => connectTo({ sshConfig: sharingConfig(), ...settings });

export function afterTest(script: string) {
  onTestFinished(async () => {
    await onHost(script);
  });
}

/** Takes a program off host1 for the rest of the test. */
export async function hide(path: string) {
  await onHost(`mv ${path} ${path}.away`);
  afterTest(`mv ${path}.away ${path}`);
}

/** A name for an account, which is removed from host1 when the test ends. */
export function accountName(): string {
  const name = unique('a');
  const leftovers = `/home/${name} /srv/${name} /var/spool/cron/crontabs/${name}`;
  afterTest(`{ userdel -f ${name} || true; groupdel -f ${name} || true; } 2>/dev/null; rm -rf ${leftovers}`);
  return name;
}

export async function existingUser(flags = '-m'): Promise<string> {
  const name = accountName();
  await onHost(`useradd ${flags} ${name}`);
  return name;
}

/** A well-formed public key to which nobody has the private one. */
export function newKey(comment = ''): string {
  const blob = Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), randomBytes(32)]);
  return `ssh-ed25519 ${blob.toString('base64')} ${comment}`.trim();
}

/** A stack on host1. Each resource is what stands between the braces of its entry, less its target. */
export class HostStack extends Project {
  readonly #settings: PlainMap;

  constructor(resources: Record<string, string>, settings: PlainMap = {}) {
    super();
    this.#settings = settings;
    this.declare(resources);
  }

  declare(resources: Record<string, string>) {
    const target = JSON.stringify({ type: 'host', address: 'host1', sshConfig: sharingConfig(), ...this.#settings });
    const entries = Object.entries(resources).map(([id, body]) => `\n  ${id}: { target: web, ${body} }`);
    this.write('trueup.yaml', `version: 1\ntargets:\n  web: ${target}\nresources:${entries.join('') || ' {}'}\n`);
  }

  async converge(...args: string[]) {
    const ran = await this.apply(...args);
    assert.deepEqual(await this.plan(), []);
    return ran;
  }

  /** What an apply that fails prints. */
  async complaint() {
    const { status, output } = await this.run('apply', '--yes');
    assert.equal(status, 1, output);
    return output;
  }

  /** There is drift, and capturing it makes exactly these replacements in the source. */
  async captures(...edits: [from: string, to: string][]) {
    const expected = edits.reduce((text, [from, to]) => text.replace(from, () => to), this.read());
    assert.equal((await this.run('drift')).status, 2);
    await this.capture();
    assert.equal(this.read(), expected);
    assert.deepEqual(await this.plan(), []);
  }
}

export async function find(word: string, names: readonly string[], declared: readonly string[] = []) {
  const host = await connect();
  onTestFinished(() => host.close());
  return accountFamily.finders[word]!(host, names, { names: (identity) => declared.includes(identity) });
}

/** A stack of what was found, which has nothing to do but adopt. */
export async function adopting(found: readonly Found[]) {
  const entries = found.map(({ type, spec }, index) => [`r${index}`, `type: ${type}, spec: ${JSON.stringify(spec)}`]);
  const stack = new HostStack(Object.fromEntries(entries));
  expect((await stack.plan()).toSorted()).toEqual(found.map((_, index) => `adopt r${index}@web (exists)`));
  await stack.converge();
  return stack;
}
