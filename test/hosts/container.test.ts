import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { make } from '../../src/platforms/host/software/container/commands.ts';
import { findContainers } from '../../src/platforms/host/software/container/find.ts';
import type { Container } from '../../src/platforms/host/software/container/spec.ts';
import { containerType } from '../../src/platforms/host/software/container/type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { prepared, Subject } from '../../src/conformance/type-driver.ts';
import { Project } from '../project.ts';
import { connectTo, onHost, sharingConfig, unique } from './bed.ts';

// The real podman, set up for a host that is itself a container. Its only registry is a closed port of that host.
const SET_UP = String.raw`
mkdir -p /tmp/image/bin; cd /tmp/image; cat >bin/busybox; chmod 755 bin/busybox
for tool in sh sleep; do ln -s busybox bin/$tool; done
for library in $(ldd bin/busybox | grep -o '/[^ ]*'); do cp --parents -L $library .; done
printf '%s\n' 'trap exit TERM' 'sleep 1000 & wait' >serve
printf '%s\n' '[storage]' 'driver="vfs"' 'runroot="/run/containers/storage"' 'graphroot="/var/lib/containers/storage"' \
  >/etc/containers/storage.conf
printf '%s\n' '[containers]' 'cgroups="disabled"' 'default_sysctls=[]' 'default_ulimits=[]' 'keyring=false' \
  'log_driver="k8s-file"' '[engine]' 'cgroup_manager="cgroupfs"' 'events_logger="file"' >/etc/containers/containers.conf
tar -c . | podman import -q -c 'CMD ["sh", "/serve"]' -c 'ENV FROM=image' -c 'LABEL from=image' \
  -c 'VOLUME /cache' - localhost/app`;

const TEAR_DOWN = `podman rm -af; podman volume prune -f; podman rmi -af; ip link del podman0 || true
rm -r /tmp/image /etc/containers/storage.conf /etc/containers/containers.conf`;

beforeAll(() => onHost(SET_UP, { input: readFileSync('/bin/busybox') }).then(() => {}));
afterAll(() => onHost(TEAR_DOWN).then(() => {}));

const connect = () => connectTo({ sshConfig: sharingConfig() });

describeObjectType('host.container', containerType, () => {
  const spec = { name: unique('c'), image: 'app', network: 'host', env: { A: 'b' } };
  return {
    connect,
    spec,
    changedSpec: { ...spec, running: false },
    otherSpec: { ...spec, name: unique('c'), running: false },
    tamper: () => onHost(`podman stop ${spec.name}`),
    blind: (host) => host.close(),
  };
});

function stackOf(spec: string, more = '') {
  const target = JSON.stringify({ type: 'host', address: 'host1', sshConfig: sharingConfig() });
  const head = `version: 1\nsecrets: { word: { env: WORD } }\ntargets:\n  h: ${target}\nresources:\n`;
  return `${head}${more}  app:\n    type: host.container\n    target: h\n    spec:${spec}`;
}

function declared(fields: string, more?: string) {
  const name = unique('c');
  const lines = `name: ${name}\nimage: app\n${fields}`.split('\n').map((line) => `\n      ${line}`);
  const project = new Project({ 'trueup.yaml': stackOf(`${lines.join('')}\n`, more) });
  project.env.WORD = 'open-sesame';
  const inspect = async (field: string) => (await onHost(`podman inspect -f '{{.${field}}}' ${name}`)).trim();
  return { name, project, inspect };
}

