import { writeFile } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import type { Stack } from '../../engine/stack.ts';
import { openCheckout } from '../../git/checkout.ts';
import type { Context } from '../../model/context.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import { withValueAt } from '../../model/field-path.ts';
import { yamlText } from '../../report/yaml-text.ts';
import { realPath, systemReason } from '../../support/source-files.ts';
import type { Invocation } from '../invocation.ts';

const HEADER = '# Written by `trueup render --catalog`. Edit the claims instead.\n';

/** Gives the page on which a file is edited, if its repository has a remote with pages. */
async function editorOf(context: Context, folder: string): Promise<(file: string) => string | undefined> {
  const checkout = await openCheckout(context, folder, { needsRemote: true }).catch((error: unknown) =>
    error instanceof UserError ? undefined : Promise.reject(error),
  );
  if (!checkout?.remote?.url.hostname) return () => undefined;
  const { root, remote, upstream = 'HEAD' } = checkout;
  const { hostname, path, origin = `https://${hostname}` } = remote.url;
  const encoded = (text: string): string => text.split('/').map(encodeURIComponent).join('/');
  return (file) => `${origin}/${path}/edit/${encoded(upstream)}/${encoded(relative(root, realPath(file)))}`;
}

export async function writeCatalog({ context, terminal }: Invocation, stack: Stack, name: string): Promise<void> {
  const entries = stack.source.catalog?.() ?? [];
  if (entries.length === 0) fail('there is no claim to make a catalog of', 'Give -f a folder of claims.');
  const path = resolve(context.cwd, name);
  if (entries.some(({ file }) => realPath(file) === realPath(path)))
    fail(`${name} is a claim`, 'Give --catalog another file.');
  const pageOf = await editorOf(context, stack.root);
  const documents = entries.map(({ entity, file }) =>
    yamlText(withValueAt(entity, ['metadata', 'annotations', 'backstage.io/edit-url'], pageOf(file))).join('\n'),
  );
  await writeFile(path, `${HEADER}${documents.join('\n---\n')}\n`).catch((error: unknown) =>
    fail(`cannot write ${name}: ${systemReason(error)}`, 'Check the path.'),
  );
  terminal.note([`Wrote the catalog to ${name}.`]);
}
