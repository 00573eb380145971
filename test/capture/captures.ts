import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import type { World } from '../../src/cli/world.ts';
import { Project } from '../project.ts';

export type Files = Record<string, string | Uint8Array>;

/** One line of a stack: a file `live/ID` with these further keys of its spec, and of the resource. */
export const file = (id: string, spec: string, keys = '') =>
  `  ${id}: { type: host.file, ${keys && `${keys}, `}spec: { path: live/${id}, ${spec} } }\n`;

export const stack = (head: string, ...resources: string[]) =>
  `version: 1\n${head && `${head}\n`}resources:\n${resources.join('')}`;

export async function applied(source: string | Files, args: string[] = [], world: Partial<World> = {}) {
  const project = new Project(typeof source === 'string' ? { 'trueup.yaml': source } : source, world);
  await project.apply(...args);
  return project;
}

/** Every file but the state and the live ones, a byte to a character. */
export function sourceOf({ folder }: Project) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !/(?:^|\/)(?:\.trueup|\.git|live)\//.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'latin1')]));
}

/** Replaces text that stands once in a file, by default the stack file. */
export type Replacement = readonly [from: string, to: string, file?: string];

function replaced(source: Record<string, string>, replacements: readonly Replacement[]) {
  const result = { ...source };
  const bytes = (text: string) => Buffer.from(text).toString('latin1');
  for (const [from, to, name = 'trueup.yaml'] of replacements) {
    const parts = result[name]?.split(bytes(from));
    if (parts?.length !== 2) throw new Error(`${JSON.stringify(from)} does not stand once in ${name}`);
    result[name] = parts.join(bytes(to));
  }
  return result;
}

/** Runs a command, and checks its exit status and that no byte of the source changed but these. */
export async function expectRun(project: Project, args: string[], status: number, edits: readonly Replacement[] = []) {
  const expected = replaced(sourceOf(project), edits);
  const ran = await project.run(...args);
  expect(sourceOf(project), ran.output).toEqual(expected);
  expect(ran.status, ran.output).toBe(status);
  return ran;
}

/** A complete capture: it makes exactly these edits, and leaves no work and no drift. */
export async function expectCapture(project: Project, edits: readonly Replacement[], ...args: string[]) {
  const ran = await expectRun(project, ['capture', '--yes', ...args], 0, edits);
  await expectAgreed(project, ...args.filter((arg) => /^--(?:env|param)=/.test(arg)));
  return ran;
}

export async function expectAgreed(project: Project, ...args: string[]) {
  expect(await project.plan(...args)).toEqual([]);
  await project.must('drift', ...args);
}

/** A capture that changes nothing. Gives its refusals. */
export async function refusalsOf(project: Project, ...args: string[]) {
  return (await expectRun(project, ['capture', '--yes', ...args], 1)).stderr;
}
