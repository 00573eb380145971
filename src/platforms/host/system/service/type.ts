import * as z from 'zod';
import {
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Present,
  type ReadRequest,
  Untouched,
} from '../../../../model/resource-type.ts';
import type { PlainMap } from '../../../../model/value.ts';
import type { Finder } from '../../family.ts';
import type { Host } from '../../host.ts';
import { changedSinceRead } from '../../untouched.ts';
import { discover, nameIn, observeAll, refusalIn, traitsOf } from '../requests.ts';
import { UnitControl } from './control.ts';
import { canBeDisabled, isCrashing, isKnown, isOff, refusalOf, SWITCHES, switchesOf } from './state.ts';
import { fullName, isTemplate, isUnitName, shortName, showUnit, showUnits, type Unit } from './units.ts';

const SHUTS_OUT = 'it is the SSH server by which trueup comes in, and stopping it would shut that out';

export const serviceType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.service',
  description: `The state of a systemd unit. Its unit file comes from a package or a \`host.file\`.

It is restarted once, however many of its \`triggers\` fired, and not at all if it has just been started or is stopped.
Deleting it stops and disables the unit.`,
  example: `name: nginx
running: true
enabled: true
onTrigger: reload`,
  schema: z.lazy(() =>
    z.strictObject({
      name: z
        .string()
        .refine(isUnitName, "must be a unit's name, such as nginx, backup.timer or getty@tty2")
        .describe('Such as `nginx`, `backup.timer` or `getty@tty2`. With no suffix it is a `.service`.'),
      running: z.boolean().optional().describe('Whether it runs now. Left out, that is not looked after.'),
      enabled: z.boolean().optional().describe('Whether it starts at boot. Left out, that is not looked after.'),
      masked: z.boolean().optional().describe('Whether nothing can start it. Left out, that is not looked after.'),
      onTrigger: z
        .enum(['restart', 'reload'])
        .optional()
        .describe('`restart` by default. With `reload`, a unit that cannot reload is restarted.'),
    }),
  ),
  outputs: {},
  restartable: true,
  ownsWhatIsBrought: true,
  identity: { fields: [['name']], of: ({ name }) => identityOf(name as string) },
  traits: traitsOf({ onTrigger: { directive: true } }),
  prepare(spec) {
    const name = typeof spec.name === 'string' ? fullName(spec.name) : undefined;
    if (name !== undefined && isTemplate(name) && spec.running === true) {
      const hint = `Name an instance, such as ${name.replace('@', '@main')}, or leave "running" out.`;
      throw new InvalidSpec(['running'], `${name} is a template, which cannot run`, hint);
    }
    return { ...spec, ...(name !== undefined && { name }) };
  },
  review: (action, live) => (action === 'delete' ? undefined : refusalIn(live)),
  read: (host, requests) =>
    observeAll(requests, showUnits(host, requests.map(nameIn)), (units, request, index) =>
      observe(host, units[index] as Unit, request),
    ),
  async create(host, request, operation) {
    const name = nameIn(request);
    const control = new UnitControl(host, name, await showUnit(host, name), operation);
    // If it runs already, what brought it has started it, perhaps before its configuration was written.
    return { value: valueOf(name, await control.converge(request.spec, true)) };
  },
  async update(host, request, operation) {
    const name = nameIn(request);
    const unit = await showUnit(host, name);
    if (hasStrayed(unit, request.live, request.spec)) throw changedSinceRead(request.identity);
    const control = new UnitControl(host, name, unit, operation);
    return { value: valueOf(name, await control.converge(request.spec, request.triggered)) };
  },
  async delete(host, request, operation) {
    const name = nameIn(request);
    const unit = await showUnit(host, name);
    if (isOff(unit)) return;
    if (isWayIn(host, unit)) throw new Untouched(SHUTS_OUT);
    if (hasStrayed(unit, request.live, { running: false, enabled: false })) throw changedSinceRead(request.identity);
    await new UnitControl(host, name, unit, operation).turnOff();
  },
};

export const findServices: Finder = (host, names, stack) =>
  discover(serviceType.name, names, stack, async (name) => {
    if (!isUnitName(name)) throw new Error("that is not a unit's name");
    const unit = await showUnit(host, fullName(name));
    if (!isKnown(unit)) throw new Error('there is no such unit');
    const { running = false, enabled, masked } = switchesOf(unit);
    const spec = {
      name: shortName(unit.Id),
      ...(!isTemplate(unit.Id) && !isCrashing(unit) && { running }),
      ...(!masked && (enabled === false || canBeDisabled(unit)) && { enabled: enabled === true }),
      ...(masked && { masked }),
    };
    return [{ identity: identityOf(unit.Id), spec }];
  });

function identityOf(name: string): string {
  return `service ${name}`;
}

function valueOf(name: string, unit: Unit): PlainMap {
  return { name, ...switchesOf(unit) };
}

function isWayIn(host: Host, unit: Unit): boolean {
  return host.route !== undefined && /^sshd?\.service$/.test(unit.Id) && switchesOf(unit).running === true;
}

function observe(host: Host, unit: Unit, request: ReadRequest): Observation {
  const canonical = identityOf(unit.Id);
  if (!isKnown(unit) || (isOff(unit) && request.absentSpec)) return { status: 'absent', canonical };
  const name = nameIn(request);
  const wanted = request.spec ?? request.recorded();
  const shutsOut = (request.spec?.running === false || request.spec?.masked === true) && isWayIn(host, unit);
  const refusal = shutsOut ? SHUTS_OUT : request.spec && refusalOf(name, unit, request.spec);
  return {
    status: 'present',
    canonical,
    value: { ...valueOf(name, unit), ...(refusal !== undefined && { refusal }) },
    version: unit.UnitFileState,
    outdated: whyOutdated(unit, wanted.running === false),
    attempt: request.pending && 'unfinished',
  };
}

function whyOutdated(unit: Unit, isToBeStopped: boolean): string | undefined {
  if (unit.NeedDaemonReload === 'yes') return 'its unit file has changed since systemd read it';
  return isToBeStopped && isCrashing(unit) ? 'systemd keeps restarting it' : undefined;
}

/** Units start and stop one another, so a move since the plan is no obstacle if it went the way that is wanted. */
function hasStrayed(unit: Unit, planned: Present, wanted: PlainMap): boolean {
  const now = switchesOf(unit);
  // A static unit only counted as enabled, and this run may have given it an [Install] section.
  const watched = SWITCHES.filter((field) => field in wanted && (field !== 'enabled' || planned.version !== 'static'));
  return watched.some((field) => ![planned.value[field], wanted[field]].includes(now[field]));
}
