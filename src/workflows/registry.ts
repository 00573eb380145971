import { dirname, join } from 'node:path';
import type { SourceFiles } from '../model/context.ts';
import { didYouMean, fail, isError, UserError } from '../model/diagnostic.ts';
import type { Format, Registry } from '../model/format.ts';
import type { Platform } from '../model/platform.ts';
import type { Contribution, Plugin } from '../model/plugin.ts';
import { cached } from '../support/collections.ts';

export interface PlatformEntry {
  readonly name: string;
  /** What the names of its types start with. */
  readonly prefix: string | RegExp;
  readonly load: () => Promise<Platform>;
}

export interface FormatEntry {
  readonly name: string;
  readonly load: () => Promise<Format>;
}

export const PLATFORMS: readonly PlatformEntry[] = [
  { name: 'host', prefix: 'host.', load: async () => (await import('../platforms/host/platform.ts')).hostPlatform },
  {
    name: 'kubernetes',
    prefix: 'kubernetes.',
    load: async () => (await import('../platforms/kubernetes/platform.ts')).kubernetesPlatform,
  },
  { name: 'aws', prefix: /^\w+::/, load: async () => (await import('../platforms/aws/platform.ts')).awsPlatform },
  { name: 'cpln', prefix: 'cpln.', load: async () => (await import('../platforms/cpln/platform.ts')).cplnPlatform },
  {
    name: 'github',
    prefix: 'github.',
    load: async () => (await import('../platforms/github/platform.ts')).gitHubPlatform,
  },
  {
    name: 'terraform',
    prefix: 'terraform.',
    load: async () => (await import('../platforms/terraform/platform.ts')).terraformPlatform,
  },
];

/** In the order in which they are asked to detect a path. */
export const FORMATS: readonly FormatEntry[] = [
  { name: 'stack', load: async () => (await import('../formats/stack/format.ts')).stackFormat },
  { name: 'forjar', load: async () => (await import('../formats/forjar/format.ts')).forjarFormat },
  { name: 'cdk', load: async () => (await import('../formats/cdk/format.ts')).cdkFormat },
  {
    name: 'cloudformation',
    load: async () => (await import('../formats/cloudformation/format.ts')).cloudFormationFormat,
  },
  { name: 'claims', load: async () => (await import('../formats/claims/format.ts')).claimsFormat },
  { name: 'cpln', load: async () => (await import('../formats/cpln/format.ts')).cplnFormat },
  { name: 'manifests', load: async () => (await import('../formats/manifests/format.ts')).manifestsFormat },
];

export function createRegistry(
  ownPlatforms: readonly PlatformEntry[] = PLATFORMS,
  ownFormats: readonly FormatEntry[] = FORMATS,
): Registry {
  const [platforms, formats] = [[...ownPlatforms], [...ownFormats]];
  const platformNames = platforms.map(({ name }) => name);
  const formatNames = formats.map(({ name }) => name);
  const plugins = new Map<Plugin, Promise<void>>();

  function add(plugin: string, { platforms: newPlatforms = [], formats: newFormats = [] }: Contribution): void {
    refuseTaken(plugin, 'platform', platformNames, newPlatforms);
    refuseTaken(plugin, 'format', formatNames, newFormats);
    for (const platform of newPlatforms) {
      platformNames.push(platform.name);
      platforms.push({ name: platform.name, prefix: `${platform.name}.`, load: async () => platform });
    }
    formatNames.push(...newFormats.map(({ name }) => name));
    // They are asked first, as the stack format claims nearly all YAML and JSON.
    formats.unshift(...newFormats.map((format) => ({ name: format.name, load: async () => format })));
  }

  return {
    platformNames,
    async use(name, file) {
      const { contributionOf, importPlugin } = await import('./plugins.ts');
      const plugin = await importPlugin(name, file);
      await cached(plugins, plugin, async () => add(name, await contributionOf(plugin, name)));
    },
    platformOf: (type) =>
      platforms.find(({ prefix }) => (typeof prefix === 'string' ? type.startsWith(prefix) : prefix.test(type)))?.name,
    platform: async (name) => platforms.find((entry) => entry.name === name)?.load(),
    async format(path, files, name) {
      for (const entry of formats) {
        if (name !== undefined && name !== entry.name) continue;
        const format = await entry.load();
        if (name !== undefined || (await format.detect(path, files))) return format;
      }
      const known = `The formats are: ${formatNames.join(', ')}.`;
      if (name !== undefined) fail(`there is no format called "${name}"`, didYouMean(name, formatNames) ?? known);
      await refuseUnreadable(path, files);
      if ((await files.kind(path)) === 'folder')
        fail(
          `there is no trueup.yaml in ${path}`,
          'Give -f or "path" the file itself. To read a folder as manifests though it has none, use --format or "format".',
        );
      const isInCdkApp = (await files.kind(join(dirname(path), 'cdk.json'))) === 'file';
      return fail(
        `${path} is in no format that trueup reads`,
        isInCdkApp
          ? 'For a CDK app, give the folder that holds its cdk.json.'
          : `${known} --format or "format" names one to read it as.`,
      );
    },
  };
}

/** No format can tell its own in a folder that cannot be read or a file that is not text, so that is the cause to name. */
async function refuseUnreadable(path: string, files: SourceFiles): Promise<void> {
  const { listingAt } = await import('../formats/manifests/folder.ts');
  const { paths, diagnostics } = await listingAt(path, files);
  if (diagnostics.some(isError)) throw new UserError(diagnostics);
  for (const file of paths) await files.text(file);
}

function refuseTaken(plugin: string, noun: string, known: readonly string[], added: readonly { name: string }[]): void {
  const taken = [...known, ...added.map(({ name }) => name)].find((name, index, all) => all.indexOf(name) < index);
  if (taken !== undefined)
    fail(`plug-in "${plugin}" brings a ${noun} called "${taken}", and there is one already`, 'Only one can be used.');
}
