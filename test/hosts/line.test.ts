import { describe, expect, it } from 'vitest';
import { describeLineType } from '../host-text/line-contract.ts';
import { afterTest, HostStack } from './accounts-bed.ts';
import { newBusyBoxUser, onHost, sshSite } from './bed.ts';

const line = (fields: string) => `type: host.line, spec: { ${fields} }`;

describeLineType('over SSH', sshSite);

describe('a line on a host', () => {
  it("is checked by sshd, keeps the file's owner, and is captured", async () => {
    const { folder, sh } = await sshSite();
    await sh('cp /etc/ssh/sshd_config f; echo "Match User x" >>f; chown daemon:mail f; chmod 640 f');
    const common = `path: ${folder}/f, before: '^Match ', validate: 'sshd -t -f %s'`;
    const stack = new HostStack({
      tries: line(`${common}, line: MaxAuthTries 3, match: '^#?MaxAuthTries '`),
      block: line(`${common}, name: limits, block: "LoginGraceTime 20\\n"`),
      bad: line(`${common}, line: NoSuchOption 1`),
    });
    expect(await stack.complaint()).toContain('Bad configuration option: NoSuchOption');
    expect(await sh('stat -c "%U %G %a" f; grep -c -e NoSuch -e "^MaxAuthTries 3" f; tail -n 2 f')).toBe(
      'daemon mail 640\n1\n# END trueup: limits\nMatch User x\n',
    );
    stack.edit('trueup.yaml', 'NoSuchOption 1', 'UseDNS no');
    await stack.converge();
    await sh('sed -i "s/Tries 3/Tries 4/; s/Time 20/Time 30/" f');
    await stack.captures(['Tries 3', 'Tries 4'], ['Time 20', 'Time 30']);
  });

  it('is written with BusyBox, through a symlink', async () => {
    const user = await newBusyBoxUser();
    const { folder, sh } = await sshSite({ user });
    await sh('echo a >f; ln -s f link');
    await new HostStack({ it: line(`path: ${folder}/link, line: b`) }, { user }).converge();
    expect(await sh('cat f; readlink link')).toBe('a\nb\nf\n');
  });

  it.each([
    ['read-only', 'mount -o remount,bind,ro "$PWD"'],
    ['no space', 'cat /dev/zero >rest 2>/dev/null || true'],
  ])('leaves the file whole on a file system that says "%s"', async (complaint, script) => {
    const { folder, sh } = await sshSite();
    await onHost(`mount -t tmpfs -o size=64k none ${folder}`);
    afterTest(`umount ${folder}`);
    await sh(`echo a >f; ${script}`);
    const { status, output } = await new HostStack({ it: line(`path: ${folder}/f, line: b`) }).run('apply', '--yes');
    expect([status, output.toLowerCase()]).toEqual([1, expect.stringContaining(complaint)]);
    expect(await sh('cat f; ls -A | grep -v rest')).toBe('a\nf\n');
  });
});
