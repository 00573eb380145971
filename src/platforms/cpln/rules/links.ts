import { valueAt } from '../../../model/field-path.ts';
import type { BuiltInRule, Inspected } from '../../../model/rule.ts';
import { kindNamed } from '../kinds.ts';
import { identityOf, type Mention } from '../links.ts';
import { mentionsOf } from '../peers.ts';
import { declared, homeOf } from './parts.ts';

/** The others are mostly made by hand, or built in. */
const USUALLY_DECLARED = ['gvc', 'workload', 'identity', 'volumeset', 'secret'];
const KIND_FOR: Readonly<Record<string, string>> = {
  identityLink: 'identity',
  workloadLink: 'workload',
  gvcLink: 'gvc',
  secretLink: 'secret',
  pullSecretLinks: 'secret',
  locationLinks: 'location',
  cloudAccountLink: 'cloudaccount',
  agentLink: 'agent',
};

/** With the resource's own GVC where that is meant. A policy has none. */
function linksOf(resource: Inspected): Mention[] {
  const home = resource.type === 'cpln.policy' ? undefined : homeOf(resource);
  return mentionsOf(resource).map((link) =>
    kindNamed(link.kind)?.isInGvc && !link.gvc ? { ...link, gvc: home } : link,
  );
}

export const LINK_RULES: readonly BuiltInRule[] = [
  {
    id: 'cpln/broken-link',
    severity: 'error',
    summary: 'this link leads to nothing that the source declares',
    hint: 'Check its kind, GVC and name.',
    *check(resource) {
      const home = resource.type === 'cpln.workload' ? homeOf(resource) : undefined;
      for (const link of linksOf(resource)) {
        const { key, kind, gvc, path } = link;
        if (kind !== (KIND_FOR[key] ?? kind))
          yield { path, message: `"${key}" must lead to a ${KIND_FOR[key]}, and leads to ${identityOf(link)}` };
        else if (key === 'identityLink' && home && gvc !== home)
          yield { path, message: `a workload can use only an identity of its own GVC, and not ${identityOf(link)}` };
        // It may be in another file, or have been made by hand.
        else if (USUALLY_DECLARED.includes(kind) && !declared(resource, link))
          yield {
            path,
            message: `it links to ${identityOf(link)}, which the source does not declare`,
            isDoubtful: true,
          };
      }
    },
  },
  {
    id: 'cpln/typed-link',
    severity: 'info',
    summary: 'this link is typed out, and would not follow a rename',
    hint: 'Write ${{ resources.ID.outputs.link }}.',
    // Only a manifest has "kind", and it has no expressions.
    check: (resource) =>
      (resource.spec.kind === undefined ? linksOf(resource) : []).filter((link) => {
        const [text, other] = [valueAt(resource.written, link.path), declared(resource, link)];
        return typeof text === 'string' && text.startsWith('/') && other !== undefined && other.kind === undefined;
      }),
  },
];
