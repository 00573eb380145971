import { join } from 'node:path';
import type { ZodType } from 'zod';
import { warning } from '../../../model/diagnostic.ts';
import type { Plain } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { ConnectionVariables } from './connection.ts';
import type { Group, Groups, Member, Variables } from './groups.ts';
import type { InventoryHost, Refusal, Shortfall } from './host.ts';
import { GROUP_LABEL, whyWithheld } from './labels.ts';
import type { VarsFile, VarsFiles } from './vars-files.ts';

export interface AnsibleInventory {
  readonly groups: Groups;
  /** Where `group_vars` and `host_vars` may be, weakest first. */
  readonly folders: readonly string[];
  readonly varsFiles: VarsFiles;
}

/** Variables from one place. Each layer outranks those before it. */
type Layer = VarsFile | Pick<Group, 'variables'>;

/** The hosts as targets, with their variables in Ansible's order of precedence. `schema` is that of a host target. */
export async function ansibleHosts(
  { groups, folders, varsFiles }: AnsibleInventory,
  schema: ZodType,
): Promise<Map<string, InventoryHost>> {
  const [groupFolders = [], hostFolders = []] = ['group_vars', 'host_vars'].map((name) =>
    folders.map((folder) => join(folder, name)),
  );
  async function filesOf(within: readonly string[], names: readonly string[]): Promise<Layer[]> {
    const found: Layer[] = [];
    for (const folder of within) for (const name of names) found.push(...(await varsFiles.of(folder, name)));
    return found;
  }

  const lineageOf = groups.lineages();
  const groupLayers = new Map<readonly Group[], Promise<Layer[]>>();
  const hosts = new Map<string, InventoryHost>();
  for (const [name, member] of groups.members) {
    const lineage = lineageOf(member);
    const names = lineage.map((group) => group.name);
    const shared = await cached(groupLayers, lineage, async () => [
      ...lineage,
      ...(await filesOf(groupFolders, names.slice(0, 1))),
      ...(await filesOf(groupFolders, names.slice(1))),
    ]);
    hosts.set(name, hostOf(member, names, [...shared, member, ...(await filesOf(hostFolders, [name]))], schema));
  }
  return hosts;
}

function hostOf(member: Member, groups: readonly string[], layers: readonly Layer[], schema: ZodType): InventoryHost {
  const variables: Variables = new Map(layers.flatMap((layer) => [...(layer.variables ?? [])]));
  const { settings, refusals, warnings } = new ConnectionVariables(variables, schema);
  const labels = new Map<string, Plain>([[GROUP_LABEL, groups]]);
  const withheld = new Map<string, Shortfall>();
  for (const [name, variable] of variables) {
    if (variable.value === null) continue;
    const shortfall = whyWithheld(name, variable);
    if (name === GROUP_LABEL) {
      const message = `variable "${name}" is passed over: that label lists the host's groups`;
      warnings.push(warning(message, 'Rename the variable to use it.', variable.locate()));
    } else if (shortfall === null) labels.set(name, variable.value);
    else withheld.set(name, shortfall);
  }
  return {
    settings: {
      ...Object.fromEntries(Array.from(settings, ([key, { value }]) => [key, value])),
      labels: Object.fromEntries(labels),
    },
    refusals: [...refusals, ...layers.flatMap((layer) => ('path' in layer && !layer.variables ? sealed(layer) : []))],
    withheld,
    warnings,
    locate([key, label]) {
      const variable =
        key === 'labels' ? typeof label === 'string' && variables.get(label) : settings.get(key as string);
      return (variable || member).locate();
    },
  };
}

function sealed({ path }: VarsFile): Refusal {
  return {
    setting: 'address',
    message: 'a file of variables is encrypted, and may say how to reach the host',
    hint: 'If it does not, leave it out: add its path to "inventory", in quotes and with "!" before it.',
    locate: () => ({ file: path, line: 1, column: 1 }),
  };
}
