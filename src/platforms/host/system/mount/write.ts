import { messageOf } from '../../../../model/diagnostic.ts';
import { type Operation, Untouched } from '../../../../model/resource-type.ts';
import { quote, quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import { editShared } from '../../text/shared-file.ts';
import { runTool } from '../../tools.ts';
import { reloadDaemon } from '../unit-reload.ts';
import { type Entry, entriesIn, FSTAB, withEntry, withoutEntry } from './fstab.ts';
import { holdsPassword, isBind, remountOptions } from './options.ts';
import { kindOf } from './sources.ts';
import { isSameEntry, isSameIn, type Point, Survey } from './survey.ts';
import { mountAt, readMounts } from './table.ts';

/** The steps of a write to one mount point. */
export class MountWriter {
  readonly #host: Host;
  readonly #survey: Survey;
  readonly #point: Point;
  readonly #operation: Operation;

  constructor(host: Host, survey: Survey, path: string, operation: Operation) {
    this.#host = host;
    this.#survey = survey;
    this.#point = survey.at(path);
    this.#operation = operation;
  }

  /** `current` is what the plan took to be mounted there. */
  async mount(wanted: Entry, current: Entry | undefined): Promise<void> {
    const { mount } = this.#point;
    if (holdsPassword(wanted.options) || holdsPassword(wanted.source))
      throw new Untouched('its line in fstab holds a password, which trueup does not pass to "mount"');
    if (mount === undefined || current === undefined) return this.#mountAnew(wanted);

    const told = await this.#survey.isMountOf(wanted, mount);
    if (told === undefined && this.#point.line?.source !== wanted.source) await this.#expectDevice(wanted);
    const isOfSource = told ?? isSameIn('source', wanted, current);
    const isOfType = isBind(wanted.options) || ['auto', mount.fstype, current.fstype].includes(wanted.fstype);
    if (!isOfSource || !isOfType || isBind(wanted.options) !== isBind(current.options))
      return this.#exchange(wanted, current);
    if (isSameEntry(await this.#survey.inForce(wanted, mount), wanted) && isSameIn('options', wanted, current)) return;
    // Given both source and path, `mount` does not mix in the old options from fstab.
    const options = remountOptions(wanted.options, mount);
    await this.#run('mount', `mount ${quoteAll(['-o', options, '--', wanted.source, this.#point.path])}`);
    await this.#verify(wanted);
  }

  async unmount(): Promise<void> {
    const { path, mount } = this.#point;
    if (mount === undefined) return;
    if (path === '/') throw new Untouched('trueup never unmounts /');
    await this.#run('umount', `umount -- ${quote(path)}`);
    if (mountAt(await readMounts(this.#host), path))
      throw new Error(`${path} was unmounted, but another mount lay beneath it; plan again`);
  }

  /** Without an entry, the line is removed. */
  async setLine(wanted: Entry | undefined): Promise<void> {
    const { path, line } = this.#point;
    if (wanted && line ? isSameEntry(wanted, line) : wanted === line) return;
    function edit(text: string | undefined): string | undefined {
      // A plain error, as the mount may have been changed by now.
      if (JSON.stringify(entriesIn(text).get(path)) !== JSON.stringify(line))
        throw new Error(`the line for ${path} in ${FSTAB} has changed since it was read; plan again`);
      return wanted ? withEntry(text, path, wanted) : text && withoutEntry(text, path);
    }
    await editShared(this.#host, FSTAB, edit, { notice: (text) => this.#operation.notice(text) }).catch(
      (error: unknown) => {
        throw new Error(messageOf(error));
      },
    );
    // systemd makes units from fstab, and would go on acting on the old line.
    await reloadDaemon(this.#host);
  }

  /** A mount that is taken over proves nothing of its source, and a line for a missing device would stop the boot. */
  async #expectDevice({ source, options }: Entry): Promise<void> {
    if (kindOf(source) !== 'device' || isBind(options)) return;
    const { status } = await this.#host.query(`${source.startsWith('/') ? 'test -e' : 'findfs'} ${quote(source)}`);
    if (status !== 0) throw new Untouched(`there is no device ${source}`);
  }

  async #exchange(wanted: Entry, current: Entry): Promise<void> {
    await this.unmount();
    try {
      await this.#mountAnew(wanted);
    } catch (error) {
      const isFree = mountAt(await readMounts(this.#host), this.#point.path) === undefined;
      if (isFree && !holdsPassword(current.options) && !holdsPassword(current.source))
        await this.#mountAnew(current).catch(() =>
          this.#operation.notice(`${current.source} could not be mounted again`),
        );
      throw error;
    }
  }

  async #mountAnew(wanted: Entry): Promise<void> {
    const { source, fstype, options } = wanted;
    const script = `path=${quote(this.#point.path)} made=
      if [ ! -e "$path" ]; then
        made=yes; mkdir -p "\${path%/*}/"
        if ${isBind(options)} && [ -f ${quote(source)} ]; then : >"$path"; else mkdir "$path"; fi
      fi
      real=$(readlink -f "$path")
      if [ "$real" = "$path" ]; then mount ${quoteAll(['-t', fstype, '-o', options, '--', source])} "$path" && exit
      else echo "a symlink leads from $path to $real, which is what the kernel would show; declare that path" >&2; fi
      [ -z "$made" ] || rmdir "$path" 2>/dev/null || :
      exit 1`;
    await this.#run('mounting', script);
    await this.#verify(wanted);
  }

  /** With `nofail` or `bg`, `mount` succeeds without mounting. */
  async #verify(wanted: Entry): Promise<void> {
    const after = await Survey.of(this.#host, [wanted.source]);
    const { mount, path } = after.at(this.#point.path);
    if (mount === undefined) throw new Error(`"mount" reported no failure, but nothing is mounted at ${path}`);
    const found = await after.inForce(wanted, mount);
    if (!isSameEntry(found, wanted))
      throw new Error(`it was mounted, but as "${found.source} ${found.fstype} ${found.options}"; declare it so`);
  }

  async #run(tool: string, script: string): Promise<void> {
    await runTool(this.#host, tool, script, { timeout: this.#operation.timeoutMs / 1000 });
  }
}
