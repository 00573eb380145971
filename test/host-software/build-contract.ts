import type { ObjectType, Present, Written } from '../../src/model/resource-type.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { buildType } from '../../src/platforms/host/software/build.ts';
import type { NewSite } from '../conformance/host/site.ts';
import { describeObjectType } from '../conformance/type.ts';

const withFreshness = <Seen extends Present | Written>(seen: Seen, isFresh: boolean): Seen => ({
  ...seen,
  value: { ...seen.value, isFresh },
});

/** The suite knows a live edit by a field that differs, where a build says that it is outdated. */
const showingFreshness: ObjectType<Host> = {
  ...buildType,
  prepare: (spec, setting) => ({ ...buildType.prepare?.(spec, setting), isFresh: true }),
  read: async (...args) =>
    (await buildType.read(...args)).map((live) =>
      live.status === 'present' ? withFreshness(live, live.outdated === undefined) : live,
    ),
  create: async (...args) => withFreshness(await buildType.create(...args), true),
  update: async (...args) => withFreshness(await buildType.update(...args), true),
};

export function describeBuildContract(name: string, newSite: NewSite) {
  describeObjectType(`host.build ${name}`, showingFreshness, async () => {
    const site = await newSite();
    await site.sh('echo one >input');
    const spec = { command: 'cp input app', cwd: site.folder, inputs: ['input'], artifact: 'app' };
    return {
      ...site,
      spec,
      changedSpec: { ...spec, command: 'cat input input >app' },
      otherSpec: { ...spec, command: 'cp input other', artifact: 'other' },
      tamper: () => site.sh('echo edit >app'),
    };
  });
}
