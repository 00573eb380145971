import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { SourceFiles } from '../../model/context.ts';
import { type Diagnostic, fail, problem, warning } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import type { PlainMap } from '../../model/value.ts';
import { readJson } from './json-file.ts';

const text = z.string();
const loose = z.custom<PlainMap>((value) => typeof value === 'object' && value !== null);
const METADATA = z.record(
  text,
  z.array(z.object({ type: text, data: z.unknown().optional(), trace: z.unknown().optional() })),
);

const MANIFEST = z.object({
  artifacts: z
    .record(
      text,
      z.object({
        type: text,
        environment: text.optional(),
        displayName: text.optional(),
        dependencies: z.array(text).default([]),
        metadata: METADATA.default({}),
        additionalMetadataFile: text.optional(),
        properties: z
          .object({
            templateFile: text,
            stackName: text,
            terminationProtection: z.boolean(),
            tags: z.record(text, text),
            parameters: z.record(text, text),
            file: text,
            directoryName: text,
          })
          .partial()
          .default({}),
      }),
    )
    .default({}),
  missing: z.array(z.object({ key: text, provider: text, props: loose })).default([]),
});

const ASSETS = z
  .record(text, z.object({ source: loose, destinations: z.record(text, z.record(text, z.unknown())) }))
  .default({});
const ASSET_MANIFEST = z.object({ files: ASSETS, dockerImages: ASSETS });

/** A context value that the app has asked for, and made up for now. */
export interface Missing {
  readonly key: string;
  readonly provider: string;
  readonly props: PlainMap;
}

export interface AssetEntry {
  readonly kind: 'file' | 'image';
  /** With the `folder` that its paths start in. */
  readonly source: PlainMap;
  /** A bucket and key, or a repository and tag. They may hold placeholders such as `${AWS::Region}`. */
  readonly place: string;
  readonly key: string;
}

export interface StackArtifact {
  /** Its path among the constructs, such as `Prod/Api`. */
  readonly path: string;
  readonly stackName: string;
  readonly templateFile: string;
  readonly account: string | undefined;
  readonly region: string | undefined;
  readonly tags: Readonly<Record<string, string>> | undefined;
  readonly parameters: Readonly<Record<string, string>> | undefined;
  readonly terminationProtection: boolean | undefined;
  readonly assets: readonly AssetEntry[];
  readonly templates: readonly AssetEntry[];
  /** The template files of the stacks that come before it. */
  readonly after: readonly string[];
  /** By logical id. */
  readonly constructs: ReadonlyMap<string, string>;
  /** By construct path: the lines of the stack trace at which it was made. */
  readonly traces: ReadonlyMap<string, readonly unknown[]>;
}

export interface Assembly {
  readonly stacks: StackArtifact[];
  readonly missing: Missing[];
  /** What the constructs have said of themselves. */
  readonly diagnostics: Diagnostic[];
}

