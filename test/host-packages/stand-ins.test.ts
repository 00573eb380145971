import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { connectLocally } from '../../src/platforms/host/local/connect.ts';
import { packageType } from '../../src/platforms/host/packages/package.ts';
import { createContext } from '../../src/support/context.ts';
import { Subject } from '../../src/conformance/type-driver.ts';
import { Project } from '../project.ts';

// Neither apk nor Homebrew runs here. Each stand-in answers the calls that a test lists, in the real tool's format.

/** `answers` holds shell code by the tool's arguments. It runs in a scratch folder, where the file `state` is kept. */
function standIn(tool: string, state: string, answers: Record<string, string>) {
  const cases = Object.entries(answers).map(([words, code]) => `'${words}') ${code} ;;`);
  const script = `#!/bin/sh
    cd "\${0%/*}"; echo "$*" >>calls
    case "$*" in ${cases.join('\n')} *) echo "unexpected: $*" >&2; exit 1 ;; esac`;
  const project = new Project({ [tool]: script, state, calls: '' });
  chmodSync(project.path(tool), 0o755);
  const env = { PATH: `${project.folder}:${process.env.PATH}` };
  const local = connectLocally(project.folder, createContext({ cwd: project.folder, env }));
  const host: Host = {
    ...local,
    uid: 0,
    facts: { ...local.facts, osFamily: 'alpine' },
    query: (query) => local.query(query.replace('/lib/apk/db/installed', project.path('state'))),
  };
  return {
    subject: (spec: PlainMap) => new Subject(packageType, host, spec),
    calls: () => project.read('calls').trimEnd().split('\n'),
  };
}

describe('apk, against a stand-in', () => {
  const entry = (name: string, version: string, more = '') =>
    `C:Q1x=\nP:${name}\nV:${version}\n${more}F:usr\nR:file\n\n`;
  const policy = `printf 'jq policy:\\n  1.6-r1:\\n    /main\\n  1.7-r0:\\n    /main\\n  2.0-r0:\\n    @edge /edge\\n'`;

  it('is the manager of Alpine, and adds packages together once the lock is free', async () => {
    const locked = 'ERROR: Unable to lock database: temporary error (try again later)';
    const added = entry('jq', '1.6-r1') + entry('exim', '4-r0', 'p:cmd:exim=4-r0 mailer\n');
    const { subject, calls } = standIn('apk', entry('musl', '1.2-r0'), {
      update: `[ -e free ] || { touch free; echo '${locked}' >&2; exit 99; }`,
      'policy jq mailer': policy,
      'add --no-progress --simulate jq=1.6-r1 mailer': "echo '(1/2) Installing jq (1.6-r1)'",
      'add --no-progress jq=1.6-r1 mailer': `printf '${added}' >>state`,
    });
    const subjects = [subject({ name: 'jq', version: '1.6' }), subject({ name: 'mailer' })];
    const written = await Promise.all(
      subjects.map(({ link, spec, operation }) => packageType.create(link, { spec, token: '' }, operation)),
    );
    expect(written.map(({ outputs }) => outputs?.version)).toEqual(['1.6-r1', '4-r0']);
    expect(calls().filter((call) => call === 'update')).toHaveLength(2);
  });

  it('finds the newest version outside tagged repositories, and upgrades to it', async () => {
    const jq = standIn('apk', entry('jq', '1.6-r1'), {
      update: ':',
      'policy jq': policy,
      'policy --no-cache jq': policy,
      'add --upgrade --no-progress --simulate jq': "echo '(1/1) Upgrading jq (1.6-r1 -> 1.7-r0)'",
      'add --upgrade --no-progress jq': `printf '${entry('jq', '1.7-r0')}' >state`,
    }).subject({ name: 'jq', version: 'latest' });
    expect((await jq.present()).outdated).toBe('1.6-r1 is installed, and 1.7-r0 is on offer');
    await jq.update(jq.spec);
    expect((await jq.present()).outdated).toBeUndefined();
  });

  it('names the dependencies that a removal purges, and fails one that apk would not carry out', async () => {
    const { subject } = standIn('apk', entry('jq', '1.6-r1') + entry('oniguruma', '6-r0'), {
      'del --no-progress --simulate jq': "printf '(1/2) Purging jq (1.6-r1)\\n(2/2) Purging oniguruma (6-r0)\\n'",
      'del --no-progress jq': ': >state',
      'del --no-progress --simulate oniguruma':
        "printf 'World updated, but the following packages are not removed due to:\\n  oniguruma: jq\\n\\nOK\\n'",
    });
    await expect(subject({ name: 'oniguruma' }).delete()).rejects.toThrow('other packages need:\n  oniguruma: jq');
    const jq = subject({ name: 'jq' });
    const planned = await jq.present();
    await expect(jq.delete(planned)).rejects.toThrow('it would remove the package oniguruma');
    expect((await planned.losses?.())?.identities).toEqual(['package oniguruma']);
    await jq.delete(planned);
    expect((await jq.read()).status).toBe('absent');
  });

  it('removes nothing if it cannot read the dry run', async () => {
    const { subject } = standIn('apk', entry('jq', '1.6-r1'), {
      'del --no-progress --simulate jq': "echo 'Going: jq oniguruma'",
      'del --no-progress jq': ': >state',
    });
    await expect(subject({ name: 'jq' }).delete()).rejects.toThrow('does not say that it would remove jq');
  });

  it('fixes a package whose script failed', async () => {
    const jq = standIn('apk', entry('jq', '1.6-r1', 'f:s\n'), {
      update: ':',
      'policy jq': policy,
      'fix --no-progress --simulate jq': ':',
      'fix --no-progress jq': `printf '${entry('jq', '1.6-r1')}' >state`,
    }).subject({ name: 'jq' });
    expect((await jq.present()).outdated).toBe('it is marked as broken');
    await jq.update(jq.spec);
    expect((await jq.present()).outdated).toBeUndefined();
  });
});

