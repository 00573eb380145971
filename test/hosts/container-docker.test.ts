import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { newUser, onHost, sharingConfig } from './bed.ts';

/** A project on a host where `docker` is a stand-in. */
async function projectOf(resources: string) {
  const user = await newUser({ login: 'PATH=$HOME/bin:$PATH' });
  const input = readFileSync(new URL('docker-stand-in.py', import.meta.url));
  await onHost('mkdir bin; cat >bin/docker; chmod 755 bin/docker', { user, input });
  const target = JSON.stringify({ type: 'host', address: 'host1', user, sshConfig: sharingConfig() });
  const project = new Project({ 'trueup.yaml': `version: 1\ntargets:\n  h: ${target}\nresources:\n${resources}` });
  return { project, sh: (script: string) => onHost(script, { user }) };
}

const WEB = `  web:
    type: host.container
    target: h
    spec:
      name: web
      image: nginx
      ports: ["8080:80", 53/udp]
      volumes: [data:/data, "/srv:/srv:ro"]
      network: bridge
      restart: unless-stopped
`;
const OTHER = '  other: { type: host.container, target: h, spec: { name: other, image: nginx, running: false } }\n';

describe('a container of a stand-in for docker', () => {
  it('is made, and then read with all others in one call', async () => {
    const { project, sh } = await projectOf(WEB);
    await project.apply();
    project.write('trueup.yaml', project.read() + OTHER);
    await project.apply();
    await sh('rm docker.calls');
    project.edit('trueup.yaml', 'image: nginx', 'image: docker.io/library/nginx:latest');
    expect(await project.plan()).toEqual([]);
    expect(await sh('cat docker.calls')).toMatch(/^container inspect (web other|other web)\nimage inspect .*\n$/);
  });

  it('is adopted, and has what somebody added captured, with nothing of the image', async () => {
    const { project, sh } = await projectOf(WEB);
    const source = project.read();
    const options = '--publish=53/udp --publish=8080:80 --volume=/srv:/srv:ro --volume=data:/data';
    const run = (more: string) =>
      sh(`docker create --name=web --restart=unless-stopped ${options} ${more} nginx:latest; docker start web`);
    await run('');
    expect(await project.plan()).toEqual(['adopt web@h (exists)']);
    await project.apply();
    await sh('docker rm web');
    await run('--env=LEVEL=debug');
    await project.capture();
    expect([project.read(), await project.plan()]).toEqual([`${source}      env:\n        LEVEL: debug\n`, []]);
  });

  it('is not taken for absent while the daemon is down, nor made with a runtime that is missing', async () => {
    const { project, sh } = await projectOf(WEB.replace('name: web', 'name: web\n      runtime: docker'));
    await sh('touch docker.down');
    expect(await project.plan()).toEqual(['blocked web@h (read-failed)']);
    expect((await project.run('plan')).output).toContain('Is the docker daemon running?');
    await sh('rm bin/docker');
    expect(await project.plan()).toEqual(['blocked web@h (unsupported-kind)']);
    expect((await project.run('plan')).output).toContain('the host has no docker');
  });

  it('is not mistaken for another whose id starts with its name', async () => {
    const { project, sh } = await projectOf(OTHER.replace('name: other', 'name: db'));
    await sh(`docker create --name=web nginx; sed -i 's/"Id": "../"Id": "db/' docker.json`);
    expect(await project.plan()).toEqual(['create other@h (new)']);
  });
});
