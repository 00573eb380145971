import { dirname, posix } from 'node:path';
import type { Environment } from '../../model/context.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Plain } from '../../model/value.ts';
import { checkShape, readConfigFile } from '../../support/config-file.ts';
import { stringifyJson } from '../../support/json.ts';
import { Problems } from '../../support/problems.ts';
import type { StackDefinition } from '../definition.ts';
import { defineStack } from './define.ts';
import { SERVE_SCHEMA, type ServedKeys, type ServeKeys } from './schema.ts';

const NAME = /^(?=.{1,100}$)[a-z\d][\w.@-]*(?:\/[a-z\d][\w.@-]*)*$/i;

/** Throws a `UserError` with every problem. `env` is what the runs get. */
export async function readServeConfig(path: string, env: Environment): Promise<StackDefinition[]> {
  const { written, locate } = await readConfigFile(path);
  checkShape(SERVE_SCHEMA, written, locate);
  const { defaults = {}, stacks } = written as unknown as ServeKeys;
  const problems = new Problems();
  const definitions: StackDefinition[] = [];
  const owners = new Map<string, string>();
  for (const [name, own] of Object.entries(stacks)) {
    const at = ['stacks', name];
    const locateKey = (key: FieldPath): ReturnType<typeof locate> =>
      locate(valueAt(own as Plain, key) === undefined ? ['defaults', ...key] : [...at, ...key]);
    await problems.attempt(async () => {
      if (!NAME.test(name))
        fail(`"${name}" cannot be a stack's name`, 'Use up to 100 letters, digits and ". _ - @ /".', locate(at));
      const definition = await defineStack(name, merged(defaults, own), {
        folder: dirname(path),
        env,
        locate: locateKey,
      });
      for (const [mark, sharing, hint] of marksOf(definition, merged(defaults, own))) {
        const other = owners.get(mark);
        if (other !== undefined) fail(`"${name}" ${sharing} "${other}"`, hint, locate(at));
        owners.set(mark, name);
      }
      definitions.push(definition);
    });
  }
  if (problems.hasErrors) throw new UserError(problems.all);
  return definitions;
}

function merged(defaults: ServedKeys, own: ServedKeys): ServedKeys {
  const { interval, schedule, timezone, branch, credentials, ...rest } = defaults;
  const isTimed = (own.interval ?? own.schedule) !== undefined;
  const keys = { ...rest, ...(!isTimed && { interval, schedule }), ...own };
  const maps = (['params', 'cdkContext', 'variables'] as const).flatMap((key) =>
    keys[key] === undefined ? [] : [[key, { ...defaults[key], ...own[key] }] as const],
  );
  return {
    // A default is no mistake in a stack that has no use for it.
    ...(keys.schedule !== undefined && { timezone }),
    ...(keys.repo !== undefined && { branch, credentials }),
    ...keys,
    ...Object.fromEntries(maps),
  };
}

/** What no two stacks may have in common, as each would delete or overwrite what the other has made. */
function marksOf(
  { name, source, request }: StackDefinition,
  { variables }: ServedKeys,
): (readonly [mark: string, sharing: string, hint: string])[] {
  const { file = '.', environment, state, params, options } = request;
  const at = (folder: string): string => posix.resolve('/', folder, file).replace(/\/trueup\.(?:ya?ml|ts)$/, '') || '/';
  // A folder's state is beside it, whatever the stack's name and params are.
  const place =
    source.kind === 'folder'
      ? [at(source.folder), environment, options?.stackName]
      : [source.url.key, source.branch, at(source.path), environment, params, options, variables];
  const shared = state === undefined || state === 'local' ? [] : [state.replace(/[?&]lockSeconds=\d+/, '')];
  return [
    [`name ${name.toLowerCase()}`, 'differs only in case from', 'Rename one of them.'],
    [stringifyJson(place), 'is the same stack as', 'Give each its own "path", "file" or "env".'],
    ...shared.map((address) => [`state ${address}`, 'has the same "state" as', 'Give each its own.'] as const),
  ];
}
