import { hostname } from 'node:os';
import { LOCAL_TARGET } from '../../model/address.ts';
import type { Obstacle, TargetDeclaration } from '../../model/format.ts';
import { member, type ValueMap } from '../../model/value.ts';
import { abandon } from '../../support/problems.ts';
import type { Config } from './config.ts';
import type { Entry } from './entry.ts';
import { nameFor } from './ids.ts';
import { choose } from './report.ts';
import { ARCHITECTURES, MACHINE } from './shapes.ts';
import { MACHINE_FIELDS } from './templates/names.ts';
import { type Names, obstacleAmong, plainText, type Rendered, render } from './templates/render.ts';

export interface Machine {
  readonly id: string;
  /** The name that addresses have. */
  readonly target: string;
  /** Left out for a target that is refused, or that needs no entry. */
  readonly declaration?: TargetDeclaration | undefined;
  readonly isLocal: boolean;
  /** Undefined if it is not known in this run. */
  readonly arch: string | undefined;
  readonly roles: readonly string[];
  readonly cost: number;
  /** What `when` reads of it. */
  readonly names: ReadonlyMap<string, Rendered>;
  readonly obstacle?: Obstacle | undefined;
}

const DEFAULT_MACHINE = 'localhost';
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const KEYS_BY_SETTING = { address: 'addr', user: 'user', identityFile: 'ssh_key' };

export class Machines {
  readonly #config: Config;
  readonly #byId = new Map<string, Machine>();

  private constructor(config: Config) {
    this.#config = config;
  }

  static async read(config: Config, names: Names): Promise<Machines> {
    const machines = new Machines(config);
    const targets = new Map<string, string>();
    for (const [id, entry] of config.machines) {
      if (!config.report.check(entry, MACHINE, `machine "${id}"`)) continue;
      const machine = await config.report.attempt(() => readMachine(config, entry, names));
      if (machine === undefined) continue;
      const rival = targets.get(machine.target);
      if (rival !== undefined) config.report.error(entry, `machine "${id}" is too like "${rival}"`, 'Rename it.');
      targets.set(machine.target, id);
      machines.#byId.set(id, machine);
    }
    return machines;
  }

  /** In forjar's order: the cheapest first. */
  get all(): Machine[] {
    return [...this.#byId.values()].sort((a, b) => a.cost - b.cost);
  }

  named(id: string, reader: Entry): Machine {
    const { machines, folder } = this.#config;
    if (id === DEFAULT_MACHINE && !machines.has(id) && !this.#byId.has(id)) {
      const settings = { connection: 'local' };
      const declaration = { name: id, platform: 'host', settings, folder, locate: () => reader.locate() };
      this.#byId.set(id, { ...undeclared(id), isLocal: true, declaration });
    }
    const machine = this.#byId.get(id);
    if (machine !== undefined) return machine;
    if (machines.has(id)) abandon();
    return reader.fail(`there is no machine "${id}"`, choose(id, machines.keys(), 'Declare it under "machines".'));
  }

  /** Where what names no machine goes. */
  byDefault(reader: Entry): Machine[] {
    const inherited = this.#config.request.parent?.targets ?? [];
    return inherited.length > 0 ? inherited.map(undeclared) : [this.named(DEFAULT_MACHINE, reader)];
  }
}

function undeclared(id: string): Machine {
  const fields = { addr: id, hostname: id, user: 'root', arch: 'x86_64', roles: '' };
  const names = new Map(Object.entries(fields).map(([field, value]) => [`machine.${field}`, { value }]));
  return { id, target: id, isLocal: id === LOCAL_TARGET, arch: fields.arch, roles: [], cost: 0, names };
}

async function readMachine(config: Config, entry: Entry, outer: Names): Promise<Machine> {
  const id = entry.name;
  const names = new Map<string, Rendered>();
  for (const field of MACHINE_FIELDS) names.set(`machine.${field}`, await outer(`machine.${id}.${field}`, entry));
  const valueOf = (field: string): Rendered['value'] => names.get(`machine.${field}`)?.value ?? '';
  const key = await render(entry.at('ssh_key'), outer);
  const labels: Rendered[] = [];
  for (const role of entry.at('roles').items) labels.push(await render(role, outer));
  const roles = labels.flatMap(({ value }) => plainText(entry.at('roles'), value) ?? []);
  names.set('machine.roles', { value: roles.join() });

  const arch = plainText(entry.at('arch'), valueOf('arch'));
  if (arch !== undefined) checkArch(entry.at('arch'), arch);
  const addr = plainText(entry.at('addr'), valueOf('addr'));
  const obstacle =
    transportObstacle(config, entry, addr) ??
    operatorObstacle(config, entry) ??
    obstacleAmong([...names.values(), key, ...labels]);
  const isLocal = addr !== undefined && (LOOPBACK.includes(addr) || addr === hostname());
  // To trueup, "local" is always the machine that it runs on.
  const target = id === LOCAL_TARGET && (!isLocal || obstacle) ? `machine.${id}` : nameFor(id);

  const settings: ValueMap = {
    ...(isLocal
      ? { connection: 'local' }
      : { address: valueOf('addr'), user: valueOf('user'), ...(key.value !== '' && { identityFile: key.value }) }),
    ...(roles.length > 0 && { labels: Object.fromEntries(roles.map((role) => [role, true])) }),
  };
  const locate: TargetDeclaration['locate'] = ([setting]) =>
    entry.at(member(KEYS_BY_SETTING, typeof setting === 'string' ? setting : '') ?? '').locate();
  const isDeclared = obstacle === undefined && target !== LOCAL_TARGET;
  const declaration = isDeclared
    ? { name: target, platform: 'host', settings, folder: config.folder, locate }
    : undefined;
  return { id, target, declaration, isLocal, arch, roles, cost: entry.at('cost').number ?? 0, names, obstacle };
}

export function checkArch(entry: Entry, arch: string): void {
  if (ARCHITECTURES.includes(arch)) return;
  entry.fail(
    `there is no architecture "${arch}"`,
    choose(arch, ARCHITECTURES, `Use one of: ${ARCHITECTURES.join(', ')}.`),
  );
}

function transportObstacle({ report }: Config, entry: Entry, addr: string | undefined): Obstacle | undefined {
  const isByAddress = addr === 'container' || addr === 'pepita';
  const transport = isByAddress ? addr : entry.at('transport').text;
  if (transport === undefined || transport === 'ssh' || transport === 'local') return undefined;
  const detail = `machine "${entry.name}" uses the transport "${transport}", which trueup does not have`;
  const hint = 'Give it an "addr" that SSH reaches, and no "transport".';
  return report.refuse(entry.at(isByAddress ? 'addr' : 'transport'), 'refused', detail, hint);
}

function operatorObstacle({ report, request }: Config, entry: Entry): Obstacle | undefined {
  const allowed = entry.at('allowed_operators');
  const user = request.context.env.USER ?? '';
  const operator = `${user}@${hostname()}`;
  if (!allowed.isSet || allowed.texts.some((name) => name === user || name === operator)) return undefined;
  const detail = `"allowed_operators" of machine "${entry.name}" does not list ${operator}`;
  return report.refuse(allowed, 'refused', detail, 'Run as one of those that it lists.');
}
