import { LOCAL_TARGET } from '../../model/address.ts';
import { messageOf } from '../../model/diagnostic.ts';
import type { Need } from '../../model/need.ts';
import type { Inquiry, Peer } from '../../model/platform.ts';
import { signInNeeds, targetNeed } from '../../support/needs.ts';
import { textAt } from '../../support/pick.ts';
import { programNeed } from '../../support/programs.ts';
import { quoteAll } from './command.ts';
import type { Family, Tool } from './family.ts';
import type { Host } from './host.ts';
import type { ManagerName } from './packages/manager.ts';
import { managerOn } from './packages/managers.ts';
import { packageType } from './packages/package.ts';
import { pathFrom } from './paths.ts';
import type { SshSettings } from './ssh-settings.ts';

const SUDO_HINT = 'Let this user run sh through sudo with NOPASSWD and no terminal, or be root.';

export async function hostNeeds(families: readonly Family[], inquiry: Inquiry<Host>): Promise<Need[]> {
  const { link: host, resources } = inquiry;
  const wayIn = await wayInNeeds(inquiry);
  if (host === undefined) return wayIn;
  const rest = await Promise.all([
    sudoNeeds(host, resources),
    writeNeeds(host, resources),
    toolNeeds(families, host, resources),
    managerNeeds(host, resources),
  ]);
  return [...wayIn, ...rest.flat()];
}

async function wayInNeeds(inquiry: Inquiry<Host>): Promise<Need[]> {
  const { target, context, link } = inquiry;
  const { connection, identityFile } = target.settings as SshSettings;
  const reached = link ? { ...inquiry, link: { ...link, pin: link.facts.hostname } } : inquiry;
  if (target.name === LOCAL_TARGET || connection === 'local') return [targetNeed(reached, SUDO_HINT)];
  const ssh = await programNeed(['ssh'], 'Install the OpenSSH client.', context);
  if (ssh.status === 'missing')
    return [ssh, { kind: 'target', name: target.name, status: 'unchecked', detail: 'it needs ssh first' }];
  const signIn = signInNeeds(reached, {
    name: 'SSH login',
    source: identityFile ? `with ${identityFile}` : "with ssh's own keys",
    hints: {
      credential: 'Make `ssh` log in, and `sudo` work if the target has it, without asking for anything.',
      target: 'Check the address, and that `ssh` reaches it from this machine.',
    },
  });
  return [ssh, ...signIn];
}

async function sudoNeeds(host: Host, resources: readonly Peer[]): Promise<Need[]> {
  if (host.uid === 0 || !resources.some(({ spec }) => spec.sudo === true)) return [];
  const need = { kind: 'credential', name: 'sudo' } as const;
  return host.asRoot().then(
    () => [{ ...need, status: 'ok', detail: 'it asks for no password' }],
    (error: unknown) => [{ ...need, status: 'missing', detail: messageOf(error), hint: SUDO_HINT }],
  );
}

const WRITES_PATH = /^host\.(?:file|directory|symlink|download|line)$/;

/** Prints a path unless it can be written in place, or made anew in the nearest folder that is there. */
const IF_CLOSED = `closed() {
  [ "$1" != host.symlink ] && [ -w "$2" ] && return
  near=$2
  while near=\${near%/*}; [ -n "$near" ] && [ ! -e "$near" ] && [ ! -L "$near" ]; do :; done
  [ -d "$near/" ] && [ -w "$near/" ] && [ -x "$near/" ] || printf '%s\\0' "$2"
}`;

async function writeNeeds(host: Host, resources: readonly Peer[]): Promise<Need[]> {
  const calls = resources
    .filter(({ type, spec, absent }) => WRITES_PATH.test(type) && !absent && (host.uid === 0 || spec.sudo !== true))
    .flatMap(({ type, spec }) => {
      const path = textAt(spec, 'absolutePath') ?? textAt(spec, 'path');
      return path === undefined ? [] : `closed ${quoteAll([type, pathFrom(host.root, path)])}`;
    });
  if (calls.length === 0) return [];
  const { stdout } = await host.query([IF_CLOSED, ...new Set(calls)].join('\n'));
  const [first, ...others] = stdout.toString().split('\0').slice(0, -1);
  if (first === undefined) return [];
  const detail = `cannot write ${first}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  const mend = host.uid === 0 ? 'make the file system writable' : 'give the resource or its target "sudo: true"';
  const hint = `A plan and a capture work. For an apply that changes it, ${mend}.`;
  return [{ kind: 'credential', name: 'rights to write', status: 'warning', detail, hint }];
}

const packagesIn = (resources: readonly Peer[]): Peer[] => resources.filter(({ type }) => type === packageType.name);

async function toolNeeds(families: readonly Family[], host: Host, resources: readonly Peer[]): Promise<Need[]> {
  const used = resources.flatMap(({ type, spec }) => families.flatMap(({ tools }) => tools?.[type]?.(spec) ?? []));
  const tools = new Map<string, Tool>(used.map((tool) => [tool.programs.join(' or '), tool]));
  const installing = new Set(packagesIn(resources).flatMap(({ spec, absent }) => (absent ? [] : [spec.name])));
  return Promise.all(
    Array.from(tools, async ([name, { programs, packages }]): Promise<Need> => {
      const { stdout } = await host.query(`for each in ${quoteAll(programs)}; do command -v "$each" && break; done`);
      const path = stdout.toString().trim();
      if (path !== '') return { kind: 'program', name, status: 'ok', detail: `${path} on the host` };
      const coming = packages.find((each) => installing.has(each));
      if (coming) return { kind: 'program', name, status: 'unchecked', detail: `the stack installs ${coming}` };
      const hint = `Install the package ${packages.join(' or ')} there.`;
      return { kind: 'program', name, status: 'missing', detail: 'not on the host', hint };
    }),
  );
}

/** A manager knows best where its program may be, so it is asked for its list. */
function managerNeeds(host: Host, resources: readonly Peer[]): Promise<Need[]> {
  const named = new Set(packagesIn(resources).map(({ spec }) => textAt(spec, 'manager') as ManagerName | undefined));
  return Promise.all(
    Array.from(named, async (given): Promise<Need> => {
      try {
        const manager = managerOn(host, given);
        await manager.installed(host);
        return { kind: 'program', name: manager.name, status: 'ok', detail: 'on the host' };
      } catch (error) {
        const hint = 'Install it there, or name another "manager".';
        return {
          kind: 'program',
          name: given ?? 'a package manager',
          status: 'missing',
          detail: messageOf(error),
          hint,
        };
      }
    }),
  );
}
