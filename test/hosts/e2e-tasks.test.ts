import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { newWatchedUser, unique } from './bed.ts';
import { Deployment, hostAt } from './deployment.ts';

/** `build` reads the source and drops its comments; `restart` follows what `build` makes. */
const pipeline = (remote: string) => `
version: 1
targets:
  web1: ${hostAt('host1')}
  web2: ${hostAt('host2')}
resources:
  restart:
    type: host.task
    target: [web1, web2]
    triggers: [build]
    spec: { cwd: ${remote}, command: "test ! -e broken; echo restart >>log" }
  build:
    type: host.task
    target: [web1, web2]
    spec:
      cwd: ${remote}
      command: grep -hv '^#' src/*.txt >built; echo build >>log
      inputs: ["src/*.txt"]
      outputs: [built]
  source:
    type: host.file
    target: [web1, web2]
    spec: { path: ${remote}/src/main.txt, content: "one\\n" }
    overrides:
      web2: { content: "two\\n" }
`;

const TAKE_LOG = 'xargs <log; : >log';

describe('tasks on two hosts', () => {
  async function built() {
    const project = await Deployment.of(pipeline);
    await project.apply();
    expect(await project.onBoth(`cat built; ${TAKE_LOG}`)).toEqual(['one\nbuild restart\n', 'two\nbuild restart\n']);
    return project;
  }

  it('run again only where an input changed, and trigger only if an output did', async () => {
    const project = await built();
    project.edit('trueup.yaml', '"two', '"three');
    await project.apply();
    expect(await project.onBoth(TAKE_LOG)).toEqual(['\n', 'build restart\n']);

    project.edit('trueup.yaml', '"one', String.raw`"# a note\none`);
    await project.apply();
    expect(await project.onBoth(TAKE_LOG)).toEqual(['build\n', '\n']);
    expect(await project.plan()).toEqual([]);
  });

  it('are drift where an output is altered', async () => {
    const project = await built();
    await project.sh('echo tampered >built', 'host2');
    expect((await project.run('drift')).status).toBe(2);
    expect(await project.change('build@web2')).toMatchObject({ action: 'run', reason: 'stale' });
    await project.apply();
    expect(await project.onBoth('cat built; grep -c build log || true')).toEqual(['one\n0\n', 'two\n1\n']);
    await project.must('drift');
  });

  it('keep a trigger owed on the host where it failed', async () => {
    const project = await built();
    await project.onBoth('echo more >src/more.txt');
    await project.sh('touch broken');
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(await project.onBoth(TAKE_LOG)).toEqual(['build\n', 'build restart\n']);

    await project.sh('rm broken');
    await project.apply();
    expect(await project.onBoth(TAKE_LOG)).toEqual(['restart\n', '\n']);
  });
});

/** The hosts are containers, so their processes are among these. */
function allArguments() {
  const read = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    } catch {
      return 'it has ended';
    }
  };
  return readdirSync('/proc').filter(Number).map(read).join('\n');
}

describe('a secret in content, a command and a variable', () => {
  it('reaches the host, and no argument list on either machine, no output and no state', async () => {
    const [user, secret] = [await newWatchedUser(), unique('secret-')];
    const stack = (remote: string) => `
version: 1
secrets: { key: { env: KEY } }
targets:
  web: ${hostAt('host1', { user })}
resources:
  small: { type: host.file, target: web, spec: { path: ${remote}/small, content: "\${{ secrets.key }}" } }
  checked:
    type: host.file
    target: web
    spec: { path: ${remote}/checked, content: "\${{ secrets.key }}", validate: test -s %s }
  task:
    type: host.task
    target: web
    spec:
      cwd: ${remote}
      env: { KEY: "\${{ secrets.key }}" }
      command: |
        printf %s "$KEY" '\${{ secrets.key }}' | tee used
        sh -c 'until test -e go; do sleep 0.05; done # in ${remote}'
`;
    const project = await Deployment.of(stack, user);
    project.env.KEY = secret;
    const { ended } = project.start('apply', '--yes');

    await expect.poll(allArguments).toContain(`done # in ${project.remote}`);
    const whileRunning = allArguments();
    await project.sh('touch go');
    const applied = await ended;

    expect(applied.status).toBe(0);
    expect(await project.sh('cat small checked used')).toBe(secret.repeat(4));
    expect(whileRunning).toContain(`-l ${user} host1 echo trueup-route $SSH_CONNECTION; exec sh`);
    const onTheHost = await project.sh(`cat /home/${user}/arguments`);
    const state = readdirSync(project.path('.trueup'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'latin1'));
    expect([whileRunning, onTheHost, applied.output, ...state].join()).not.toContain(secret);
  });
});
