import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../../model/diagnostic.ts';
import { type Operation, Untouched } from '../../../../model/resource-type.ts';
import type { PlainMap } from '../../../../model/value.ts';
import { quote } from '../../command.ts';
import type { Host } from '../../host.ts';
import { runTool } from '../../tools.ts';
import { reloadDaemon } from '../unit-reload.ts';
import { canBeDisabled, isBusy, isEnabled, isKnown, isMasked, isRunning, refusalOf } from './state.ts';
import { showUnit, type Unit } from './units.ts';

/** Most services count as started once they have forked, so one that rejects its configuration dies a moment later. */
const PROBATION_MS = 500;
const JOURNAL_LINES = 15;
const SYSTEMCTL = 'systemctl --no-ask-password';

/** Takes one unit through the steps of a write, looking at it again after each. */
export class UnitControl {
  readonly #host: Host;
  readonly #name: string;
  readonly #operation: Operation;
  #unit: Unit;
  #isTouched = false;

  constructor(host: Host, name: string, unit: Unit, operation: Operation) {
    this.#host = host;
    this.#name = name;
    this.#unit = unit;
    this.#operation = operation;
  }

  async converge(wanted: PlainMap, isTriggered: boolean): Promise<Unit> {
    if (this.#unit.NeedDaemonReload === 'yes' || !isKnown(this.#unit)) await this.#reload();
    this.#check(wanted);
    if (wanted.masked === false && isMasked(this.#unit)) {
      await this.#changeFiles('unmask', `${this.#command('unmask --no-reload')}; ${this.#command('unmask --runtime')}`);
      this.#check(wanted);
    }
    if (wanted.running === false && isBusy(this.#unit)) await this.#stop();
    if (wanted.enabled === true && !isEnabled(this.#unit)) await this.#changeFiles('enable');
    if (wanted.enabled === false && isEnabled(this.#unit)) await this.#disable();
    if (wanted.masked === true && !isMasked(this.#unit)) await this.#changeFiles('mask');

    const runs = isRunning(this.#unit);
    if (runs && isTriggered) await this.#launch(wanted.onTrigger === 'reload' ? 'reload-or-restart' : 'restart');
    // Between two crashes, `start` would sit out the unit's RestartSec.
    else if (!runs && wanted.running === true) await this.#launch(isBusy(this.#unit) ? 'restart' : 'start');
    return this.#unit;
  }

  async turnOff(): Promise<void> {
    if (isBusy(this.#unit)) await this.#stop();
    if (canBeDisabled(this.#unit)) await this.#disable();
  }

  #check(wanted: PlainMap): void {
    const refusal =
      isKnown(this.#unit) || wanted.masked === true
        ? refusalOf(this.#name, this.#unit, wanted)
        : `there is no unit ${this.#name}; check the name, and that its unit file or package comes first`;
    if (refusal !== undefined) throw this.#isTouched ? new Error(refusal) : new Untouched(refusal);
  }

  #command(verb: string): string {
    return `${SYSTEMCTL} ${verb} -- ${quote(this.#unit.Id)}`;
  }

  async #run(verb: string, script: string): Promise<void> {
    this.#isTouched = true;
    await runTool(this.#host, `systemctl ${verb}`, script, { timeout: this.#operation.timeoutMs / 1000 });
  }

  async #look(): Promise<void> {
    this.#unit = await showUnit(this.#host, this.#unit.Id);
  }

  async #reload(): Promise<void> {
    await reloadDaemon(this.#host);
    await this.#look();
  }

  async #changeFiles(verb: string, script = this.#command(`${verb} --no-reload`)): Promise<void> {
    await this.#run(verb, script);
    await this.#reload();
  }

  /** `disable` also takes away the link that makes a unit file in another folder known, so that is put back. */
  #disable(): Promise<void> {
    const script = `link=${quote(`/etc/systemd/system/${this.#unit.Id}`)}; file=$(readlink "$link") || :
      ${this.#command('disable --no-reload')}
      [ -z "$file" ] || [ -L "$link" ] || ln -s -- "$file" "$link"`;
    return this.#changeFiles('disable', script);
  }

  async #stop(): Promise<void> {
    await this.#run('stop', this.#command('stop'));
    await this.#look();
  }

  async #launch(verb: string): Promise<void> {
    try {
      // Earlier failures would count against the unit's limit on starts.
      await this.#run(verb, `${this.#command('reset-failed')} 2>/dev/null || :; ${this.#command(verb)}`);
      await this.#look();
      const started = this.#unit;
      if (isRunning(started) && started.Type !== '' && this.#operation.waits) {
        await sleep(PROBATION_MS);
        await this.#look();
      }
      if (!isRunning(this.#unit) || this.#unit.InvocationID !== started.InvocationID)
        throw new Error(`${this.#name} did not stay running after "systemctl ${verb}"`);
    } catch (error) {
      throw new Error(`${messageOf(error)}${await this.#journal()}`, { cause: error });
    }
  }

  async #journal(): Promise<string> {
    const script = `journalctl --sync 2>/dev/null
      journalctl --quiet --no-pager --boot --output=cat --lines=${JOURNAL_LINES} --unit=${quote(this.#unit.Id)}`;
    const reply = await this.#host.query(script).catch(() => undefined);
    const lines = reply?.stdout.toString().trim();
    return lines ? `\nIts journal ends:\n${lines}` : '';
  }
}
