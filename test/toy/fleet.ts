import { stackFormat } from '../../src/formats/stack/format.ts';
import type { Declaration, Format, Source } from '../../src/model/format.ts';
import type { Hook } from '../../src/model/procedure.ts';
import { createRegistry, PLATFORMS } from '../../src/workflows/registry.ts';
import { Account } from './cloud.ts';
import { toyPlatform } from './platform.ts';
import { ToyProject } from './project.ts';

export const hook = (name: string): Hook => ({
  name,
  type: 'toy.job',
  spec: { name },
  folder: '/',
  locate: () => ({ file: '/hooks', line: 1, column: 1 }),
});

/** A resource on several accounts, whose calls tell them apart: `create note conf@a`. */
export const spread = (type: string, id: string, target: string | string[], spec = {}, keys = {}) => ({
  type,
  target,
  spec: { name: `${id}@\${{ target.name }}`, ...spec },
  ...keys,
});

/** A project with many toy accounts, whose source can also say what only other formats can. */
export class ToyFleet extends ToyProject {
  /** By id. */
  extras: Record<string, Partial<Declaration>> = {};
  source: Partial<Source> = {};
  /** Calls that fail. */
  failing: string[] = [];
  readonly #targets: Record<string, unknown>;

  constructor(targets: readonly string[], resources: Record<string, unknown>) {
    super();
    for (const name of targets) this.cloud.accounts.set(name, new Account(name));
    this.#targets = Object.fromEntries(targets.map((name) => [name, { type: 'toy', account: name }]));
    const format: Format = {
      ...stackFormat,
      load: async (request) => {
        const source = await stackFormat.load(request);
        const declarations = source.declarations.map((one) => ({ ...one, ...this.extras[one.address.id] }));
        return { ...source, declarations, ...this.source };
      },
    };
    const platform = toyPlatform(this.cloud);
    const platforms = [...PLATFORMS, { name: 'toy', prefix: 'toy.', load: async () => platform }];
    this.world = { registry: createRegistry(platforms, [{ name: 'stack', load: async () => format }]) };
    this.cloud.intercept = (call) => {
      if (this.failing.includes(call)) throw new Error('it broke');
    };
    this.redeclare(resources);
  }

  redeclare(resources: Record<string, unknown>) {
    this.declare(resources, { targets: this.#targets });
  }

  /** Applies, and gives the writes that it made, each without its verb and kind. */
  async written(...args: string[]) {
    this.cloud.calls.length = 0;
    const ran = await this.run('apply', '--yes', ...args);
    return { ...ran, names: this.cloud.writes.map((call) => call.split(' ').slice(2).join(' ')) };
  }
}
