import { join } from 'node:path';
import type { PlainMap } from '../../src/model/value.ts';
import { Project } from '../project.ts';

/** A stack of one manager's packages on this machine, whose home is a scratch folder. */
export class LocalStack extends Project {
  readonly #manager: string;

  constructor(manager: string, files: Record<string, string> = {}) {
    super(files);
    this.#manager = manager;
    this.env.HOME = join(this.folder, 'home');
  }

  /** Each spec by its name. */
  declare(packages: Record<string, PlainMap | 'absent'>) {
    const lines = Object.entries(packages).map(([name, spec], index) => {
      const own = spec === 'absent' ? { absent: true, spec: {} } : { spec };
      const resource = { type: 'host.package', ...own, spec: { name, manager: this.#manager, ...own.spec } };
      return `  p${index}: ${JSON.stringify(resource)}\n`;
    });
    this.write('trueup.yaml', `version: 1\nname: tools\nresources:\n${lines.join('')}`);
  }

  /** Applies that, and checks that nothing is left to do. */
  async reach(packages: Record<string, PlainMap | 'absent'>) {
    this.declare(packages);
    await this.apply();
    const left = await this.plan();
    if (left.length > 0) throw new Error(`the next plan is not empty: ${left.join(', ')}`);
  }
}
