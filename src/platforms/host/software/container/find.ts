import { messageOf } from '../../../../model/diagnostic.ts';
import { valueAt, withValueAt } from '../../../../model/field-path.ts';
import type { Found } from '../../../../model/platform.ts';
import type { PlainMap } from '../../../../model/value.ts';
import type { Finder } from '../../family.ts';
import { discoverEach } from '../finding.ts';
import { type Live, survey } from './inspect.ts';
import { CONTAINER_NAME } from './spec.ts';
import { identityOf, managerOf } from './type.ts';
import { chosenFields, isRunning, viewOf } from './view.ts';

export const findContainers: Finder = async (host, names, stack) => {
  const valid = names.filter((name) => CONTAINER_NAME.test(name));
  const surveys = await Promise.allSettled((['docker', 'podman'] as const).map((it) => survey(host, it, valid)));
  const runtimes = surveys.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []));

  function find(name: string): Live {
    if (!CONTAINER_NAME.test(name)) throw new Error('that is not the name of a container');
    for (const runtime of runtimes) {
      const live = runtime.find(name);
      if (live !== undefined) return live;
    }
    const failures = surveys.flatMap((outcome) => (outcome.status === 'rejected' ? messageOf(outcome.reason) : []));
    throw new Error(runtimes.length > 0 ? 'it does not exist' : [...new Set(failures)].join(', and '));
  }

  function look(name: string): Found | string {
    const live = find(name);
    const spec = specOf(live, runtimes.length > 1);
    return whyNot(live) ?? { type: 'host.container', identity: identityOf(name), spec };
  }

  const sought = names.map((name) => ({ identity: identityOf(name), look: () => look(name) }));
  return discoverEach(sought, stack);
};

/** A declaration that left out how the container was made would make another one of it at the first change. */
function whyNot(live: Live): string | undefined {
  const manager = managerOf(live);
  if (manager !== undefined) return `${manager} manages it`;
  const { HostConfig: options, Config, defaults = Config } = live;
  const entrypointOf = ({ Entrypoint }: typeof Config): string => [Entrypoint ?? []].flat().join(' ');
  const used = Object.entries({
    '--add-host': options.ExtraHosts?.length,
    '--cap-add': options.CapAdd?.length,
    '--cpus': options.NanoCpus,
    '--device': options.Devices?.length,
    '--entrypoint': entrypointOf(Config) !== entrypointOf(defaults),
    '--memory': options.Memory,
    '--privileged': options.Privileged,
    '--read-only': options.ReadonlyRootfs,
    '--rm': options.AutoRemove,
  }).flatMap(([option, isUsed]) => (isUsed ? option : []));
  return used.length === 0 ? undefined : `it was made with ${used.join(', ')}, which a host.container cannot declare`;
}

function specOf(live: Live, namesRuntime: boolean): PlainMap {
  const view = viewOf(live);
  const paths = [
    ['name'],
    ...(namesRuntime ? [['runtime']] : []),
    ...chosenFields(live),
    ...(isRunning(live) ? [] : [['running']]),
  ];
  return paths.reduce<PlainMap>((spec, path) => withValueAt(spec, path, valueAt(view, path)) as PlainMap, {});
}
