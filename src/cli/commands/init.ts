import { writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { load } from 'js-yaml';
import { stackFileIn, TYPESCRIPT } from '../../formats/stack/detect.ts';
import { codeOf, fail } from '../../model/diagnostic.ts';
import { pathText } from '../../report/diagnostics.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { systemReason } from '../../support/source-files.ts';
import type { Invocation } from '../invocation.ts';

const starter = (name: string): string => `version: 1
name: ${name}

params:
  greeting: Hello

# "local", this machine, needs no entry. Other hosts are reached through your own ssh:
# targets:
#   web1: { type: host, address: web1.example.com, user: deploy, sudo: true }

resources:
  hello:
    type: host.file
    spec:
      path: hello.txt # relative to this file
      mode: "0644"
      content: |
        \${{ params.greeting }} from trueup.
        Edit this line in hello.txt, then run "trueup capture".
`;

/** The folder's name, as far as YAML reads that as text. */
function nameFor(path: string): string {
  const word = /[a-z][\w-]*/i.exec(basename(dirname(path)))?.[0];
  return word === undefined || /^(?:true|false|null)$/i.test(word) ? 'stack' : word;
}

/** False if the file is there already. */
function writeNew(path: string, text: string): Promise<boolean> {
  return writeFile(path, text, { flag: 'wx' }).then(
    () => true,
    (error: unknown) =>
      codeOf(error) !== 'EEXIST' && fail(`cannot write ${path}: ${systemReason(error)}`, 'Check the folder.'),
  );
}

export async function init(invocation: Invocation): Promise<number> {
  const { context, flags, request } = invocation;
  const { cwd, files } = context;
  const given = resolve(cwd, flags.file ?? '.');
  const isFolder = (await files.kind(given)) === 'folder';
  if (flags.ts && !isFolder && !TYPESCRIPT.test(given))
    fail(`${given} is not a TypeScript file`, 'End its name in .ts.');
  const path = isFolder
    ? ((await stackFileIn(given, files)) ?? resolve(given, flags.ts ? 'trueup.ts' : 'trueup.yaml'))
    : given;
  const typed = TYPESCRIPT.test(path) ? await import('./init-typescript.ts') : undefined;
  const source = (typed?.typedStarter ?? starter)(nameFor(path));
  const text = path.endsWith('.json') ? `${JSON.stringify(load(source), undefined, 2)}\n` : source;
  if (!(await writeNew(path, text))) fail(`${path} is there already`, 'It was left as it is.');

  const written = [path];
  for (const [name, content] of Object.entries((await typed?.editorFiles(request.registry)) ?? {})) {
    const beside = resolve(dirname(path), name);
    if (await writeNew(beside, content)) written.push(beside);
  }
  invocation.result({ formatVersion: FORMAT_VERSION, file: path }, () => [
    `Wrote ${written.map((each) => pathText(each, cwd)).join(', ')}. Next, ${invocation.suggest('apply')} shows a plan and asks.`,
  ]);
  return 0;
}
