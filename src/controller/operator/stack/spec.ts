import * as z from 'zod';
import { STACK_KEYS, type StackKeys } from '../../settings.ts';
import {
  GROUP,
  type Identity,
  identityShape,
  objectName,
  type Reference,
  type Resource,
  type SecretReference,
  secretReference,
} from '../resource.ts';

export interface StackSpec extends StackKeys, Identity {
  readonly repo: string;
  readonly branch?: string | undefined;
  readonly path?: string | undefined;
  readonly credentialsSecretRef?: SecretReference | undefined;
  readonly signingKeySecretRef?: SecretReference | undefined;
  readonly variablesFrom?: readonly SecretReference[] | undefined;
  readonly parent?: string | undefined;
  readonly dependsOn?: readonly string[] | undefined;
  readonly deletionPolicy?: 'destroy' | 'keep' | undefined;
}

export type Stack = Resource<StackSpec>;

export const STACK = 'Stack';
export const APPROVE: string = `${GROUP}/approve`;
export const RECONCILE_AT: string = `${GROUP}/reconcile-at`;

/** On the command line each value of these has a state of its own, and a `Stack` has one. */
const IMMUTABLE = ['env', 'stackName'];

export const STACK_SPEC: z.ZodType = z
  .strictObject({
    repo: z.string().min(1).describe("The repository's URL."),
    branch: z.string().min(1).optional().describe("Left out, the repository's default branch."),
    path: z
      .string()
      .refine((path) => !path.startsWith('/') && !path.split('/').includes('..'), 'must be a folder in the repository')
      .optional()
      .describe("The stack's folder in the repository. Left out, its root."),
    credentialsSecretRef: secretReference.optional().describe('A Secret with the credentials for the repository.'),
    signingKeySecretRef: secretReference.optional().describe('A Secret whose key `ssh-privatekey` signs captures.'),
    variablesFrom: z
      .array(secretReference)
      .max(32)
      .optional()
      .describe("Secrets whose keys are a run's environment variables. A later one goes before an earlier one."),
    ...identityShape,
    parent: objectName
      .optional()
      .describe('A Stack of this namespace that is ready before this one starts, and whose deletion deletes this one.'),
    dependsOn: z
      .array(objectName)
      .max(64)
      .optional()
      .describe('Stacks of this namespace that are ready before this one starts, and whose deletion waits for it.'),
    deletionPolicy: z
      .enum(['destroy', 'keep'])
      .optional()
      .describe('Whether deleting the Stack destroys what it made, as by default, or keeps that and the state.'),
    ...STACK_KEYS,
    captures: z.enum(['pull-request', 'push']).optional().describe('Where captured edits go.'),
  })
  .meta({
    'x-kubernetes-validations': IMMUTABLE.map((key) => ({
      rule: `has(self.${key}) ? has(oldSelf.${key}) && self.${key} == oldSelf.${key} : !has(oldSelf.${key})`,
      message: `${key} cannot change, as the state belongs to it; make another Stack`,
    })),
  });

export function stackNeeds({ namespace, spec: { parent, dependsOn = [] } }: Stack): Reference[] {
  const names = new Set(parent === undefined ? dependsOn : [parent, ...dependsOn]);
  return Array.from(names, (name) => ({ kind: STACK, namespace, name }));
}
