import { writeFile } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { load } from 'js-yaml';
import { stackFileIn } from '../../formats/stack/detect.ts';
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

export async function init(invocation: Invocation): Promise<number> {
  const { cwd, files } = invocation.context;
  const given = resolve(cwd, invocation.flags.file ?? '.');
  const isFolder = (await files.kind(given)) === 'folder';
  const path = isFolder ? ((await stackFileIn(given, files)) ?? resolve(given, 'trueup.yaml')) : given;
  const yaml = starter(nameFor(path));
  const text = path.endsWith('.json') ? `${JSON.stringify(load(yaml), undefined, 2)}\n` : yaml;
  await writeFile(path, text, { flag: 'wx' }).catch((error: unknown) =>
    codeOf(error) === 'EEXIST'
      ? fail(`${path} is there already`, 'It was left as it is.')
      : fail(`cannot write ${path}: ${systemReason(error)}`, 'Check the folder.'),
  );
  invocation.result({ formatVersion: FORMAT_VERSION, file: path }, () => [
    `Wrote ${pathText(path, cwd)}. Next, ${invocation.suggest('apply')} shows a plan and asks.`,
  ]);
  return 0;
}
