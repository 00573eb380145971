import { dump } from 'js-yaml';
import { createRegistry, FORMATS, PLATFORMS } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';
import { Cloud } from './cloud.ts';
import { toyFormat } from './format.ts';
import { toyPlatform } from './platform.ts';

export function toyRegistry(cloud: Cloud) {
  const platform = toyPlatform(cloud);
  return createRegistry(
    [...PLATFORMS, { name: 'toy', prefix: 'toy.', load: async () => platform }],
    [...FORMATS, { name: 'toy', load: async () => toyFormat }],
  );
}

type Keys = Record<string, unknown>;

const onCloud = (type: string, spec: Keys, keys: Keys) => ({ type, target: 'cloud', spec, ...keys });

export const note = (name: string, spec: Keys = {}, keys: Keys = {}) => onCloud('toy.note', { name, ...spec }, keys);
export const machine = (spec: Keys = {}, keys: Keys = {}) => onCloud('toy.machine', { size: 'small', ...spec }, keys);
export const bundle = (name: string, parts: string[], keys: Keys = {}) => onCloud('toy.bundle', { name, parts }, keys);
export const job = (name: string, keys: Keys = {}) => onCloud('toy.job', { name }, keys);
export const file = (path: string, content?: string, keys: Keys = {}) => ({
  type: 'host.file',
  spec: { path, content },
  ...keys,
});
export const task = (spec: Keys, keys: Keys = {}) => ({ type: 'host.task', spec, ...keys });
export const output = (id: string, name: string) => `\${{ resources.${id}.outputs.${name} }}`;

/** A project whose stack may use the toy cloud, through the target `cloud`. */
export class ToyProject extends Project {
  readonly cloud = new Cloud();

  constructor(resources: Keys = {}, top: Keys = {}) {
    super();
    this.world = { registry: toyRegistry(this.cloud) };
    this.declare(resources, top);
  }

  static async applied(resources: Keys, top: Keys = {}) {
    const project = new ToyProject(resources, top);
    await project.apply();
    project.cloud.calls.length = 0;
    return project;
  }

  /** Writes the whole stack file anew. */
  declare(resources: Keys, top: Keys = {}) {
    const stack = { version: 1, targets: { cloud: { type: 'toy', account: 'main' } }, ...top, resources };
    this.write('trueup.yaml', dump(JSON.parse(JSON.stringify(stack))));
  }

  editNote(name: string, change: Parameters<Cloud['main']['edit']>[1]) {
    this.cloud.main.edit(this.cloud.main.named(name), change);
  }

  noteValue(name: string) {
    return this.cloud.main.named(name)?.value;
  }

  get machines() {
    return this.cloud.main.ofKind('machine');
  }
}
