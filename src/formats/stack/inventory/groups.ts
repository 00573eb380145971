import { fail, type Origin } from '../../../model/diagnostic.ts';
import type { Plain } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { type HostNames, splitPort } from './host-names.ts';

const ALL = 'all';
export const UNGROUPED = 'ungrouped';

export interface Variable {
  readonly value: Plain;
  readonly locate: () => Origin;
}

export type Variables = ReadonlyMap<string, Variable>;

export interface Group {
  readonly name: string;
  readonly variables: Map<string, Variable>;
  /** With the place that makes each one a parent. */
  readonly parents: Map<Group, () => Origin>;
  priority: number;
}

export interface Member {
  readonly variables: Map<string, Variable>;
  /** Those that list it themselves. */
  readonly groups: Set<Group>;
  readonly locate: () => Origin;
}

/** The hosts and groups of Ansible's inventory files, which all add to one whole. */
export class Groups {
  readonly members: Map<string, Member> = new Map();
  readonly #groups = new Map<string, Group>();
  readonly #names: HostNames;

  constructor(names: HostNames) {
    this.#names = names;
  }

  has(name: string): boolean {
    return name === ALL || name === UNGROUPED || this.#groups.has(name);
  }

  named(name: string): Group {
    return cached(this.#groups, name, () => ({ name, variables: new Map(), parents: new Map(), priority: 1 }));
  }

  addHosts(group: Group, written: string, variables: Variables, locate: () => Origin): void {
    const { pattern, port } = splitPort(written);
    for (const name of this.#names.mention(pattern, locate)) {
      // Ansible takes a port only from the first mention of a host.
      const member = cached(this.members, name, () => ({
        variables: new Map<string, Variable>(port === undefined ? [] : [['ansible_port', { value: port, locate }]]),
        groups: new Set<Group>(),
        locate,
      }));
      if (group.name !== ALL && group.name !== UNGROUPED) member.groups.add(group);
      for (const [key, variable] of variables) member.variables.set(key, variable);
    }
  }

  addChild(parent: Group, child: Group, locate: () => Origin): void {
    if (child.name === ALL) fail(`"${ALL}" cannot be the child of a group`, 'Remove it here.', locate());
    if (parent.name !== ALL) child.parents.set(parent, locate);
  }

  setVariable(group: Group, name: string, variable: Variable): void {
    if (name !== 'ansible_group_priority') group.variables.set(name, variable);
    else if (Number.isInteger(Number(variable.value))) group.priority = Number(variable.value);
    else fail(`${name} must be a whole number`, 'Correct the value.', variable.locate());
  }

  /** Gives all the groups of a host, `all` first, so that the variables of each outrank those before it. */
  lineages(): (member: Member) => readonly Group[] {
    const depths = this.#depths();
    const depthOf = (group: Group): number => depths.get(group) ?? 0;
    const known = new Map<string, readonly Group[]>();
    return ({ groups }) =>
      cached(known, JSON.stringify(Array.from(groups, ({ name }) => name)), () => {
        const lineage = new Set(groups.size > 0 ? groups : [this.named(UNGROUPED)]);
        for (const group of lineage) for (const parent of group.parents.keys()) lineage.add(parent);
        const ranked = [...lineage].sort(
          (a, b) => depthOf(a) - depthOf(b) || a.priority - b.priority || (a.name < b.name ? -1 : 1),
        );
        return [this.named(ALL), ...ranked];
      });
  }

  /** The longest way up from each group. It keeps its own trail, as a chain may be longer than the call stack. */
  #depths(): Map<Group, number> {
    const depths = new Map<Group, number>();
    const begun = new Set<Group>();
    for (const start of this.#groups.values()) {
      const trail = [{ group: start, parents: start.parents.entries() }];
      for (let step = trail.at(-1); step !== undefined; step = trail.at(-1)) {
        const { group, parents } = step;
        begun.add(group);
        const [parent, locate] = parents.next().value ?? [];
        if (parent === undefined) {
          const above = [...group.parents.keys()].reduce((most, each) => Math.max(most, depths.get(each) ?? 0), 0);
          depths.set(group, above + 1);
          trail.pop();
        } else if (!begun.has(parent)) {
          trail.push({ group: parent, parents: parent.parents.entries() });
        } else if (!depths.has(parent)) {
          const names = trail.map((each) => each.group.name);
          const cycle = [...names.slice(names.indexOf(parent.name)), parent.name].reverse().join(' -> ');
          fail(`these groups contain one another in a circle: ${cycle}`, 'Remove one of the children.', locate?.());
        }
      }
    }
    return depths;
  }
}
