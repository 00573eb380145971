import type { Inspected } from '../../../model/rule.ts';
import { type Literal, literalCredentials } from '../../../support/lint/credentials.ts';
import { cached } from '../../../support/collections.ts';
import { listAt, textAt } from '../../../support/pick.ts';
import { kindNamed } from '../kinds.ts';
import { mentionsOf } from '../peers.ts';
import { inContainers, itemsAt, type Rule, WORKLOAD } from './parts.ts';

const POLICY = ['cpln.policy'];
const EGRESS = ['spec', 'firewallConfig', 'external', 'outboundAllowCIDR'];
const INTERNAL = ['spec', 'firewallConfig', 'internal', 'inboundAllowType'];
/** A policy may be about these too, which no manifest declares. */
const OTHER_KINDS = ['account', 'quota', 'task', 'deployment', 'memcachecluster', 'spicedbcluster'];

const literals = new WeakMap<Inspected, Literal[]>();

const literalsIn = (resource: Inspected): Literal[] =>
  cached(literals, resource, () =>
    literalCredentials(resource.written, resource.type === 'cpln.secret' ? { data: 'text' } : {}),
  );

export const ACCESS_RULES: readonly Rule[] = [
  {
    id: 'cpln/literal-credential',
    severity: 'error',
    summary: 'a credential is written out in the source',
    hint: 'Take it from a secret of the stack, or leave out a secret\'s "data" and set that by hand.',
    check: (resource) => literalsIn(resource).filter(({ isVariable }) => !isVariable),
  },
  {
    id: 'cpln/credential-in-env',
    severity: 'error',
    summary: 'a variable that is named like a credential has a literal value',
    hint: 'Keep it in a secret, and write cpln://secret/NAME.FIELD.',
    check: (resource) => literalsIn(resource).filter(({ isVariable }) => isVariable),
  },
  {
    id: 'cpln/secret-field',
    severity: 'error',
    summary: "a variable's reference to a secret names no field",
    hint: 'Write cpln://secret/NAME.FIELD. That of an opaque secret is "payload".',
    types: [...WORKLOAD, 'cpln.gvc'],
    *check({ spec }) {
      for (const [variable, path] of [...inContainers(spec, 'env'), ...itemsAt(spec, ['spec', 'env'])])
        if (/^cpln:\/\/secret\/[^.]*\.?$/.test(textAt(variable, 'value') ?? '')) yield { path: [...path, 'value'] };
    },
  },
  {
    id: 'cpln/open-egress',
    severity: 'warning',
    summary: 'it may connect to the whole internet',
    hint: 'List the hosts that it needs under "outboundAllowHostname".',
    types: WORKLOAD,
    check: ({ spec }) =>
      listAt(spec, ...EGRESS).flatMap((range, index) =>
        range === '0.0.0.0/0' || range === '::/0' ? { path: [...EGRESS, index] } : [],
      ),
  },
  {
    id: 'cpln/open-to-org',
    severity: 'warning',
    summary: 'every workload of the org may connect to it',
    hint: 'Use "same-gvc" or "workload-list".',
    types: WORKLOAD,
    check: ({ spec }) => (textAt(spec, ...INTERNAL) === 'same-org' ? [{ path: INTERNAL }] : []),
  },
  {
    id: 'cpln/principal-without-gvc',
    severity: 'error',
    summary: 'an identity without its GVC is accepted, and is granted nothing',
    hint: 'Write //gvc/GVC/identity/NAME.',
    types: POLICY,
    check: (policy) =>
      mentionsOf(policy).filter(({ key, kind, gvc }) => key === 'principalLinks' && kind === 'identity' && !gvc),
  },
  {
    id: 'cpln/policy-scope',
    severity: 'error',
    summary: 'a policy needs a known "targetKind", and exactly one of "target", "targetLinks" and "targetQuery"',
    hint: 'Say in one way which objects of which kind it is about, and leave "origin" to the server.',
    types: POLICY,
    needs: ['targetKind', 'target', 'targetLinks', 'targetQuery'],
    *check(policy) {
      const { targetKind, target, targetLinks, targetQuery, origin } = policy.spec;
      if (!kindNamed(targetKind) && !OTHER_KINDS.includes(targetKind as string))
        yield { path: ['targetKind'], message: 'its "targetKind" is no kind' };
      else
        for (const { key, kind, path } of mentionsOf(policy))
          if (key === 'targetLinks' && kind !== targetKind)
            yield { path, message: 'this target is not of its "targetKind"' };
      const scopes = [target, listAt(targetLinks)[0], targetQuery].filter(Boolean).length;
      if (scopes === 0) yield { path: ['targetKind'], message: 'it is about no object' };
      if (scopes > 1)
        yield { path: [target ? 'target' : 'targetQuery'], message: 'it has several scopes', isDoubtful: true };
      // An export has the default one.
      if (origin !== undefined)
        yield { path: ['origin'], message: '"origin" is the server\'s to set', isDoubtful: origin === 'default' };
    },
  },
];
