import { describe, expect, it } from 'vitest';
import { cronType } from '../../src/platforms/host/accounts/cron.ts';
import { describeObjectType } from '../conformance/type.ts';
import { accountName, adopting, connect, existingUser, find, HostStack, hide } from './accounts-bed.ts';
import { newUser, onHost } from './bed.ts';

const job = (name: string, user: string, schedule: string, command: string) =>
  `type: host.cron, spec: { name: ${name}, user: ${user}, schedule: "${schedule}", command: "${command}" }`;

/** A new user with this crontab. `text` is what cron itself reads, less Debian's heading. */
async function crontabOf(text?: string) {
  const user = await existingUser('-M');
  if (text !== undefined) await onHost(`crontab -u ${user} -`, { input: Buffer.from(text, 'latin1') });
  return {
    user,
    text: async () =>
      Buffer.from(await onHost(`tail -n +4 /var/spool/cron/crontabs/${user} | base64`), 'base64').toString('latin1'),
    sed: (script: string) => onHost(`crontab -u ${user} -l | sed '${script}' | crontab -u ${user} -`),
  };
}

describeObjectType('host.cron', cronType, async () => {
  const { user, sed } = await crontabOf();
  const spec = {
    name: 'a "job" of mine',
    user,
    schedule: '*/5  1-3 * jan mon,5',
    command: String.raw`echo 'é' \% "$x" \n`,
  };
  return {
    connect,
    spec,
    changedSpec: { ...spec, schedule: '@daily', enabled: false },
    otherSpec: { ...spec, name: 'a' },
    tamper: () => sed('s/1-3/4/'),
    blind: (host) => host.close(),
  };
});

describe('a job', () => {
  const OTHERS = 'MAILTO=""\n# caf\xe9\r\n\n5 5 * * *\ttr -d "\\r"  \n';

  it('is replaced and removed exactly, beside one with a longer name', async () => {
    const { user, text } = await crontabOf(OTHERS);
    const db = job('backup-db', user, '0 2 * * *', 'dump');
    const stack = new HostStack({ db, files: job('backup', user, '0 1 * * *', 'copy') });
    await stack.converge();
    stack.edit('trueup.yaml', '"copy"', '"copy +%F"');
    expect((await stack.converge()).output).toContain('cron ends the command at its first "%"');
    const dbLines = '# trueup: backup-db\n0 2 * * * dump\n\n';
    expect((await text()).replace(dbLines, '')).toBe(`${OTHERS}# trueup: backup\n0 1 * * * copy +%F\n\n`);
    stack.declare({ db });
    await stack.converge();
    expect(await text()).toBe(OTHERS + dbLines);
    await stack.must('destroy', '--yes');
    expect(await text()).toBe(OTHERS);
  });

  it('is captured when it is edited, replaced below itself, or commented out', async () => {
    const { user, sed, text } = await crontabOf();
    const stack = new HostStack({ it: job('it', user, '0 1 * * *', 'copy') });
    await stack.converge();
    await sed('s/^0 1 .*/0 4 * * 1 other/');
    await stack.captures(['0 1 * * *', '0 4 * * 1'], ['copy', 'other']);
    await sed('s/^0 4.*/#&\\n@daily third/');
    await stack.captures(['0 4 * * 1', '@daily'], ['other', 'third']);
    await sed('/^#0/d; s/^@/#@/');
    expect(await stack.plan()).toEqual(['update it@web (drift)']);
    await stack.captures(['"third"', '"third", enabled: false']);
    stack.edit('trueup.yaml', ', enabled: false', '');
    await stack.converge();
    expect(await text()).toBe('# trueup: it\n@daily third\n\n');
  });

  it('does not take the next job for itself when its line is deleted', async () => {
    const { user, sed, text } = await crontabOf();
    const stack = new HostStack({ it: job('it', user, '@daily', 'ours') });
    await stack.converge();
    await sed('/ours/d; $a @daily theirs');
    await stack.converge();
    expect(await text()).toBe('# trueup: it\n@daily ours\n\n@daily theirs\n');
  });

  it('that forjar wrote is adopted, and changes with the copy that forjar left running', async () => {
    const markers = (name: string) => `# forjar:${name}\n# forjar-cmd:${name}\n`;
    const db = `${markers('backup-db')}0 2 * * * dump\n`;
    const { user, text } = await crontabOf(`\n0 1 * * * copy\n${markers('backup')}0 1 * * * copy\n${db}`);
    const stack = new HostStack({ it: job('backup', user, '0 1 * * *', 'copy') });
    expect(await stack.plan()).toEqual(['adopt it@web (exists)']);
    stack.edit('trueup.yaml', '0 1', '0 3');
    await stack.converge();
    expect(await text()).toBe(`\n${markers('backup')}0 3 * * * copy\n${db}`);
    stack.declare({ it: `type: host.cron, absent: true, spec: { name: backup, user: ${user} }` });
    await stack.converge();
    expect(await text()).toBe(`\n${db}`);
  });

  it('is in the crontab of the login unless it names a user, who may be made in the same run', async () => {
    const [login, made] = [await newUser({ sudo: true, login: 'export LANG=de_DE.UTF-8' }), accountName()];
    const stack = new HostStack(
      {
        own: 'type: host.cron, spec: { name: own, schedule: "@daily", command: a }',
        named: job('named', login, '@daily', 'b'),
        other: job('other', `${made}, sudo: true`, '@daily', 'c'),
        user: `type: host.user, spec: { name: ${made}, sudo: true }`,
      },
      { user: login },
    );
    await stack.converge();
    const jobs = `for user in ${login} ${made}; do crontab -u $user -l | grep ^@ | sort; done`;
    expect(await onHost(jobs)).toBe('@daily a\n@daily b\n@daily c\n');
    await stack.must('destroy', '--yes');
    expect(await onHost(`crontab -u ${login} -l 2>&1 || true`)).toBe(`no crontab for ${login}\n`);

    stack.declare({ it: job('it', made, '@daily', 'a') });
    expect(await stack.plan()).toEqual(['blocked it@web (read-failed)']);
  });

  it('that crontab refuses fails alone', async () => {
    const { user, text } = await crontabOf();
    const stack = new HostStack({
      long: job('long', user, '@daily', 'x'.repeat(2000)),
      fine: job('fine', user, '@daily', 'a'),
      lost: job('lost', accountName(), '@daily', 'a'),
    });
    const { output } = await stack.run('apply', '--yes');
    expect(output).toContain('command too long');
    expect(output).toContain('there is no user');
    expect(await text()).toBe('# trueup: fine\n@daily a\n\n');
  });

  it('says so on a host without cron', async () => {
    await hide('/usr/bin/crontab');
    expect(await new HostStack({ it: job('it', 'root', '@daily', 'a') }).complaint()).toContain(
      'this host has no "crontab"',
    );
  });
});

