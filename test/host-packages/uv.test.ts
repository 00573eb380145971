import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { condaPrefix, UV } from '../../scripts/conda.js';
import { lacks, lacksFile } from '../needs.ts';
import { LocalStack } from './local-stack.ts';

const BIN = join(condaPrefix(UV), 'bin');

/** Its index is the folder `index`, and it is offline. */
class UvStack extends LocalStack {
  constructor() {
    super('uv');
    Object.assign(this.env, {
      PATH: `${BIN}:${process.env.PATH}`,
      UV_DEFAULT_INDEX: this.path('index'),
      UV_OFFLINE: '1',
      UV_NO_CONFIG: '1',
      UV_PYTHON_DOWNLOADS: 'never',
    });
  }

  /** Publishes `say-hi`, which prints its version. */
  publish(version: string) {
    const [info, wheel] = [`say_hi-${version}.dist-info`, `say_hi-${version}-py3-none-any.whl`];
    const cwd = this.path('index/say-hi');
    const files = {
      'say_hi.py': `def main(): print("${version}", end="")\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: say-hi\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/entry_points.txt`]: '[console_scripts]\nsay-hi = say_hi:main\n',
      [`${info}/RECORD`]: '',
    };
    for (const [name, content] of Object.entries(files)) this.write(`index/say-hi/${name}`, content);
    execFileSync('python3', ['-m', 'zipfile', '-c', wheel, 'say_hi.py', info], { cwd });
    appendFileSync(join(cwd, 'index.html'), `<a href="${wheel}">${wheel}</a>\n`);
  }

  says() {
    return execFileSync(this.path('home/.local/bin/say-hi'), { encoding: 'utf8' });
  }
}

describe.skipIf(lacks('python3') || lacksFile(join(BIN, 'uv'), 'uv'))('uv', () => {
  it('installs a version under any spelling of the name, goes on to latest, and removes it', async () => {
    const stack = new UvStack();
    for (const version of ['1.0.0', '1.1.0']) stack.publish(version);
    await stack.reach({ Say_Hi: { version: '1.0' } });
    expect(stack.says()).toBe('1.0.0');
    await stack.reach({ 'say-hi': { version: 'latest' } });
    expect(stack.says()).toBe('1.1.0');
    stack.publish('2.0.0');
    expect((await stack.must('plan')).stdout).toContain('1.1.0 is installed, and 2.0.0 is on offer');
    await stack.reach({ 'say-hi': 'absent' });
    expect(stack.has('home/.local/bin/say-hi')).toBe(false);
  });

  it('fails only the tool that cannot be had, and keeps one whose new version cannot', async () => {
    const stack = new UvStack();
    stack.publish('1.0.0');
    stack.declare({ nowhere: {}, 'say-hi': {} });
    expect((await stack.run('apply', '--yes')).output).toMatch(/failed +p0.*: uv exited.*\n.*No solution found/);
    stack.declare({ 'say-hi': { version: '9' } });
    expect((await stack.run('apply', '--yes')).output).toContain('say-hi==9');
    expect(stack.says()).toBe('1.0.0');
  });
});
