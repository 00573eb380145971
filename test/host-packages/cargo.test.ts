import { execFileSync, spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { lacks, skipFor } from '../needs.ts';
import { LocalStack } from './local-stack.ts';

/** Its registry is the folder `vendor`, and it is offline. */
class CargoStack extends LocalStack {
  constructor() {
    super('cargo');
    const sources = `[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "${this.path('vendor')}"\n`;
    this.write('cargo/config.toml', `${sources}[net]\noffline = true\n`);
    this.env.CARGO_HOME = this.path('cargo');
    this.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  }

  crate(name: string, version: string, folder = `vendor/${name}-${version}`, body = `print!("${version}");`) {
    this.write(`${folder}/Cargo.toml`, `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n`);
    this.write(`${folder}/src/main.rs`, `fn main() { ${body} }\n`);
    this.write(`${folder}/.cargo-checksum.json`, '{"files":{}}');
  }

  says(program: string) {
    return execFileSync(this.path(`cargo/bin/${program}`), { encoding: 'utf8' });
  }
}

const lacksInfo = () =>
  spawnSync('cargo', ['info', '--help']).status !== 0 && skipFor('cargo 1.82 or newer', { mayLackInCi: true });

describe.skipIf(lacks('cargo'))('cargo', () => {
  it('installs a version, captures another, and removes it', async () => {
    const stack = new CargoStack();
    for (const version of ['1.0.0', '1.1.0']) stack.crate('hello', version);
    await stack.reach({ hello: { version: '1.0.0' } });
    expect(stack.says('hello')).toBe('1.0.0');
    execFileSync('cargo', ['install', '-q', 'hello'], { env: stack.env, cwd: stack.folder });
    await stack.capture();
    expect(stack.read()).toContain('"version":"1.1.0"');
    await stack.reach({ hello: 'absent' });
    expect(stack.has('cargo/bin/hello')).toBe(false);
  });

  it.skipIf(lacksInfo())('follows latest', async () => {
    const stack = new CargoStack();
    stack.crate('hello', '1.0.0');
    await stack.reach({ hello: { version: 'latest' } });
    stack.crate('hello', '2.0.0');
    expect((await stack.must('plan')).stdout).toContain('1.0.0 is installed, and 2.0.0 is on offer');
    await stack.reach({ hello: { version: 'latest' } });
    expect(stack.says('hello')).toBe('2.0.0');
  });

  it('builds from a folder, again for a new version, and beside a crate that does not compile', async () => {
    const stack = new CargoStack();
    const source = "it's (mine) $here";
    stack.crate('mine', '0.1.0', source);
    stack.crate('broken', '0.1.0', 'broken', 'nonsense');
    stack.declare({ broken: { source: 'broken' }, mine: { source: `./${source}/` } });
    expect((await stack.run('apply', '--yes')).output).toContain('cannot find value `nonsense`');
    expect(stack.says('mine')).toBe('0.1.0');
    stack.crate('mine', '0.2.0', source);
    await stack.reach({ mine: { source, version: '0.2.0' } });
    expect(stack.says('mine')).toBe('0.2.0');
  });
});