describe('a container of podman', () => {
  it('is made with every field, replaced when one goes, and removed without its volumes', async () => {
    const volume = unique('v');
    const { name, project, inspect } = declared(String.raw`command: sh -c '. /serve' "it's"
env: { WORD: "${'$'}{{ secrets.word }}", LINES: "a\n'b' $c", PADDED: " #x= ", CONTAINER_HOST: nowhere, GONE: 1 }
ports: ["18080:80", "127.0.0.1:19000-19001:90-91/udp", 77]
volumes: ["/tmp/:/host:ro", "${volume}:/data", /scratch]
restart: on-failure:3
user: 1000
labels: { team: a b }`);
    const { output } = await project.apply();
    expect(await onHost(`podman exec ${name} sh -c 'printf "%s\\n" "$WORD" "$LINES" "$PADDED" "$FROM"'`)).toBe(
      "open-sesame\na\n'b' $c\n #x= \nimage\n",
    );
    expect(output + (await inspect('Config.CreateCommand'))).not.toContain('sesame');
    expect([await inspect('Config.Cmd'), await project.plan()]).toEqual(["[sh -c . /serve it's]", []]);

    project.edit('trueup.yaml', ', GONE: 1', '');
    expect(await project.plan()).toEqual(['replace app@h (source-changed)']);
    expect((await project.apply()).output).toContain('its unnamed volumes stay');
    expect([await inspect('Config.Env'), await project.plan()]).toEqual([expect.not.stringContaining('GONE'), []]);

    const volumes = await onHost('podman volume ls -q | sort');
    await project.must('destroy', '--yes');
    expect([await onHost(`podman ps -aqf name=${name}; podman volume ls -q | sort`)]).toEqual([volumes]);
    expect(volumes).toContain(volume);
  });

  it('has a hotfix captured in the words of its declaration', async () => {
    const { name, project } = declared('ports:\n  - "18081:80/tcp" # the site\nenv:\n  LEVEL: info');
    const source = project.read();
    await project.apply();
    await onHost(`podman rm -f ${name}; podman run -d --name ${name} -p 18081:80 -p 18082:81 -e LEVEL=debug app`);
    expect((await project.run('drift')).status).toBe(2);
    await project.capture();
    expect(project.read()).toBe(source.replace('info', 'debug').replace('site\n', 'site\n        - "18082:81"\n'));
    expect(await project.plan()).toEqual([]);

    await onHost(`podman stop ${name}`);
    await project.capture();
    expect([project.read().endsWith('debug\n      running: false\n'), await project.plan()]).toEqual([true, []]);
  });

  it('is restarted in place by a trigger, and outlives an image that cannot be pulled', async () => {
    const config = '  config: { type: host.file, spec: { path: config, content: one } }\n';
    const { project, inspect } = declared('network: host', config);
    project.edit('trueup.yaml', '    target: h', '    target: h\n    triggers: [config]');
    await project.apply();
    const [id, started] = [await inspect('Id'), await inspect('State.StartedAt')];
    project.edit('trueup.yaml', 'content: one', 'content: two');
    await project.apply();
    expect(await inspect('State.StartedAt')).not.toBe(started);

    project.edit('trueup.yaml', 'image: app', 'image: localhost:1/none');
    expect((await project.run('apply', '--yes')).output).toMatch(/pulling localhost:1\/none exited.*refused/s);
    expect([await inspect('Id'), await inspect('State.Running')]).toEqual([id, 'true']);
  });

  it('shows its last log lines if it dies at once, and stays its own', async () => {
    const { name, project } = declared('network: host\ncommand: [sh, -c, "echo no database >&2; exit 3"]');
    const { status, output } = await project.run('apply', '--yes');
    expect([status, output]).toEqual([1, expect.stringMatching(/exited at once with status 3:\s+no database/)]);
    expect(await project.plan()).toEqual(['update app@h (drift)']);
    await project.must('destroy', '--yes');
    expect(await onHost(`podman ps -aqf name=${name}`)).toBe('');
  });

  it('is not left behind if it cannot start', async () => {
    const { name, project } = declared('network: host\ncommand: [nothing]');
    expect((await project.run('apply', '--yes')).output).toMatch(/podman start exited.*not found/s);
    expect(await onHost(`podman ps -aqf name=${name}`)).toBe('');
  });

  it('is started, not made again, after a create that was cut short', async () => {
    const host = await connect();
    onTestFinished(() => host.close());
    const spec = prepared(containerType, { name: unique('c'), image: 'app', network: 'host' });
    const subject = new Subject(containerType, host, spec);
    await make(host, 'podman', spec as Container, subject.token);
    const half = await subject.read({ pending: { token: subject.token } });
    expect(half).toMatchObject({ attempt: 'unfinished' });
    const request = { ...subject.handle, spec, token: subject.token };
    const { outputs } = await containerType.create(host, request, subject.operation);
    expect(half).toMatchObject({ outputs });
    expect(await subject.read({ pending: { token: subject.token } })).toMatchObject({ attempt: 'finished' });
  });

  it('is found as a person would declare it', async () => {
    const [name, special, network] = [unique('c'), unique('c'), unique('n')];
    await onHost(`podman network create ${network}; podman create --name ${special} --read-only app
      podman create --name ${name} --network ${network} -p 18083:80 -v /tmp:/host:ro \
        -e A=b -l c=d --restart always app sleep 9`);
    const host = await connect();
    onTestFinished(() => onHost(`podman network rm -f ${network}`).then(() => host.close()));
    const { found, leftOut, unread } = await findContainers(host, [name, special, 'none'], { names: () => false });
    expect(found.map(({ spec }) => spec)).toEqual([
      {
        name,
        image: 'localhost/app:latest',
        command: ['sleep', '9'],
        ports: ['18083:80'],
        volumes: ['/tmp:/host:ro'],
        restart: 'always',
        network,
        env: { A: 'b' },
        labels: { c: 'd' },
        running: false,
      },
    ]);
    expect([leftOut[0]?.reason, unread]).toEqual([
      expect.stringContaining('--read-only'),
      [{ what: 'container none', reason: 'it does not exist' }],
    ]);
    const project = new Project({ 'trueup.yaml': stackOf(` ${JSON.stringify(found[0]?.spec)}\n`) });
    project.env.WORD = 'open-sesame';
    expect(await project.plan()).toEqual(['adopt app@h (exists)']);
  });
});
