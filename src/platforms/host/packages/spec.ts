import * as z from 'zod';
import { InvalidSpec, type Setting } from '../../../model/resource-type.ts';
import type { PlainMap, ValueMap } from '../../../model/value.ts';
import { textWithoutNul } from '../schemas.ts';
import { preparePath } from '../paths.ts';
import { LATEST } from './inventory.ts';
import type { ManagerName } from './manager.ts';

/** A prepared spec, once all of it is known. */
export interface PackageSpec {
  readonly name: string;
  readonly manager?: ManagerName | undefined;
  readonly version?: string | undefined;
  readonly source?: string | undefined;
}

export const packageSchema: z.ZodType = z.lazy(() =>
  z.strictObject({
    name: z.string().describe('It may end in an architecture: `libc6:amd64` for apt, `glibc.i686` for dnf.'),
    manager: z
      .enum(['apt', 'dnf', 'apk', 'cargo', 'uv', 'brew'])
      .optional()
      .describe("Left out, the host's own: apt, dnf or apk. `uv` means `uv tool`."),
    version: z
      .union([z.string(), z.number()])
      .optional()
      .describe('An exact version, with or without its epoch and revision, or `latest`. Left out, any will do.'),
    source: textWithoutNul.min(1).optional().describe('For cargo: the folder on the host that holds the crate.'),
  }),
);

/** No tool takes these for an option, a pattern, a constraint or a file. */
const SYSTEM_NAME = /^(?!.*\.(?:apk|rpm$|deb$))\w[\w+.-]*(?::[a-z\d][a-z\d-]*(?<!-))?$/;
const NAMES: Partial<Record<ManagerName, RegExp>> = {
  cargo: /^\w[\w-]*$/,
  uv: /^[a-z\d][\w.-]*$/i,
  brew: /^(?!.*\.(?:rb|json|gz)$)(?:\w[\w-]*\/\w[\w-]*\/)?\w[\w+.@-]*$/,
};

function isPackageName(name: string, manager?: ManagerName): boolean {
  return ((manager && NAMES[manager]) ?? SYSTEM_NAME).test(name);
}

export function preparePackage(spec: ValueMap, setting: Setting): ValueMap {
  const { name, manager, version, source } = spec;
  const isManagerKnown = manager === undefined || typeof manager === 'string';
  if (typeof name === 'string' && isManagerKnown && !isPackageName(name, manager as ManagerName | undefined)) {
    const hint = 'Give one name as the package manager lists it, with no pattern or path. A version goes in "version".';
    throw new InvalidSpec(['name'], `${JSON.stringify(name)} is not the name of a package`, hint);
  }
  if (source !== undefined && isManagerKnown && manager !== 'cargo')
    throw new InvalidSpec(['source'], 'only cargo installs from a "source"', 'Add "manager: cargo", or remove it.');
  if (source !== undefined && version === LATEST)
    throw new InvalidSpec(['version'], 'a crate in a folder has no "latest"', 'Give the version in its Cargo.toml.');
  return {
    ...spec,
    // Python takes all these spellings for one name, and uv lists this one.
    ...(manager === 'uv' && typeof name === 'string' && { name: name.toLowerCase().replaceAll(/[-_.]+/g, '-') }),
    ...((typeof version === 'string' || typeof version === 'number') && { version: prepareVersion(version) }),
    ...(typeof source === 'string' && { source: prepareSource(source, setting) }),
  };
}

function prepareVersion(version: string | number): string {
  if (typeof version === 'number' && !Number.isSafeInteger(version)) {
    const hint = `Put it in quotes: unquoted, ${version} and ${version}0 are one number.`;
    throw new InvalidSpec(['version'], `the version ${version} is ambiguous`, hint);
  }
  const text = String(version).replace(/^(?:v(?=\d)|0:)/, '');
  if (/^\w[\w.+~^:!-]*$/.test(text)) return text;
  const hint = 'Give one exact version, such as "1.22.1-9", or "latest". Leave it out to accept any.';
  throw new InvalidSpec(['version'], `${JSON.stringify(version)} is not a version`, hint);
}

function prepareSource(path: string, setting: Setting): string {
  const { source, absolutePath = source } = preparePath('source', path, setting);
  return absolutePath as string;
}

export function packageSpecOf({ name, manager, version, source }: PlainMap): PackageSpec {
  return { name, manager, version, source } as PackageSpec;
}
