import { config } from '../formats/forjar-harness.ts';
import { Project, type Ran } from '../project.ts';

export { yaml } from '../formats/forjar-harness.ts';

/** A forjar config whose files and tasks stay in its scratch folder, for which `HERE` stands. */
export class ForjarProject extends Project {
  constructor(text: string, files: Record<string, string> = {}) {
    super();
    for (const [name, content] of Object.entries({ 'forjar.yaml': config(text), ...files })) {
      this.write(name, content.replaceAll('HERE', this.folder));
    }
  }

  override run(...args: string[]): Promise<Ran> {
    return super.run(...args, '-f', 'forjar.yaml');
  }

  override async plan(...args: string[]) {
    return (await super.plan(...args)).map((line) => line.replace('@localhost', ''));
  }

  /** The lines that commands have appended to `log` since it was last asked for. */
  takeLog() {
    const lines = this.has('log') ? this.read('log').split('\n').filter(Boolean) : [];
    this.write('log', '');
    return lines;
  }
}
