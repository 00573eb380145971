import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { isVersion } from '../../src/platforms/host/packages/inventory.ts';
import { MANAGERS } from '../../src/platforms/host/packages/managers.ts';
import { packageType } from '../../src/platforms/host/packages/package.ts';
import { prepared } from '../../src/conformance/type-driver.ts';

const prepare = (spec: PlainMap) => prepared(packageType, spec);

describe('a spec', () => {
  it.each([
    '',
    '-y',
    'a b',
    'a\n',
    'a\0',
    'lib*',
    '?installed',
    '~i',
    'a=1',
    'a/stable',
    './a',
    'a.deb',
    'a.rpm',
    '@web',
    'a:i386-',
  ])('refuses the name %j, whichever the manager', (name) => {
    for (const manager of ['apt', 'dnf', 'apk', 'cargo'])
      expect(() => prepare({ name, manager })).toThrow('is not the name of a package');
  });

  it.each<[PlainMap, string]>([
    [{ version: 1.1 }, 'the version 1.1 is ambiguous'],
    [{ version: '>=1.2' }, 'is not a version'],
    [{ version: '1.*' }, 'is not a version'],
    [{ version: '' }, 'is not a version'],
    [{ source: '/src' }, 'only cargo installs from a "source"'],
    [{ manager: 'cargo', source: '/src', version: 'latest' }, 'has no "latest"'],
    [{ manager: 'cargo', source: 'src' }, 'must be absolute'],
    [{ manager: 'brew', name: 'formula.rb' }, 'is not the name'],
    [{ manager: 'uv', name: 'tool[extra]' }, 'is not the name'],
  ])('refuses %j', (spec, message) => {
    expect(() => prepare({ name: 'tool', ...spec })).toThrow(message);
  });

  it.each<[PlainMap, string]>([
    [{ name: 'g++' }, 'package g++'],
    [{ name: 'g++', manager: 'apt' }, 'package g++'],
    [{ name: 'libc6:amd64' }, 'package libc6:amd64'],
    [{ name: 'NetworkManager', manager: 'dnf' }, 'package NetworkManager'],
    [{ name: 'ripgrep', manager: 'cargo' }, 'cargo package ripgrep'],
    [{ name: 'Ansible_Core', manager: 'uv' }, 'uv package ansible-core'],
    [{ name: 'owner/tap/node@22', manager: 'brew' }, 'brew package owner/tap/node@22'],
  ])('%j is %s', (spec, identity) => {
    expect(packageType.identity?.of(prepare(spec))).toBe(identity);
  });
});

it.each([
  [
    'apt',
    '1:2.4.0-3+deb12u1',
    ['1:2.4.0-3+deb12u1', '2.4.0-3+deb12u1', '1:2.4.0', '2.4.0', '2.4'],
    ['2', '2:2.4.0', '2.4.0-3', '1'],
  ],
  ['apt', '1.10-1', ['1.10'], ['1.1', '1.']],
  ['apk', '1.2.3-r4', ['1.2.3', '1.2.3-r4'], ['1.2', '1.2.3-r1']],
  ['cargo', '1.0.0-beta.1', ['1.0.0-beta.1'], ['1.0.0']],
] as const)('knows the spellings of the %s version %s', (manager, version, spellings, others) => {
  expect([...spellings, ...others].filter((text) => isVersion(text, version, MANAGERS[manager]))).toEqual(spellings);
});