describe('brew, against a stand-in', () => {
  const info = (installed: string[], more = {}) => {
    const formula = {
      name: 'ripgrep',
      full_name: 'ripgrep',
      tap: 'homebrew/core',
      aliases: ['rg'],
      versions: { stable: '14.1.0' },
      revision: 1,
      installed: installed.map((version) => ({ version })),
      linked_keg: installed.at(-1) ?? null,
      pinned: false,
      outdated: installed.length > 0 && !installed.includes('14.1.0_1'),
    };
    return JSON.stringify({ formulae: [{ ...formula, ...more }], casks: [] });
  };
  const none = '{"formulae":[],"casks":[]}';
  const brewWith = (state: string) =>
    standIn('brew', state, {
      'info --json=v2 --formula --installed': 'cat state',
      'info --json=v2 --formula rg': `echo '${info([])}'`,
      'update --quiet': ':',
      'install --formula rg': `echo '${info(['14.1.0_1'])}' >state`,
      'install --formula ripgrep': `echo '${info(['13.0.0', '14.1.0_1'])}' >state`,
      'uninstall --force --formula ripgrep': `[ -n "$HOMEBREW_NO_AUTOREMOVE" ] && echo '${none}' >state`,
    });

  it('installs by an alias, only the version that it has, and removes without autoremove', async () => {
    const { subject } = brewWith(none);
    const old = subject({ name: 'rg', manager: 'brew', version: '13.0.0' });
    await expect(old.create()).rejects.toThrow('version 13.0.0 of rg is not on offer; brew has 14.1.0_1');
    const rg = subject({ name: 'rg', manager: 'brew', version: '14.1.0' });
    await rg.create();
    expect(await rg.present()).toMatchObject({ value: { version: '14.1.0' }, canonical: 'brew package ripgrep' });
    await rg.delete();
    expect((await rg.read()).status).toBe('absent');
  });

  it('upgrades to latest, unless the formula is pinned', async () => {
    const spec = { name: 'rg', manager: 'brew', version: 'latest' };
    const free = brewWith(info(['13.0.0'])).subject(spec);
    expect((await free.present()).outdated).toBe('13.0.0 is installed, and 14.1.0_1 is on offer');
    expect((await free.update(spec)).outputs).toEqual({ version: '14.1.0_1' });
    const pinned = brewWith(info(['13.0.0'], { pinned: true })).subject(spec);
    await expect(pinned.update(spec)).rejects.toThrow('release it with "brew unpin"');
  });
});
