import type { Finder } from '../../family.ts';
import { discover, type Sighting } from '../requests.ts';
import { ANYWHERE } from './addresses.ts';
import { isEntryOf, isGuard, isPlain, type Rule } from './rules.ts';
import { firewallType, identityOf, normalPort } from './type.ts';
import { isOn, readUfw, type Ufw } from './ufw.ts';

/** A name is a port or a range, with or without `/protocol`, and finds its rules from every source. */
export const findRules: Finder = (host, names, stack) => {
  let reading: Promise<Ufw> | undefined;
  return discover(firewallType.name, names, stack, async (name) => {
    const ufw = await (reading ??= readUfw(host));
    const [port = '', protocol] = name.split('/');
    const rules = ufw.rules.filter(
      (rule) => rule.isIncoming && rule.port === normalPort(port) && rule.protocol === (protocol ?? rule.protocol),
    );
    if (rules.length === 0) throw new Error('ufw has no rule for that port');
    return rules.map((rule) => sight(ufw, rule));
  });
};

function sight(ufw: Ufw, rule: Rule): Sighting {
  const { port, protocol, action, comment } = rule;
  const twins = ufw.rules.filter(
    (other) =>
      isEntryOf(other, { port, protocol, from: 'any' }) && other.action === action && other.comment === comment,
  );
  const isForAll = rule.from === ANYWHERE[rule.family] && (twins.length === ufw.families.length || !isPlain(rule));
  const from = isForAll ? 'any' : rule.from;
  const identity = identityOf({ port, protocol, from });
  if (!isPlain(rule)) {
    const reason = 'it names a profile, an interface, a destination or a source port';
    return { identity: `${identity} (${action})`, reason };
  }
  if (isGuard(rule)) return { identity, reason: 'trueup added it to keep SSH open' };
  const spec = {
    port: port.includes(':') ? port : Number(port),
    ...(protocol !== 'tcp' && { protocol }),
    ...(action !== 'allow' && { action }),
    ...(from !== 'any' && { from }),
    ...(comment !== undefined && { comment }),
    ...(!isOn(ufw) && { enable: false }),
  };
  return { identity, spec };
}