describe('a job without a marker', () => {
  const TABLE =
    'A=1\n0 1 * * *  /bin/sync.sh a\n0 9 * * * /bin/sync.sh a\n# 5 jobs are too many here\n# trueup: old\n#@daily x\n';

  it('is imported without a write, followed through live edits, and marked by its first change', async () => {
    const { user, sed, text } = await crontabOf(TABLE);
    const { found } = await find('cron', [user]);
    expect(found.map(({ spec }) => spec)).toEqual([
      { name: 'old', user, schedule: '@daily', command: 'x', enabled: false },
      { name: 'sync', user, schedule: '0 1 * * *', command: '/bin/sync.sh a' },
      { name: 'sync-2', user, schedule: '0 9 * * *', command: '/bin/sync.sh a' },
    ]);
    const stack = await adopting(found);
    expect(await text()).toBe(TABLE);

    await sed('s/^0 1/0 2/');
    await stack.captures(['0 1 *', '0 2 *']);
    await sed('/^0 2/s/a$/b/');
    await stack.captures(['sync.sh a', 'sync.sh b']);
    stack.edit('trueup.yaml', '0 9 * * *', '@weekly');
    await stack.converge();
    expect(await text()).toContain('A=1\n0 2 * * *  /bin/sync.sh b\n# trueup: sync-2\n@weekly /bin/sync.sh a\n\n# 5');
  });

  it('is not mistaken for its lookalike once it is deleted', async () => {
    const { user, sed, text } = await crontabOf('0 1 * * * sync\n0 9 * * * sync\n');
    const stack = new HostStack({ it: job('it', user, '0 1 * * *', 'sync') });
    await stack.converge();
    await sed('1d');
    await stack.converge();
    expect(await text()).toBe('0 9 * * * sync\n# trueup: it\n0 1 * * * sync\n\n');
  });
});
