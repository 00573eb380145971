/** Small claims, and a project whose commands are all given `-f claims`. */
import { dump } from 'js-yaml';
import { offlineTofu } from '../../scripts/tofu-bed.js';
import { expectSettled, startGitHub } from '../github/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

export const user = (name: string, github: object = {}) => ({
  kind: 'UserClaim',
  name,
  providers: { github: { name: `${name}-gh`, org: 'acme', role: 'member', ...github } },
});

export const group = (name: string, top: object = {}, github: object = {}) => ({
  kind: 'GroupClaim',
  name,
  ...top,
  providers: { github: { name, org: 'acme', privacy: 'closed', ...github } },
});

export const component = (name: string, top: object = {}, github: object = {}) => ({
  kind: 'ComponentClaim',
  name,
  owner: 'group:nobody',
  ...top,
  providers: { github: { name, org: 'acme', visibility: 'private', branchStrategy: { name: 'none' }, ...github } },
});

export const workspace = (name: string, terraform: object = {}) => ({
  kind: 'TFWorkspaceClaim',
  name,
  owner: 'group:nobody',
  providers: {
    terraform: {
      name,
      source: 'Inline',
      module: 'variable "a" { default = 1 }',
      values: {},
      context: { providers: [] },
      ...terraform,
    },
  },
});

export const secrets = (name: string, ...keys: string[]) => ({
  kind: 'SecretsClaim',
  name,
  owner: 'group:nobody',
  providers: {
    external_secrets: {
      name,
      secretStore: { name: 'store' },
      externalSecrets: { secrets: keys.map((secretName) => ({ secretName })) },
    },
  },
});

export const providerConfig = (name: string, spec: object) => ({
  apiVersion: 'firestartr.dev/v1',
  kind: 'FirestartrProviderConfig',
  metadata: { name },
  spec,
});

export class ClaimsProject extends Project {
  /** Each goes into the file of its name. */
  declare(...claims: Json[]) {
    for (const claim of claims)
      this.write(`claims/${claim.name ?? claim.metadata.name}.yaml`, dump(claim, { noRefs: true, lineWidth: -1 }));
    return this;
  }

  static of(...claims: Json[]) {
    return new ClaimsProject().declare(...claims);
  }

  static async onGitHub(...claims: Json[]) {
    const { github, env } = await startGitHub();
    const project = ClaimsProject.of(...claims);
    Object.assign(project.env, env);
    return { project, github, org: github.org };
  }

  withTofu() {
    const bed = scratchFolder();
    Object.assign(this.env, offlineTofu(bed), { HOME: bed });
    return this;
  }

  override run(...args: string[]) {
    return super.run(...args, '-f', 'claims');
  }

  /** By the address, less its target. */
  async rendered(...args: string[]): Promise<Json> {
    const { resources } = await this.json<Json>('render', ...args);
    return Object.fromEntries(resources.map((resource: Json) => [resource.address.split('@')[0], resource]));
  }

  /** As `file:line message`. */
  async diagnostics(severity = 'error'): Promise<string[]> {
    const { diagnostics } = await this.json<Json>('validate');
    return diagnostics
      .filter((each: Json) => each.severity === severity)
      .map(({ origin, message }: Json) => `${origin?.file.split('/').at(-1)}:${origin?.line} ${message}`);
  }

  settle(...args: string[]) {
    return expectSettled(this, ...args);
  }
}
