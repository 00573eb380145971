import type { ValueMap } from '../../../../model/value.ts';
import { isTemplate, type Unit } from './units.ts';

export const SWITCHES = ['running', 'enabled', 'masked'] as const;

export type Switches = { readonly [Name in (typeof SWITCHES)[number]]?: boolean };

export function switchesOf(unit: Unit): Switches {
  const enabled = isEnabled(unit);
  return { running: isRunning(unit), ...(enabled !== undefined && { enabled }), masked: isMasked(unit) };
}

/** A unit whose file has gone may still be running. */
export function isKnown(unit: Unit): boolean {
  return unit.LoadState !== 'not-found' || isBusy(unit);
}

export function isMasked({ LoadState }: Unit): boolean {
  return LoadState === 'masked';
}

export function isRunning(unit: Unit): boolean {
  return isBusy(unit) && !isCrashing(unit) && !endsByItself(unit);
}

/** It has died, and systemd waits to start it again. */
export function isCrashing({ SubState }: Unit): boolean {
  return SubState.startsWith('auto-restart');
}

/** Whether there is anything to stop. */
export function isBusy({ ActiveState }: Unit): boolean {
  return ['active', 'activating', 'reloading', 'refreshing'].includes(ActiveState);
}

function endsByItself({ Type, RemainAfterExit }: Unit): boolean {
  return Type === 'oneshot' && RemainAfterExit === 'no';
}

/** Undefined for a unit that only passes `enable` on to others. */
export function isEnabled(unit: Unit): boolean | undefined {
  const state = unit.UnitFileState;
  if (state === 'indirect' && !isTemplate(unit.Id)) return undefined;
  if (state === 'generated') return unit.WantedBy !== '' || unit.RequiredBy !== '';
  return state === 'enabled' || state === 'static';
}

/** Why `systemctl enable` and `disable` have no say. */
function whyFixed(unit: Unit): string | undefined {
  const { Id, UnitFileState: state, SourcePath } = unit;
  if (state === 'static') return 'it is static, having no [Install] section';
  if (state === 'transient') return 'it is transient';
  if (state === 'alias') return 'it is an alias of another template';
  if (state === 'indirect' && !isTemplate(Id)) return 'it is indirect: declare the unit that its Also= names';
  const isInitScript = /^\/etc\/(?:rc\.d\/)?init\.d\//.test(SourcePath);
  return state === 'generated' && !isInitScript ? `it is generated from ${SourcePath || 'another file'}` : undefined;
}

export function canBeDisabled(unit: Unit): boolean {
  return isEnabled(unit) === true && whyFixed(unit) === undefined;
}

/** As deleting it leaves it. */
export function isOff(unit: Unit): boolean {
  return !isBusy(unit) && !canBeDisabled(unit);
}

/** Why the unit, known by that name, cannot become what is wanted. Any part of that may be unknown. */
export function refusalOf(name: string, unit: Unit, wanted: ValueMap): string | undefined {
  const live = switchesOf(unit);
  const turns = (field: keyof Switches, to: boolean): boolean => wanted[field] === to && live[field] !== to;
  const verb = turns('running', true) ? 'started' : turns('enabled', true) ? 'enabled' : undefined;
  if (verb && wanted.masked === true) return `a masked unit cannot be ${verb}`;
  if (verb && live.masked && wanted.masked === undefined)
    return `${name} is masked, so it cannot be ${verb}; declare "masked: false" to unmask it`;
  if (turns('running', true) && endsByItself(unit))
    return `${name} is a oneshot unit, which never stays running; give it RemainAfterExit=yes, or leave "running" out`;

  const fixed = whyFixed(unit);
  if (fixed && (turns('enabled', true) || turns('enabled', false)))
    return `${name} cannot be enabled or disabled, as ${fixed}; leave "enabled" out`;
  if (name !== unit.Id && (turns('enabled', false) || turns('masked', true)))
    return `${name} is an alias, which would not outlast the change; use the name ${unit.Id}`;
  if (turns('masked', true) && unit.FragmentPath === `/etc/systemd/system/${unit.Id}`)
    return `${name} cannot be masked, as its own file is where the mask would go`;
  return undefined;
}
