import { chmodSync, existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { SELDOM_COLLECTING } from '../../scripts/project.js';
import { offlineTofu, TOFU } from '../../scripts/tofu-bed.js';
import { lacksFile } from '../needs.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

export const describeWithTofu = (name: string, suite: () => void) =>
  describe.skipIf(lacksFile(TOFU, 'OpenTofu'))(name, () => {
    suite();
  });

/** Writes `text` into the file `path`. */
export const WRITER = `
variable "path" { type = string }
variable "text" { default = "hello" }
resource "local_file" "it" {
  filename = var.path
  content  = var.text
}
output "size" { value = length(var.text) }
`;

/** A stack of workspaces, with an OpenTofu that is offline and notes each command that it is given. */
export class TofuProject extends Project {
  readonly bed = scratchFolder();

  constructor(files: Record<string, string> = {}, ...prefixes: string[]) {
    super(files);
    const offline = offlineTofu(this.bed, ...prefixes);
    const spy = scratchFolder({ tofu: `#!/bin/sh\necho "$1" >>${this.bed}/commands\nexec ${TOFU} "$@"\n` });
    chmodSync(join(spy, 'tofu'), 0o755);
    Object.assign(this.env, offline, SELDOM_COLLECTING, { PATH: `${spy}:${offline.PATH}`, HOME: this.bed });
  }

  /** Each entry is a workspace's keys, with `spec` among them. `rest` goes at the top of the stack file. */
  declare(entries: Record<string, object>, rest: object = {}) {
    const resources = Object.entries(entries).map(([id, entry]) => [id, { type: 'terraform.workspace', ...entry }]);
    this.write(
      'trueup.yaml',
      JSON.stringify({ version: 1, ...rest, resources: Object.fromEntries(resources) }, undefined, 2),
    );
    return this;
  }

  writer(values: object = {}, more: object = {}) {
    return { spec: { inline: WRITER, values: { path: this.path('out.txt'), ...values }, ...more } };
  }

  async commandsOf(work: () => Promise<unknown>) {
    const all = () =>
      existsSync(join(this.bed, 'commands')) ? readFileSync(join(this.bed, 'commands'), 'utf8').trim().split('\n') : [];
    const before = all().length;
    await work();
    return all().slice(before);
  }

  async nested(address: string, ...args: string[]) {
    return (await this.change(address, ...args)).nested?.map(({ action, address: inner }) => `${action} ${inner}`);
  }

  /** The text of every file that trueup has written, here or in its cache. */
  everythingStored() {
    const files = [this.path('.trueup'), join(this.bed, 'cache')].flatMap((folder) =>
      readdirSync(folder, { recursive: true, withFileTypes: true }),
    );
    return files
      .filter((each) => each.isFile())
      .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
      .join('\n');
  }

  /** The ids of the processes that work in its cache. */
  processes() {
    return readdirSync('/proc').filter((pid) => {
      try {
        return /^\d+$/.test(pid) && realpathSync(`/proc/${pid}/cwd`).startsWith(this.bed);
      } catch {
        return false;
      }
    });
  }
}
