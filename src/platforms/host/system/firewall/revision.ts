import { Untouched } from '../../../../model/resource-type.ts';
import { ANYWHERE } from './addresses.ts';
import { admits, appliesTo, type Login, loginText } from './login.ts';
import {
  coversPort,
  type Effect,
  entriesOf,
  GUARD,
  isEntryOf,
  isGuard,
  isPlain,
  letsIn,
  type Match,
  matchText,
  type Rule,
  wordsOf,
} from './rules.ts';
import { ENABLE, isOn, type Ufw } from './ufw.ts';

/**
 * Works out the calls of `ufw` for one write, and the rules that they will leave, before any is made.
 * It throws `Untouched` rather than shut the login out.
 */
export class Revision {
  readonly calls: (readonly string[])[] = [];
  readonly notices: Set<string> = new Set();
  readonly #ufw: Ufw;
  readonly #login: Login | undefined;
  readonly #isDeclaredLater: (rule: Rule) => boolean;
  #rules: readonly Rule[];

  constructor(ufw: Ufw, login: Login | undefined, isDeclaredLater: (rule: Rule) => boolean = () => false) {
    this.#isDeclaredLater = isDeclaredLater;
    this.#ufw = ufw;
    this.#login = login;
    this.#rules = ufw.rules;
  }

  declare(match: Match, effect: Effect, enable: boolean): void {
    const turnsOn = enable && !isOn(this.#ufw);
    // Half on, ufw would put the rule into chains that are not there, or take itself for running and load nothing.
    if (turnsOn && (this.#ufw.startsAtBoot || this.#ufw.isStarted)) this.calls.push(['disable']);
    const entries = this.#put(match, effect);
    const cut = letsIn(effect) ? undefined : this.#cutBy(entries, enable);
    if (cut !== undefined)
      throw new Untouched(`this rule would shut out ${cut}; put a rule that allows that before it`);
    if (letsIn(effect)) this.#dropGuardFor(entries);
    if (turnsOn) this.#turnOn();
  }

  /** Gives the login that this would shut out, if any. Then the calls must not be made. */
  remove(entries: readonly Rule[]): string | undefined {
    this.#rules = this.#rules.filter((rule) => !entries.includes(rule));
    for (const entry of entries) this.calls.push(['delete', ...wordsOf(entry, { ...entry, comment: undefined })]);
    return this.#cutBy(entries.filter(letsIn), false);
  }

  #cutBy(changed: readonly Rule[], enable: boolean): string | undefined {
    const login = this.#login;
    if (login === undefined || !(enable || this.#ufw.startsAtBoot || this.#ufw.isLoaded)) return undefined;
    const isCut = changed.some((rule) => appliesTo(rule, login)) && !admits(this.#ufw, this.#rules, login);
    return isCut ? loginText(login) : undefined;
  }

  #put(match: Match, effect: Effect): Rule[] {
    const entries = entriesOf(match, effect, this.#ufw.families);
    const calls = entries.flatMap((entry) => {
      const call = this.#place(entry);
      return call ? [call] : [];
    });
    const isOneCall = calls.length > 1 && calls.every(([verb]) => verb !== 'insert');
    this.calls.push(...(isOneCall ? [wordsOf(match, effect)] : calls));
    return entries;
  }

  #place(entry: Rule): string[] | undefined {
    const words = wordsOf(entry, entry);
    const at = this.#rules.findIndex((rule) => isEntryOf(rule, entry));
    const old = this.#rules[at];
    if (old !== undefined) {
      this.#rules = this.#rules.with(at, entry);
      return old.action === entry.action && old.comment === entry.comment ? undefined : words;
    }

    const own = this.#rules.filter(({ family }) => family === entry.family);
    const shadow = own.find((rule) => !isGuard(rule) && overshadows(rule, entry));
    // On a new host this rule would have come first.
    const yields = shadow !== undefined && !isGuard(entry) && this.#isDeclaredLater(shadow);
    if (shadow && !yields && letsIn(shadow) !== letsIn(entry))
      this.notices.add(
        `"${shadow.action} ${shadow.port}/${shadow.protocol}" comes before this rule, and ufw takes the first match`,
      );
    // The guard stands in for a rule that would have come last, so it must not overrule one that shuts somebody out.
    const guard = letsIn(entry) ? undefined : own.find((rule) => isGuard(rule) && coversPort(entry, Number(rule.port)));
    const next = own.find((rule) => rule === guard || (yields && rule === shadow));
    if (next === undefined) {
      this.#rules = [...this.#rules, entry];
      return words;
    }
    const number = this.#numbersBefore(entry) + numbersOf(own.slice(0, own.indexOf(next))) + 1;
    this.#rules = this.#rules.toSpliced(this.#rules.indexOf(next), 0, entry);
    return ['insert', String(number), ...words];
  }

  /** ufw numbers the IPv6 rules after those for IPv4. */
  #numbersBefore({ family }: Rule): number {
    const earlier = family === 'ipv6' ? this.#rules.filter((rule) => rule.family === 'ipv4') : [];
    return numbersOf(earlier);
  }

  /** The guard is open to all, so it goes once a declared rule lets the login in. */
  #dropGuardFor(entries: readonly Rule[]): void {
    const login = this.#login;
    if (login === undefined || !entries.some((entry) => appliesTo(entry, login))) return;
    const guards = this.#rules.filter((rule) => isGuard(rule) && coversPort(rule, login.serverPort));
    const rest = this.#rules.filter((rule) => !guards.includes(rule));
    if (guards.length === 0 || !admits(this.#ufw, rest, login)) return;
    this.remove(guards);
    this.notices.add(`the rule that trueup added for port ${login.serverPort} is no longer needed, and was removed`);
  }

  #turnOn(): void {
    const login = this.#login;
    if (login !== undefined && !admits(this.#ufw, this.#rules, login)) {
      const refuse = (why: string): Untouched =>
        new Untouched(`turning ufw on would shut out ${loginText(login)}: ${why}`);
      const denial = this.#rules.find((rule) => appliesTo(rule, login));
      if (denial) throw refuse(`it has the rule "${denial.action} ${matchText(denial)}"`);
      this.#put({ port: String(login.serverPort), protocol: 'tcp', from: 'any' }, GUARD);
      if (!admits(this.#ufw, this.#rules, login)) throw refuse('/etc/default/ufw has IPV6=no');
      this.notices.add(`port ${login.serverPort}/tcp was allowed before ufw was turned on, so that SSH still gets in`);
    }
    this.calls.push(ENABLE);
  }
}

/** ufw counts a profile's rules as one. */
function numbersOf(rules: readonly Rule[]): number {
  return new Set(rules.map((rule) => rule.profile ?? rule)).size;
}

/** Whether all that `later` is about is settled by `earlier`. */
function overshadows(earlier: Rule, later: Rule): boolean {
  return (
    isPlain(earlier) &&
    [later.protocol, 'any'].includes(earlier.protocol) &&
    [later.from, ANYWHERE[later.family]].includes(earlier.from) &&
    later.port.split(':').every((port) => coversPort(earlier, Number(port)))
  );
}
