import { basename, dirname, join } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import type { Format } from '../../model/format.ts';

/** A CDK app, or the assembly that one has synthesized. */
export const cdkFormat: Format = {
  name: 'cdk',
  options: ['cdkContext'],
  detect,
  stackPath,
  load: async (request) => (await import('./load.ts')).load({ ...request, path: stackPath(request.path) }),
};

function stackPath(path: string): string {
  return basename(path) === 'cdk.json' ? dirname(path) : path;
}

async function detect(path: string, files: SourceFiles): Promise<boolean> {
  const folder = stackPath(path);
  if ((await files.kind(folder)) !== 'folder') return false;
  const has = async (name: string): Promise<boolean> => (await files.kind(join(folder, name))) === 'file';
  return (
    (await has('cdk.json')) ||
    ((await has('manifest.json')) && /"artifacts"\s*:/.test(await files.text(join(folder, 'manifest.json'))))
  );
}
