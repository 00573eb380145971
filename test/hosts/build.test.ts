import { readdirSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../src/model/bytes.ts';
import { describeBuildContract } from '../host-software/build-contract.ts';
import { sshSite } from './bed.ts';
import { Deployment, hostAt } from './deployment.ts';

describeBuildContract('over SSH', sshSite);

const BYTES = 20 * 2 ** 20 + 1;

const stackOf = (builder: string, targets: string) => (remote: string) =>
  `
version: 1
targets:
  one: ${hostAt('host1')}
  two: ${hostAt('host2')}
resources:
  app:
    type: host.build
    target: ${builder}
    spec:
      command: head -c ${BYTES} /dev/urandom >app; sha256sum <app >sum
      cwd: ${builder === 'local' ? '.' : remote}
      artifact: app
  installed:
    type: host.file
    target: ${targets}
    spec:
      path: ${remote}/bin/app
      mode: "0755"
      content: \${{ resources.app.outputs.content }}
`;

describe('a large binary artifact', () => {
  it('goes from one host to another and to its own, and never into the state', async () => {
    const project = await Deployment.of(stackOf('one', '[one, two]'));
    await project.apply();
    const sum = await project.sh('cat sum');
    expect(sum).not.toContain(sha256(''));
    expect([await project.onBoth('sha256sum <bin/app'), await project.plan()]).toEqual([[sum, sum], []]);
    const state = readdirSync(project.path('.trueup'), { recursive: true, encoding: 'utf8' });
    expect(Math.max(...state.map((name) => statSync(project.path(`.trueup/${name}`)).size))).toBeLessThan(50_000);

    await project.sh('echo patch >>bin/app', 'host2');
    expect(await project.plan()).toEqual(['update installed@two (drift)']);
    await project.apply();
    expect(await project.sh('sha256sum <bin/app', 'host2')).toBe(sum);
  });

  it('goes from the local machine to a host', async () => {
    const project = await Deployment.of(stackOf('local', 'two'));
    await project.apply();
    expect([await project.sh('sha256sum <bin/app', 'host2'), await project.plan()]).toEqual([project.read('sum'), []]);
  });
});
