import { stackDeclarations } from '../../formats/stack/typed/types/declarations.ts';
import type { Registry } from '../../model/format.ts';

const TYPES_FILE = 'trueup-stack.d.ts';

export const typedStarter = (name: string): string => `/// <reference path="./${TYPES_FILE}" />
import { host, params, stack } from 'trueup/stack';

stack({ name: '${name}' });

const { greeting } = params({ greeting: 'Hello' });

// "local", this machine, needs no entry. Other hosts are reached through your own ssh:
// const { web1 } = targets({ web1: { type: 'host', address: 'web1.example.com', user: 'deploy', sudo: true } });

host.file('hello', {
  path: 'hello.txt', // relative to this file
  mode: '0644',
  content: \`\${greeting} from trueup.
Edit this line in hello.txt, then run "trueup capture".
\`,
});
`;

const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    module: 'preserve',
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    resolveJsonModule: true,
    skipLibCheck: true,
  },
};

/** What an editor needs beside a typed stack, by name. */
export async function editorFiles(registry: Registry): Promise<Record<string, string>> {
  return {
    [TYPES_FILE]: await stackDeclarations(registry),
    'tsconfig.json': `${JSON.stringify(TSCONFIG, undefined, 2)}\n`,
  };
}
