import { onHost, unique } from './bed.ts';
import { afterTest } from './system-stack.ts';

export const INSTALL = '[Install]\nWantedBy=multi-user.target\n';
export const SLEEPER = '[Service]\nExecStart=/bin/sleep infinity\n';
const VENDOR_FOLDER = '/usr/lib/systemd/system';

/** A new name. All units and files in `/run` that start with it are cleared away after the test. */
export function unitName() {
  const name = unique('t');
  afterTest(`systemctl stop '${name}*'; systemctl reset-failed '${name}*'
    find /etc/systemd/system /run/systemd ${VENDOR_FOLDER} -depth -path '*/${name}*' -delete 2>/dev/null || :
    rm -rf /run/${name}*`);
  return name;
}

/** Puts a unit file where a package would. */
export function installUnit(file: string, text: string, folder = VENDOR_FOLDER) {
  return onHost(`cat >${folder}/${file}`, { input: Buffer.from(text) });
}

export function removeUnit(file: string) {
  return onHost(`rm -f ${VENDOR_FOLDER}/${file}; systemctl daemon-reload`);
}

/** Such as `active enabled`. */
export async function stateOf(name: string) {
  return (await onHost(`echo $(systemctl is-active ${name}) $(systemctl is-enabled ${name} 2>/dev/null)`)).trim();
}

/** A unit that notes each start and reload for `eventsOf`. */
export function notingUnit(name: string, { reloads = false } = {}) {
  const note = (word: string) => `/bin/sh -c 'echo ${word} >>/run/${name}.log'`;
  return `${SLEEPER}ExecStartPre=${note('start')}\n${reloads ? `ExecReload=${note('reload')}\n` : ''}${INSTALL}`;
}

export async function eventsOf(name: string) {
  return (await onHost(`echo $(cat /run/${name}.log 2>/dev/null)`)).trim();
}
