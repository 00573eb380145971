import type { Handle, ObjectType } from '../../../model/resource-type.ts';
import { batcher } from '../../../support/batcher.ts';
import { cached } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { pathFrom } from '../paths.ts';
import { runTool } from '../tools.ts';

/** The test that `sd_booted` makes. */
export const IS_BOOTED = '[ -d /run/systemd/system ]';

const IN_UNIT_FOLDER = /^\/(?:etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\//;

const reloaders = new WeakMap<Host, (nothing: undefined) => Promise<undefined>>();

/** Calls made together share one reload, which starts after each of them. It does nothing without systemd. */
export function reloadDaemon(host: Host): Promise<void> {
  async function reload(calls: readonly undefined[]): Promise<readonly undefined[]> {
    const script = `if ${IS_BOOTED}; then systemctl --no-ask-password daemon-reload; fi`;
    await runTool(host, 'systemctl daemon-reload', script);
    return calls;
  }
  return cached(reloaders, host, () => batcher(reload))(undefined);
}

/** Makes a type of path tell systemd of each unit file or drop-in that it writes or removes. */
export function reloadingUnits(type: ObjectType<Host>): ObjectType<Host> {
  function reloadingAfter<Result>(write: Promise<Result>, host: Host, { identity = '' }: Handle): Promise<Result> {
    if (host.uid !== 0 || !IN_UNIT_FOLDER.test(pathFrom(host.root, identity))) return write;
    return write.then((result) => reloadDaemon(host).then(() => result));
  }
  return {
    ...type,
    create: (host, request, operation) => reloadingAfter(type.create(host, request, operation), host, request),
    update: (host, request, operation) => reloadingAfter(type.update(host, request, operation), host, request),
    delete: (host, request, operation) => reloadingAfter(type.delete(host, request, operation), host, request),
  };
}
