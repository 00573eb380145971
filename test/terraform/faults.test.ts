import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { TRUEUP } from '../../scripts/project.js';
import { describeWithTofu, TofuProject } from './bed.ts';

/** Makes a pet, runs a command, and makes another. */
const stepsAround = (command: string, version = 1) => `
resource "random_pet" "first" { keepers = { version = ${version} } }
resource "null_resource" "second" {
  triggers = { pet = random_pet.first.id }
  provisioner "local-exec" { command = ${JSON.stringify(command)} }
}
resource "random_pet" "third" { keepers = { second = null_resource.second.id } }
`;

describeWithTofu('an apply that does not finish', () => {
  const declare = (project: TofuProject, command: string, version?: number) =>
    project.declare({ site: { spec: { inline: stepsAround(command, version), env: { MARKS: project.folder } } } });
  const WAITS = '[ -e "$MARKS/go" ] || { touch "$MARKS/begun"; sleep 100; }';

  async function underWay(project: TofuProject) {
    const child = spawn(process.execPath, [TRUEUP, 'apply', '--yes'], {
      cwd: project.folder,
      env: project.env,
      stdio: 'ignore',
      detached: true,
    });
    const exited = once(child, 'exit');
    await expect.poll(() => project.has('begun')).toBe(true);
    project.write('go', '');
    return { child, exited };
  }
  const touched = async (project: TofuProject) =>
    (await project.nested('site'))?.map((line) => line.split('.')[1]).toSorted();

  it('keeps what it has made, in a first apply and in a later one', async () => {
    const project = new TofuProject();
    for (const version of [1, 2]) {
      expect((await declare(project, 'exit 1', version).run('apply', '--yes')).output).toContain(
        'local-exec provisioner error',
      );
      declare(project, 'true', version);
      expect(await touched(project)).toEqual(['second', 'third']);
      await project.apply();
      expect(await project.plan()).toEqual([]);
    }
  });

  it('can be destroyed', async () => {
    const project = declare(new TofuProject(), 'exit 1');
    await project.run('apply', '--yes');
    expect((await project.must('destroy', '--yes')).stdout).toContain('random_pet.first');
  });

  it.each(['SIGINT', 'SIGKILL'] as const)(
    'after a %s to trueup and all its group has saved its state, and leaves no process',
    async (signal) => {
      const project = declare(new TofuProject(), WAITS);
      const { child, exited } = await underWay(project);
      process.kill(-child.pid!, signal);
      await exited;
      await expect.poll(() => project.processes()).toEqual([]);
      expect(await touched(project)).toEqual(['second', 'third']);
      await project.apply();
      expect(await project.plan()).toEqual([]);
      expect(readdirSync(join(project.bed, 'cache/trueup/terraform/runs'))).toEqual([]);
    },
  );

  it('names what may be untracked when the binary itself was killed', async () => {
    const project = declare(new TofuProject(), WAITS);
    const { exited } = await underWay(project);
    const binary = project.processes().find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'tofu\n');
    process.kill(Number(binary), 'SIGKILL');
    await exited;
    await expect.poll(() => project.processes()).toEqual([]);
    expect((await project.must('plan')).stdout).toMatch(
      /null_resource\.second +\(an apply that was killed may have made it already\)/,
    );
  });

  it("does not force another's lock", async () => {
    const [theirs, ours] = [new TofuProject(), new TofuProject()];
    const spec = {
      inline: stepsAround(WAITS),
      env: { MARKS: theirs.folder },
      backend: { type: 'local', config: { path: theirs.path('shared.tfstate') } },
    };
    const { child, exited } = await underWay(theirs.declare({ site: { spec } }));
    const commands = await ours.commandsOf(async () =>
      expect((await ours.declare({ site: { spec } }).run('apply', '--yes')).output).toContain('state lock'),
    );
    expect(commands).not.toContain('force-unlock');
    child.kill('SIGINT');
    await exited;
  });
});
