/** Type tests. They are compiled against the installed package, and never run. */
import * as trueup from 'trueup';
import * as conformance from 'trueup/conformance';
import type { Connection, Format, ObjectType, Plugin, Toolkit } from 'trueup/plugin';

type Same<A, B> = (<T>(value: T) => T extends A ? 1 : 2) extends <T>(value: T) => T extends B ? 1 : 2 ? true : false;
type Holds<Claim extends true> = Claim;

export type Promised = [
  Holds<Same<keyof typeof trueup, 'load' | 'plan' | 'apply' | 'drift' | 'capture' | 'TrueupError'>>,
  Holds<Same<keyof typeof conformance, 'objectTypeChecks' | 'taskTypeChecks' | 'formatChecks' | 'toolkit'>>,
  Holds<Same<ReturnType<typeof trueup.load>, Promise<trueup.StackDocument>>>,
  Holds<Same<ReturnType<typeof trueup.plan>, Promise<trueup.PlanDocument>>>,
  Holds<Same<ReturnType<typeof trueup.drift>, Promise<trueup.PlanDocument>>>,
  Holds<Same<Awaited<ReturnType<typeof trueup.apply>>['status'], 'succeeded' | 'failed' | 'declined' | 'interrupted'>>,
  Holds<Same<Awaited<ReturnType<typeof trueup.capture>>['status'], 'written' | 'dry-run' | 'declined' | 'nothing'>>,
  Holds<Same<trueup.TrueupError['diagnostics'], readonly trueup.Diagnostic[]>>,
  Holds<Same<typeof conformance.toolkit, Toolkit>>,
];

await trueup.plan();
await trueup.capture({ dryRun: true });
await trueup.apply({
  signal: AbortSignal.timeout(1000),
  variables: process.env,
  approve: async ({ summary }) => summary.delete === 0,
  onEvent(event) {
    if (event.type === 'ended') console.log(event.address, event.result);
    // @ts-expect-error Only a step that has ended has a result.
    else console.log(event.result);
  },
});
// @ts-expect-error An apply needs consent.
await trueup.apply({});
// @ts-expect-error So does a capture that writes.
await trueup.capture({ dryRun: false });
// @ts-expect-error There is no such option.
await trueup.plan({ onyl: ['a'] });
// @ts-expect-error There is no such side.
await trueup.plan({ prefer: 'mine' });

interface Client extends Connection {
  readonly url: string;
}
declare const type: ObjectType<Client>;
declare const format: Format;
const fixture = { spec: {}, changedSpec: {}, otherSpec: {}, tamper() {} };

export const plugin: Plugin = async () => ({ formats: [format] });
// @ts-expect-error A format has to load.
export const partial: Plugin = () => ({ formats: [{ name: 'a', detect: async () => true }] });
// @ts-expect-error A read has to say why it did not observe.
export const vague: ObjectType<Client> = { ...type, read: async () => [{ status: 'not-observed' }] };
// @ts-expect-error The schema is zod's.
export const unchecked: ObjectType<Client> = { ...type, schema: {} };
conformance.objectTypeChecks(type, () => ({ ...fixture, connect: () => ({ url: '', close: async () => {} }) }));
// @ts-expect-error The fixture has to make the type's own kind of connection.
conformance.objectTypeChecks<Client>(type, () => ({ ...fixture, connect: () => ({ close: async () => {} }) }));
