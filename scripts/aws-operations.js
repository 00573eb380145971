import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.js';

const CALLERS = ['src/platforms/aws', 'src/formats/cdk', 'src/formats/cloudformation', 'src/state/shared'];

function quotedNames() {
  const sources = CALLERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => readFileSync(join(ROOT, folder, name), 'utf8')),
  );
  return new Set(sources.flatMap((text) => text.match(/(?<=')[A-Z]\w+(?=')/g) ?? []));
}

/**
 * A bundler plug-in. `services.ts` imports each AWS client whole, which for EC2 alone is some 800 operations. This
 * gives it the client and the operations that the source names.
 */
export const usedAwsOperations = {
  name: 'used-aws-operations',
  setup({ onResolve, onLoad }) {
    const named = quotedNames();
    onResolve({ filter: /^@aws-sdk\/client-/ }, ({ path, importer }) =>
      importer.endsWith('services.ts') ? { path, namespace: 'aws-operations' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'aws-operations' }, ({ path }) => {
      const resolveDir = join(ROOT, 'node_modules', path, 'dist-es');
      const client = readdirSync(resolveDir).find((file) => file.endsWith('Client.js'));
      const commands = readdirSync(join(resolveDir, 'commands')).filter((file) =>
        named.has(file.replace('Command.js', '')),
      );
      const files = [client, ...commands.map((file) => `commands/${file}`)];
      return { resolveDir, contents: files.map((file) => `export * from './${file}';`).join('\n') };
    });
  },
};
