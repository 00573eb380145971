import { Address, LOCAL_TARGET } from '../../model/address.ts';
import { problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Declaration, Site, Source } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import type { HostCount, Procedure, Rollout } from '../../model/procedure.ts';
import { equal, isList, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import { reserve } from './for-each.ts';
import { includedSources } from './includes.ts';
import type { Module, Subject } from './module.ts';
import { together } from '../../support/problems.ts';
import { checkTarget, requiredTargets } from './placement.ts';
import { CHECK, ROLLOUT, type WrittenCount } from './schema.ts';
import { HOST_PLATFORM, targetNamed, visibleTargetNames } from './targets.ts';
import { without } from './written.ts';

/** The id in the address of each check. */
export const ROLLOUT_ID = 'rollout';

const PATH = [ROLLOUT_ID];
const CHECK_TYPE = 'host.task';

export interface Course {
  readonly procedure: Procedure | undefined;
  readonly checks: readonly Declaration[];
  readonly isComplete: boolean;
}

/** How the file, and those that it includes, want `declarations` to be applied. */
export async function courseOf(module: Module, declarations: readonly Declaration[]): Promise<Course> {
  const included = await includedSources(module);
  const hasOwn = (module.file.data.rollout ?? null) !== null;
  const own = hasOwn ? await module.problems.attempt(() => ownRollout(module, declarations)) : undefined;
  const rollout = hasOwn ? own?.rollout : await module.problems.attempt(() => includedRollout(module, included));
  const procedures = [...included.values()].flatMap(({ procedure }) => procedure ?? []);
  const procedure = {
    rollout,
    isSequential: procedures.some((each) => each.isSequential),
    stopsAtFailure: procedures.some((each) => each.stopsAtFailure),
    hooks: procedures.flatMap(({ hooks }) => hooks ?? []),
  };
  return {
    procedure: rollout === undefined && procedures.length === 0 ? undefined : procedure,
    checks: own?.checks ?? [],
    isComplete: !hasOwn || own !== undefined,
  };
}

/** A stack has one rollout, so those of its includes are joined, if they go at the same pace. */
function includedRollout(module: Module, included: ReadonlyMap<string, Source>): Rollout | undefined {
  const rollouts = [...included].flatMap(([id, { procedure }]) =>
    procedure?.rollout ? { id, ...procedure.rollout } : [],
  );
  const [first] = rollouts;
  if (first === undefined) return undefined;
  const paceOf = ({ serial, maxFailures, isPerBatch = false }: Rollout): Plain => [serial, maxFailures, isPerBatch];
  const other = rollouts.find((rollout) => !equal(paceOf(rollout), paceOf(first)));
  if (other !== undefined) {
    const message = `includes "${first.id}" and "${other.id}" roll out differently`;
    module.fail(['include', other.id], message, 'Give this file a "rollout", which then holds for all hosts.');
  }
  const { serial, maxFailures, isPerBatch } = first;
  return { serial, maxFailures, isPerBatch, targets: [...new Set(rollouts.flatMap(({ targets }) => targets))] };
}

async function ownRollout(
  module: Module,
  declarations: readonly Declaration[],
): Promise<{ rollout: Rollout; checks: Declaration[] }> {
  const entry = module.check(ROLLOUT, PATH, '"rollout"', module.file.data.rollout);
  const { serial = '100%', maxFailures = 0 } = await module.settle(ROLLOUT, PATH, entry, ['serial', 'maxFailures']);
  const targets: string[] = [];
  for (const name of visibleTargetNames(module)) {
    if (name !== LOCAL_TARGET && (await targetNamed(module, name)).platform === HOST_PLATFORM) targets.push(name);
  }
  const inUse = new Set(declarations.map(({ address }) => address.target));
  const checks = await checksOf(module, entry, inUse, targets);
  return { rollout: { targets, serial: [serial].flat().map(countOf), maxFailures: countOf(maxFailures) }, checks };
}

function countOf(written: WrittenCount): HostCount {
  return typeof written === 'number' ? written : { percent: Number.parseFloat(written) };
}

async function checksOf(
  module: Module,
  { checks }: PlainMap,
  inUse: ReadonlySet<string>,
  hosts: readonly string[],
): Promise<Declaration[]> {
  const path = [...PATH, 'checks'];
  if (typeof checks === 'string') module.fail(path, '"checks" must be a list', 'Put the expressions in its items.');
  if (!isList(checks) || checks.length === 0) return [];
  if (module.file.has('resources', ROLLOUT_ID) || module.file.has('include', ROLLOUT_ID)) {
    module.fail(
      path,
      `the id "${ROLLOUT_ID}" is needed for these checks`,
      'Rename the resource or include that has it.',
    );
  }

  const names = new Set<string>();
  async function declare(written: Plain, index: number): Promise<Declaration[]> {
    const at = [...path, index];
    const entry = typeof written === 'string' ? { command: written } : (written as PlainMap);
    const { name = String(index + 1), target } = await module.settle(CHECK, at, entry, ['name', 'target']);
    if (names.has(name)) module.fail([...at, 'name'], `two checks are called "${name}"`, 'Rename one of them.');
    names.add(name);
    const named = await requiredTargets(module, at, target);
    await together(named.map((each) => () => checkTarget(module, at, each)));
    const peers = (target === undefined ? hosts : named).filter((each) => inUse.has(each));
    reserve(module, at, peers.length);

    const site = siteAt(module, at);
    const declarations: Declaration[] = [];
    for (const peer of peers) {
      const subject: Subject = { target: peer, peers };
      const spec = (await module.evaluate(at, without(entry, ['name', 'target']), subject)) as ValueMap;
      declarations.push({
        address: new Address({ scope: module.scope, id: ROLLOUT_ID, key: name, target: peer }),
        type: CHECK_TYPE,
        spec,
        folder: module.file.folder,
        dependsOn: [],
        triggers: [],
        absent: false,
        lifecycle: DEFAULT_LIFECYCLE,
        site,
        isCheck: true,
        obstacle: subject.unread,
      });
    }
    return declarations;
  }
  return (await together(checks.map((written, index) => () => declare(written, index)))).flat();
}

function siteAt({ file }: Module, path: FieldPath): Site {
  return {
    locate: (inner) => file.locate([...path, ...inner.slice(inner[0] === 'spec' ? 1 : 0)]),
    propose: async () => ({
      candidates: [],
      refusal: problem('a check has nothing to capture', 'Edit it by hand.', file.locate(path)),
    }),
  };
}
