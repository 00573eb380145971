import { expect, onTestFinished } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import type { Finder } from '../../src/platforms/host/family.ts';
import { Project } from '../project.ts';
import { connectTo, onHost, sharingConfig } from './bed.ts';

/** A resource on host1, as its lines of a stack file. `keys` are those beside `spec`. */
export function resource(id: string, type: string, spec: PlainMap, keys: PlainMap = {}) {
  const lines = (map: PlainMap, indent: string) =>
    Object.entries(map).map(([key, value]) => `${indent}${key}: ${JSON.stringify(value)}\n`);
  return [
    `  ${id}:\n`,
    ...lines({ type, target: 'host1', ...keys }, '    '),
    '    spec:\n',
    ...lines(spec, '      '),
  ].join('');
}

/** A project whose one target is host1. */
export class HostStack extends Project {
  settings: PlainMap = {};

  constructor(...resources: string[]) {
    super();
    this.declare(...resources);
  }

  declare(...resources: string[]) {
    const target = JSON.stringify({ type: 'host', sshConfig: sharingConfig(), ...this.settings });
    this.write(
      'trueup.yaml',
      `version: 1\ntargets:\n  host1: ${target}\nresources:${resources.length > 0 ? '' : ' {}'}\n${resources.join('')}`,
    );
    return this;
  }

  /** Applies, and throws unless the next plan is empty. */
  async settle() {
    const ran = await this.apply();
    const left = await this.plan();
    if (left.length > 0) throw new Error(`after the apply, the plan still has: ${left.join(', ')}`);
    return ran;
  }

  /** What an apply that must fail prints. */
  async failure() {
    const { status, output } = await this.run('apply', '--yes');
    if (status !== 1) throw new Error(`the apply exited with ${status}:\n${output}`);
    return output;
  }
}

/** Expects drift, and that capturing it makes this one edit. */
export async function expectCapture(stack: HostStack, from: string, to: string) {
  const before = stack.read();
  expect((await stack.run('drift')).status).toBe(2);
  await stack.capture();
  expect(stack.read()).toBe(before.replace(from, to));
}

export function afterTest(script: string) {
  onTestFinished(async () => {
    await onHost(script);
  });
}

export function connectShared() {
  return connectTo({ sshConfig: sharingConfig() });
}

/** Runs a finder, and expects that what it found plans as nothing but adoptions. */
export async function findAndPlan(finder: Finder, names: string[], declared: string[] = []) {
  const host = await connectShared();
  const discovered = await finder(host, names, { names: (identity) => declared.includes(identity) }).finally(() =>
    host.close(),
  );
  const stack = new HostStack(...discovered.found.map(({ type, spec }, index) => resource(`r${index}`, type, spec)));
  expect(await stack.plan()).toEqual(discovered.found.map((_, index) => `adopt r${index}@host1 (exists)`));
  return { ...discovered, specs: discovered.found.map(({ spec }) => spec) };
}
