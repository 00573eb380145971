import { fail, UserError } from '../../model/diagnostic.ts';
import type { Registry } from '../../model/format.ts';
import { isList } from '../../model/value.ts';
import { diagnosticsOf, together } from '../../support/problems.ts';
import type { StackFile } from './stack-file.ts';

const HINT = 'Write it as plugins: [some-package, ./a/path.js], with no expression.';

/** Nothing else in the file is looked at if one fails, as each of its types would be a further mistake. */
export async function usePlugins(file: StackFile, registry: Registry): Promise<void> {
  const names = file.data.plugins ?? [];
  if (!isList(names)) fail('"plugins" must be a list', HINT, file.locate(['plugins']));
  await together(
    names.map((name, index) => async () => {
      if (typeof name !== 'string' || name === '' || name.includes('${{'))
        fail('a plug-in is named by a package or a path', HINT, file.locate(['plugins', index]));
      await registry.use(name, file.path).catch((error: unknown) => {
        const origin = file.locate(['plugins', index]);
        throw new UserError(diagnosticsOf(error).map((found) => ({ ...found, origin })));
      });
    }),
  );
}
