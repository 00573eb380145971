import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { sourcesOfChunks } from '../../scripts/build.js';
import { ROOT, TRUEUP } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';

const SPY = `const vm = require('node:vm');
const loaded = [];
vm.Script = class extends vm.Script {
  constructor(text, options) {
    super(text, options);
    loaded.push({ name: require('node:path').basename(options.filename), rejected: this.cachedDataRejected });
  }
};
process.on('exit', () => console.log(JSON.stringify(loaded)));`;

const spiedStack = (resources: string) =>
  scratchFolder({ 'spy.cjs': SPY, 'trueup.yaml': `version: 1\nresources: ${resources}\n` });

const chunksLoaded = (program: string, resources: string) => chunksOfRun(spiedStack(resources), program, 'plan');

function chunksOfRun(cwd: string, ...args: string[]) {
  const printed = execFileSync(process.execPath, ['-r', './spy.cjs', ...args], {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return JSON.parse(printed.trim().split('\n').at(-1) ?? '') as { name: string; rejected: boolean }[];
}

const A_FILE = '{ a: { type: host.file, spec: { path: a } } }';

it('runs every chunk from its bytecode', () => {
  expect(new Set(chunksLoaded(TRUEUP, A_FILE).map(({ rejected }) => rejected))).toEqual(new Set([false]));
});

it('can load every chunk, though a run loads only those that it needs', () => {
  const copy = scratchFolder();
  cpSync(dirname(TRUEUP), copy, { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  const names = readdirSync(copy).filter((name) => /-\w{8}\.js$/.test(name));
  const count = `console.log(${JSON.stringify(names)}.map((name) => require('./' + name)).length)`;
  for (const name of readdirSync(copy)) if (name.startsWith('main.js.')) rmSync(join(copy, name));
  writeFileSync(join(copy, 'main.js'), `(function (module, require) { ${count} })`);
  expect(names.length).toBeGreaterThan(100);
  expect(Number(execFileSync(process.execPath, [join(copy, 'trueup.js')]))).toBe(names.length);
});

it.each([
  ["another Node's", undefined, (file: string) => renameSync(file, file.replace(process.version, 'v1.0.0'))],
  ['rejected', true, (file: string) => writeFileSync(file, Buffer.alloc(64))],
])('runs from the text when the bytecode is %s', (_case, rejected, spoil) => {
  const copy = scratchFolder();
  cpSync(dirname(TRUEUP), copy, { recursive: true });
  for (const name of readdirSync(copy)) if (name.endsWith('.v8')) spoil(join(copy, name));
  const loaded = chunksLoaded(join(copy, 'trueup.js'), A_FILE);
  expect(new Set(loaded.map((chunk) => chunk.rejected))).toEqual(new Set([rejected]));
});

it("loads a platform's code only for a stack that uses it", () => {
  const usesPlatform = (resources: string) =>
    chunksLoaded(TRUEUP, resources).some(({ name }) => name.startsWith('platform-'));
  expect([usesPlatform('{}'), usesPlatform(A_FILE)]).toEqual([false, true]);
});

it("loads no other platform's code, format or library for a stack of hosts", async () => {
  const cwd = spiedStack('{ a: { type: host.file, spec: { path: a, content: one } } }');
  const applying = chunksOfRun(cwd, TRUEUP, 'apply', '--yes');
  writeFileSync(join(cwd, 'a'), 'two');
  const chunks = [...applying, ...chunksOfRun(cwd, TRUEUP, 'capture', '--yes'), ...chunksOfRun(cwd, TRUEUP, 'drift')];

  const sources = await sourcesOfChunks();
  const unknown = chunks.filter(({ name }) => !sources.has(name));
  expect(unknown, 'dist/ is out of date').toEqual([]);
  const loaded = new Set(chunks.flatMap(({ name }) => sources.get(name)!));

  const foreign = /^src\/platforms\/(?!host\/)|^src\/formats\/(?!stack\/)|node_modules\/@(?:aws|smithy|octokit)/;
  expect(loaded).toContain('src/platforms/host/platform.ts');
  expect([...loaded].filter((file) => foreign.test(file))).toEqual([]);
});
