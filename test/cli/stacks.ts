import type { World } from '../../src/cli/world.ts';
import { Project } from '../project.ts';

export const NOON = new Date('2030-01-31T12:00:00Z');

/** A stack file with these lines under `resources`, and `head` above them. */
export function stackFile(resources: readonly string[], head = ''): string {
  return `version: 1\nname: shop\n${head}\nresources:\n${resources.map((line) => `  ${line}\n`).join('')}`;
}

/** The entry of a file that is called like its id. `keys` are more of the entry's own, each with its comma. */
export function file(id: string, content: string, keys = ''): string {
  return `${id}: { type: host.file, ${keys} spec: { path: ${id}, content: ${JSON.stringify(content)} } }`;
}

export function task(id: string, command: string, keys = ''): string {
  return `${id}: { type: host.task, ${keys} spec: { command: ${JSON.stringify(command)} } }`;
}

export function stackOf(resources: readonly string[], head = '', world: Partial<World> = {}): Project {
  return new Project({ 'trueup.yaml': stackFile(resources, head) }, { now: () => NOON, ...world });
}

export function changeWorld(project: Project, change: Partial<World>): void {
  project.world = { ...project.world, ...change };
}

export async function applied(resources: readonly string[], head = ''): Promise<Project> {
  const project = stackOf(resources, head);
  await project.apply();
  return project;
}

/** One at a time, where the order of the records matters. */
export async function appliedInTurn(resources: readonly string[]): Promise<Project> {
  const project = stackOf(resources);
  for (const line of resources) await project.apply('--only', line.slice(0, line.indexOf(':')));
  return project;
}

/** Puts fixed words in place of what differs from one run to the next. */
export function steady(text: string, { folder }: Project): string {
  return text.replaceAll(folder, '<folder>').replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC/g, 'YYYY-MM-DD hh:mm:ss UTC');
}