/** With the stacks of its stages. */
export async function readAssembly(folder: string, files: SourceFiles, depth = 0): Promise<Assembly> {
  const file = join(folder, 'manifest.json');
  const origin = { file, line: 1, column: 1 };
  if (depth > LIMITS.includeDepth)
    fail(`stages nest deeper than the limit of ${LIMITS.includeDepth}`, 'Synthesize the app again.', origin);
  const { artifacts, missing } = await readJson(files, file, MANIFEST);
  const assembly: Assembly = { stacks: [], missing, diagnostics: [] };
  const inFolder = (name: string | undefined, id: string): string =>
    resolve(folder, name ?? fail(`the artifact ${id} names no file`, 'Synthesize the app again.', origin));

  for (const [id, { type, properties, ...artifact }] of Object.entries(artifacts)) {
    if (type === 'cdk:cloud-assembly') {
      const stage = await readAssembly(inFolder(properties.directoryName, id), files, depth + 1);
      assembly.stacks.push(...stage.stacks);
      assembly.missing.push(...stage.missing);
      assembly.diagnostics.push(...stage.diagnostics);
    }
    if (type !== 'aws:cloudformation:stack') continue;
    const templateFile = inFolder(properties.templateFile, id);
    const more =
      artifact.additionalMetadataFile &&
      (await readJson(files, inFolder(artifact.additionalMetadataFile, id), METADATA));
    const notes = [artifact.metadata, more || {}].flatMap((all) =>
      Object.entries(all).flatMap(([path, entries]) =>
        entries.map((entry) => ({ path: path.replace(/^\//, ''), ...entry })),
      ),
    );
    for (const { path, type: kind, data } of notes) {
      if (kind === 'aws:cdk:error')
        assembly.diagnostics.push(problem(`${path}: ${String(data)}`, 'Correct it in the app.'));
      if (kind === 'aws:cdk:warning') assembly.diagnostics.push(warning(`${path}: ${String(data)}`));
      if (kind === 'aws:cdk:asset')
        assembly.diagnostics.push(
          problem(`${path} is an asset of the legacy synthesizer`, 'Use the DefaultStackSynthesizer.'),
        );
    }
    const needed = artifact.dependencies.flatMap((name) =>
      Object.hasOwn(artifacts, name) ? [[name, artifacts[name]] as const] : [],
    );
    const filesOf = (kind: string, key: 'file' | 'templateFile'): string[] =>
      needed.flatMap(([name, other]) => (other?.type === kind ? inFolder(other.properties[key], name) : []));
    const assets = await Promise.all(
      filesOf('cdk:asset-manifest', 'file').map((manifest) => readAssets(manifest, folder, files)),
    );
    const [, account, region] = /^aws:\/\/([^/]+)\/(.+)$/.exec(artifact.environment ?? '') ?? [];
    assembly.stacks.push({
      path: (artifact.displayName ?? id).replace(/ \(.*\)$/, ''),
      stackName: properties.stackName ?? id,
      templateFile,
      account: account?.startsWith('unknown-') ? undefined : account,
      region: region?.startsWith('unknown-') ? undefined : region,
      tags: properties.tags,
      parameters: properties.parameters,
      terminationProtection: properties.terminationProtection,
      // Templates are read from the assembly, and go nowhere.
      assets: assets.flat().filter(({ source: { path } }) => !isTemplate(path, folder, templateFile)),
      templates: assets.flat().filter(({ source: { path } }) => isTemplate(path, folder, templateFile)),
      after: filesOf('aws:cloudformation:stack', 'templateFile'),
      constructs: new Map(
        notes.filter((note) => note.type === 'aws:cdk:logicalId').map(({ data, path }) => [String(data), path]),
      ),
      traces: new Map(
        notes.flatMap(({ path, type: kind, data, trace }) => {
          // Older versions note it with the logical id, and only under CDK_DEBUG.
          const lines = kind === 'aws:cdk:creationStack' ? data : kind === 'aws:cdk:logicalId' ? trace : undefined;
          return Array.isArray(lines) ? [[path, lines] as const] : [];
        }),
      ),
    });
  }
  return assembly;
}

function isTemplate(path: unknown, folder: string, templateFile: string): boolean {
  return typeof path === 'string' && (resolve(folder, path) === templateFile || path.endsWith('.nested.template.json'));
}

async function readAssets(file: string, folder: string, files: SourceFiles): Promise<AssetEntry[]> {
  const manifest = await readJson(files, file, ASSET_MANIFEST);
  const entries = (kind: AssetEntry['kind'], assets: typeof manifest.files, place: string, key: string): AssetEntry[] =>
    Object.values(assets).flatMap(({ source, destinations }) =>
      Object.values(destinations).map((to) => ({
        kind,
        source: { ...source, folder },
        place: String(to[place]),
        key: String(to[key]),
      })),
    );
  return [
    ...entries('file', manifest.files, 'bucketName', 'objectKey'),
    ...entries('image', manifest.dockerImages, 'repositoryName', 'imageTag'),
  ];
}
