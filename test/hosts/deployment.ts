import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { BINARY } from '../cli/built.ts';
import { Project, type Ran } from '../project.ts';
import { bedConfig, onHost, sharingConfig, unique } from './bed.ts';

const HOSTS = ['host1', 'host2'];

/** A target's settings, on one line. Unless they name a configuration, it uses a login that is already open. */
export function hostAt(address: string, settings: PlainMap = {}) {
  return JSON.stringify({ type: 'host', address, sshConfig: sharingConfig(), ...settings });
}

/** A project that the built trueup runs as a process, with a folder of the same name on each host. */
export class Deployment extends Project {
  readonly remote = unique('/srv/test-');

  /** `stack` is given the remote folder, which belongs to `owner` on host1. */
  static async of(stack: (remote: string) => string, owner = 'root') {
    const deployment = new Deployment();
    const { remote } = deployment;
    await Promise.all([onHost(`install -d -o ${owner} ${remote}`), onHost(`mkdir ${remote}`, { host: 'host2' })]);
    onTestFinished(async () => {
      await Promise.all(HOSTS.map((host) => onHost(`rm -rf ${remote}`, { host })));
    });
    deployment.write('trueup.yaml', stack(remote).trimStart());
    return deployment;
  }

  /** trueup leads a process group, as it would at a terminal. */
  start(...args: string[]) {
    const child = spawn(process.execPath, [BINARY, ...args], { cwd: this.folder, env: this.env, detached: true });
    onTestFinished(() => void child.kill('SIGKILL'));
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([stdout, stderr]): Ran => ({ status: child.exitCode ?? -1, stdout, stderr, output: stdout + stderr }),
    );
    return { child, ended };
  }

  override async run(...args: string[]) {
    const ran = await this.start(...args).ended;
    if (/fault in trueup|fault of its own/.test(ran.output)) throw new Error(ran.output);
    return ran;
  }

  /** Runs shell code as root in the remote folder, without trueup. */
  sh(script: string, host = 'host1') {
    return onHost(`cd ${this.remote}; ${script}`, { host });
  }

  onBoth(script: string) {
    return Promise.all(HOSTS.map((host) => this.sh(script, host)));
  }

  /** Writes the bed's configuration into the project, after lines that take precedence over it. */
  configureSsh(...lines: string[]) {
    this.write('ssh_config', [...lines, 'Host *', readFileSync(bedConfig(), 'utf8')].join('\n'));
  }
}
