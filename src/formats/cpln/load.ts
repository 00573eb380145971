import { dirname } from 'node:path';
import { Address } from '../../model/address.ts';
import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import type { Declaration, LoadRequest, Source } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import type { ValueMap } from '../../model/value.ts';
import { typeOf } from '../../platforms/cpln/kinds.ts';
import { nameOf } from '../../platforms/cpln/spec.ts';
import { lifecycleUnder, plainSource, refusedOptions } from '../manifests/plain-source.ts';
import { leaveOutHint, listingAt } from '../manifests/folder.ts';
import { type Manifest, readManifests } from './documents.ts';

const OWN_TARGET = 'org';
const NONE: readonly string[] = [];

export async function load(request: LoadRequest): Promise<Source> {
  const { path, context, parent } = request;
  const isFolder = (await context.files.kind(path)) === 'folder';
  const folder = isFolder ? path : dirname(path);
  const listing = await listingAt(path, context.files);
  const read = await Promise.all(
    listing.paths.map((file) =>
      readManifests(file, context.files, () => (isFolder ? leaveOutHint(folder, file) : 'Or move it to another file.')),
    ),
  );
  const manifests = read.flatMap((file) => file.manifests);
  const diagnostics = [
    ...refusedOptions(request, 'the cpln types'),
    ...listing.diagnostics,
    ...read.flatMap((file) => file.diagnostics),
  ];
  const inherited = parent?.targets ?? [];
  const declarations = declare(
    manifests,
    inherited.length > 0 ? inherited : [OWN_TARGET],
    folder,
    request,
    diagnostics,
  );
  const own = {
    name: OWN_TARGET,
    platform: 'cpln',
    settings: settingsFor(manifests, request),
    folder,
    locate: () => manifests[0]?.site.locate([]) ?? { file: path, line: 1, column: 1 },
  };
  return plainSource(request, path, folder, {
    declarations,
    targets: inherited.length > 0 ? [] : [own],
    diagnostics,
    doubt: listing.doubt,
  });
}

/** Where nothing names a GVC, the only one that the manifests declare is meant. */
function settingsFor(manifests: readonly Manifest[], { options = {}, context, parent }: LoadRequest): ValueMap {
  const [only, other] = manifests.filter(({ kind }) => kind.name === 'gvc');
  // The includes that name no target share this one.
  const implied = context.env.CPLN_GVC || other || parent ? undefined : only?.manifest.name;
  const { org, gvc = implied } = options;
  return { ...(org !== undefined && { org }), ...(gvc !== undefined && { gvc }) };
}

function declare(
  manifests: readonly Manifest[],
  targets: readonly string[],
  folder: string,
  { parent, defaults, options }: LoadRequest,
  diagnostics: Diagnostic[],
): Declaration[] {
  const excess = manifests[Math.floor(LIMITS.resources / targets.length)];
  if (excess !== undefined) {
    const message = `the stack would pass the limit of ${LIMITS.resources} resources`;
    diagnostics.push(problem(message, 'Split it into several.', excess.site.locate([])));
    return [];
  }
  const [scope, lifecycle] = [parent?.scope ?? NONE, lifecycleUnder(defaults)];
  const seen = new Map<string, Manifest>();
  return manifests.flatMap((each) => {
    const { kind, manifest: spec, site } = each;
    const { gvc, name } = nameOf(kind, spec);
    const key = gvc ? `${gvc}/${name}` : name;
    if (gvc && options?.gvc && gvc !== options.gvc) {
      const message = `${kind.name} ${name} is of GVC ${gvc}, and --gvc says ${options.gvc}`;
      diagnostics.push(
        problem(message, 'Leave the flag out. CPLN_GVC is only a default.', site.locate(['spec', 'gvc'])),
      );
    }
    const first = seen.get(`${kind.name} ${key}`)?.site.locate([]);
    if (first) {
      const hint =
        kind.isInGvc && !gvc ? 'If they are of two GVCs, give each its "gvc".' : 'Remove or rename one of the two.';
      diagnostics.push(
        problem(
          `${kind.name} ${key} is declared twice: here and at ${first.file}:${first.line}`,
          hint,
          site.locate([]),
        ),
      );
      return [];
    }
    seen.set(`${kind.name} ${key}`, each);
    return targets.map((target) => {
      const address = new Address({ scope, id: kind.name, key, target });
      return {
        address,
        type: typeOf(kind),
        spec,
        folder,
        dependsOn: NONE,
        triggers: NONE,
        absent: false,
        lifecycle,
        site,
      };
    });
  });
}
