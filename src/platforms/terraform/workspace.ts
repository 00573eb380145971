import { messageOf } from '../../model/diagnostic.ts';
import { notObserved } from '../../model/platform.ts';
import { type ObjectType, type Preview, Unfinished } from '../../model/resource-type.ts';
import { applyPlan } from './apply.ts';
import { type Planned, versionOf } from './binary/plan.ts';
import type { Workshop } from './binary/workshop.ts';
import { nestedChanges } from './changes.ts';
import { type Kept, recovered, stateText } from './kept.ts';
import { observe, plannedFor, SENSITIVE, type Sighting, sightings } from './observe.ts';
import { locationOf, prepare, SPEC, traitsOf } from './spec.ts';

function approved(token: object | undefined): [Planned, Kept] {
  const { planned, kept } = sightings.get(token ?? {}) as Sighting;
  return [planned as Planned, kept];
}

export const workspaceType: ObjectType<Workshop> = {
  name: 'terraform.workspace',
  kind: 'object',
  description: `A Terraform module with its values and its state, run by your \`tofu\` or \`terraform\`. See
[Terraform](terraform.md).`,
  example: `module: git::https://example.com/modules.git//queue?ref=v1.2.0
values: { name: orders }
providers:
  aws: { source: hashicorp/aws, version: "~> 6.0", config: { region: eu-west-1 } }`,
  schema: SPEC,
  outputs: { '*': { description: 'Each output of the module. One that is sensitive is a secret.' } },
  secretOutputs: (outputs) => outputs[SENSITIVE] as string[] | undefined,
  document: true,
  parallelism: 64,
  traits: traitsOf,
  prepare,
  nameOf: locationOf,
  async exported(data) {
    const { state } = await recovered(data as unknown as Kept);
    return state && stateText(state);
  },
  holdsState: (data) => (data as unknown as Kept).state !== undefined,
  read: (workshop, requests) => Promise.all(requests.map((request) => observe(workshop, request).catch(notObserved))),

  async preview(workshop, { spec, live }) {
    const { kept, planned: seen }: Sighting = sightings.get(live) ?? { kept: { spec } };
    const planned = seen ?? (await plannedFor(workshop, spec, undefined, {}));
    const preview: Preview = {
      isWhole: true,
      changes: nestedChanges(planned.shown, workshop.context.secrets, kept.untracked),
      version: versionOf(planned),
    };
    sightings.set(preview, { kept, planned });
    return preview;
  },

  create: (_, { preview }, { checkpoint }) =>
    applyPlan(...approved(preview), checkpoint).catch((error: unknown) =>
      Promise.reject(new Unfinished(messageOf(error))),
    ),
  update: (_, { preview }, { keep }) => applyPlan(...approved(preview), keep as NonNullable<typeof keep>),
  async delete(_, { live }, { keep }) {
    await applyPlan(...approved(live), keep as NonNullable<typeof keep>);
  },
};
