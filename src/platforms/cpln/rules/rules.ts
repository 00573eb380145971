import type { BuiltInRule } from '../../../model/rule.ts';
import { listAt, mapAt, textAt } from '../../../support/pick.ts';
import { mentionsOf } from '../peers.ts';
import { ACCESS_RULES } from './access.ts';
import { LINK_RULES } from './links.ts';
import { amountAt, containersOf, declared, homeOf, itemsAt, lacks, type Rule, typeIn, WORKLOAD } from './parts.ts';
import { WORKLOAD_RULES } from './workloads.ts';

const MOST_MOUNTS = 15;
const MOST_GIGABYTES = 65_536;

const isInside = (inner: string, outer: string): boolean => `${inner}/`.startsWith(`${outer}/`);

const STORAGE_RULES: readonly Rule[] = [
  {
    id: 'cpln/volume-size',
    severity: 'error',
    summary: 'a volume set has from 10 GB, or 200 for high throughput, to 65,536',
    hint: 'Change "initialCapacity".',
    types: ['cpln.volumeset'],
    *check({ spec }) {
      const size = amountAt(spec, 'spec', 'initialCapacity');
      const least = textAt(spec, 'spec', 'performanceClass') === 'high-throughput-ssd' ? 200 : 10;
      if (size !== undefined && (size < least || size > MOST_GIGABYTES)) yield { path: ['spec', 'initialCapacity'] };
    },
  },
  {
    id: 'cpln/volume-mount',
    severity: 'error',
    summary: 'its volumes cannot be mounted like this',
    hint: `Give a container at most ${MOST_MOUNTS} volumes, each a path of its own. Only a stateful workload mounts ext4 or xfs.`,
    types: WORKLOAD,
    needs: ['spec.type'],
    *check(resource) {
      for (const link of /^(?:stateful|vm)$/.test(typeIn(resource.spec)) ? [] : mentionsOf(resource)) {
        const set = link.kind === 'volumeset' && declared(resource, { ...link, gvc: homeOf(resource) });
        if (
          set &&
          !lacks(set, ['spec']) &&
          ['ext4', 'xfs'].includes((mapAt(set.spec).fileSystemType ?? 'ext4') as string)
        )
          yield { path: link.path, message: 'only a stateful workload can mount an ext4 or xfs volume set' };
      }
      for (const [container, at] of containersOf(resource.spec)) {
        const volumes = itemsAt(container, ['volumes'], at);
        const excess = volumes[MOST_MOUNTS];
        if (excess) yield { path: excess[1], message: `a container has at most ${MOST_MOUNTS} volumes` };
        const earlier: string[] = [];
        for (const [volume, path] of volumes.slice(0, MOST_MOUNTS)) {
          const own = textAt(volume, 'path')?.replace(/\/+$/, '');
          if (own === undefined) continue;
          if (earlier.some((other) => isInside(own, other) || isInside(other, own)))
            yield {
              path: [...path, 'path'],
              message: 'this path overlaps with that of another volume',
              isDoubtful: !earlier.includes(own),
            };
          earlier.push(own);
        }
      }
    },
  },
];

const NETWORK_RULES: readonly Rule[] = [
  {
    id: 'cpln/domain-mode',
    severity: 'error',
    summary: "a domain's mode, challenge and routing do not go together",
    hint: 'An apex takes "dnsMode: cname", and ns takes "certChallengeType: dns01". Route in one way.',
    types: ['cpln.domain'],
    needs: ['spec.certChallengeType'],
    *check({ spec }) {
      const { dnsMode, certChallengeType, gvcLink, workloadLink, ports } = mapAt(spec.spec);
      if (dnsMode === 'ns' && textAt(spec, 'name')?.split('.').length === 2)
        yield { path: ['spec', 'dnsMode'], message: 'an apex domain needs the mode cname' };
      if (dnsMode === 'ns' && certChallengeType !== 'dns01')
        yield {
          path: ['spec', certChallengeType ? 'certChallengeType' : 'dnsMode'],
          message: 'the mode ns needs the challenge dns01',
          isDoubtful: !certChallengeType,
        };
      const hasRoutes = listAt(ports).some((port) => listAt(port, 'routes').length > 0);
      if ([gvcLink, workloadLink, hasRoutes].filter(Boolean).length > 1)
        yield {
          path: ['spec', gvcLink ? 'gvcLink' : 'workloadLink'],
          message: 'it has more than one of "gvcLink", "workloadLink" and routes',
        };
    },
  },
  {
    id: 'cpln/no-placement',
    severity: 'warning',
    summary: 'it has no location, so its workloads run nowhere',
    hint: 'List some under "staticPlacement.locationLinks".',
    types: ['cpln.gvc'],
    needs: ['spec.staticPlacement.locationLinks'],
    *check({ spec }) {
      const { locationLinks, locationQuery } = mapAt(spec, 'spec', 'staticPlacement');
      if (listAt(locationLinks).length === 0 && !locationQuery) yield { path: ['spec', 'staticPlacement'] };
    },
  },
];

function patient({ needs, ...rule }: Rule): BuiltInRule {
  return needs ? { ...rule, check: (resource) => (lacks(resource.spec, needs) ? [] : rule.check(resource)) } : rule;
}

export const RULES: readonly BuiltInRule[] = [
  ...ACCESS_RULES,
  ...LINK_RULES,
  ...WORKLOAD_RULES,
  ...STORAGE_RULES,
  ...NETWORK_RULES,
].map(patient);
