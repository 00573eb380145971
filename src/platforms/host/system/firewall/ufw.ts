import { Unreachable } from '../../../../model/platform.ts';
import { quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import { runTool } from '../../tools.ts';
import type { IpFamily } from './addresses.ts';
import { parseRule, type Rule } from './rules.ts';

const NO_UFW = 66;
const TIMEOUT_SECONDS = 120;

/** `ufw disable` leaves the jump from INPUT and takes the user's chain away; a flush does the opposite. */
const LOOK = `command -v ufw >/dev/null || exit ${NO_UFW}
grep -hE '^(### tuple ###|(IPV6|DEFAULT_INPUT_POLICY|ENABLED)=)' /etc/default/ufw /etc/ufw/ufw.conf /etc/ufw/user.rules /etc/ufw/user6.rules || exit
if iptables -w -S ufw-user-input >/dev/null 2>&1; then
  echo STARTED=yes
  if iptables -w -C INPUT -j ufw-before-input 2>/dev/null; then echo LOADED=yes; fi
fi`;

/**
 * After `iptables -F`, ufw finds its chains and takes the jumps to them for granted. It would then set the policy DROP
 * with no rule in force.
 */
const RESTORE_JUMPS = `for ufw in ufw ufw6; do
  tool="ip\${ufw#ufw}tables -w"
  $tool -S $ufw-before-logging-input >/dev/null 2>&1 || continue
  for way in INPUT:input OUTPUT:output FORWARD:forward; do
    for stage in before-logging before after after-logging reject track; do
      jump="\${way%:*} -j $ufw-$stage-\${way#*:}"
      $tool -C $jump 2>/dev/null || $tool -A $jump
    done
  done
done`;

export const ENABLE: readonly string[] = ['--force', 'enable'];

export interface Ufw {
  readonly families: readonly IpFamily[];
  /** In the order in which they are tried, those for IPv4 first. */
  readonly rules: readonly Rule[];
  readonly admitsByDefault: boolean;
  readonly startsAtBoot: boolean;
  /** The kernel has its chains, which ufw takes to mean that it is running. */
  readonly isStarted: boolean;
  /** Traffic goes through them. */
  readonly isLoaded: boolean;
}

/** From ufw's files, since the program takes longer to start than a whole plan should. */
export async function readUfw(host: Host): Promise<Ufw> {
  const { status, stdout, stderr } = await host.query(LOOK);
  if (status === NO_UFW) throw new Unreachable('unsupported-kind', 'this host has no "ufw"; install the package ufw');
  if (host.uid !== 0) throw new Unreachable('no-credentials', 'only root can read the firewall; set "sudo: true"');
  if (status !== 0) throw new Error(`cannot read ufw's files: ${stderr.split('\n').at(-1)}`);

  const lines = stdout.toString().split('\n');
  const isSet = (name: string, value: string): boolean =>
    /=["']?(\w*)/.exec(lines.findLast((line) => line.startsWith(`${name}=`)) ?? '')?.[1]?.toLowerCase() === value;
  const families: IpFamily[] = isSet('IPV6', 'yes') ? ['ipv4', 'ipv6'] : ['ipv4'];
  const rules = lines.filter((line) => line.startsWith('#')).map(parseRule);
  return {
    families,
    rules: rules.filter(({ family }) => families.includes(family)),
    admitsByDefault: isSet('DEFAULT_INPUT_POLICY', 'accept'),
    startsAtBoot: isSet('ENABLED', 'yes'),
    isStarted: isSet('STARTED', 'yes'),
    isLoaded: isSet('LOADED', 'yes'),
  };
}

export function isOn({ startsAtBoot, isLoaded }: Ufw): boolean {
  return startsAtBoot && isLoaded;
}

/** Calls `ufw` with each list of arguments, and stops at the first failure. */
export async function runUfw(host: Host, calls: readonly (readonly string[])[]): Promise<void> {
  const lines = calls.flatMap((words) => [words === ENABLE ? RESTORE_JUMPS : '', `ufw ${quoteAll(words)} >/dev/null`]);
  await runTool(host, 'ufw', lines.join('\n'), { timeout: TIMEOUT_SECONDS });
}
