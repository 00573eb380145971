import { Unreachable } from '../../../../model/platform.ts';
import { quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import type { Runtime } from './spec.ts';

const NO_RUNTIME = 127;
const TIMED_OUT = new Set([124, 143]);
const TIMEOUT_SECONDS = 60;

export interface Settings {
  readonly Image?: string;
  readonly User?: string;
  readonly Env?: readonly string[] | null;
  readonly Cmd?: readonly string[] | null;
  readonly Entrypoint?: readonly string[] | string | null;
  readonly Labels?: Readonly<Record<string, string>> | null;
  readonly Volumes?: Readonly<Record<string, unknown>> | null;
}

export interface Mount {
  readonly Type: string;
  readonly Name?: string;
  readonly Source: string;
  readonly Destination: string;
  readonly Mode?: string;
  readonly RW: boolean;
}

/** The parts of `container inspect` that docker and podman share. */
export interface Inspected {
  readonly Id: string;
  readonly Name: string;
  /** The image's id. */
  readonly Image: string;
  /** Only podman gives it, also when it is run as `docker`. */
  readonly ImageName?: string;
  readonly RestartCount?: number;
  readonly State: {
    readonly Running: boolean;
    readonly Paused?: boolean;
    readonly Restarting?: boolean;
    readonly ExitCode: number;
  };
  readonly Config: Settings;
  readonly Mounts?: readonly Mount[] | null;
  readonly HostConfig: {
    readonly NetworkMode?: string;
    readonly PortBindings?: Readonly<Record<string, readonly { HostIp?: string; HostPort?: string }[] | null>> | null;
    readonly RestartPolicy?: { readonly Name?: string; readonly MaximumRetryCount?: number } | null;
    readonly AutoRemove?: boolean;
    readonly Privileged?: boolean;
    readonly ReadonlyRootfs?: boolean;
    readonly Memory?: number;
    readonly NanoCpus?: number;
    readonly CapAdd?: readonly unknown[] | null;
    readonly Devices?: readonly unknown[] | null;
    readonly ExtraHosts?: readonly unknown[] | null;
  };
  readonly NetworkSettings?: { readonly Networks?: Readonly<Record<string, unknown>> | null };
}

export interface Live extends Inspected {
  readonly runtime: Runtime;
  /** What its image supplies. Left out if the image has gone. */
  readonly defaults: Settings | undefined;
}

export interface Survey {
  readonly runtime: Runtime;
  /** Undefined if it surely does not exist. Throws if the runtime has not said. */
  readonly find: (name: string) => Live | undefined;
}

/** One query, for any number of containers and their images. */
export async function survey(host: Host, wanted: Runtime | undefined, names: readonly string[]): Promise<Survey> {
  const candidates = wanted ?? 'docker podman';
  const { status, stdout, stderr } = await host.query(`
for runtime in ${candidates} ''; do ! command -v "$runtime" >/dev/null || break; done
[ -n "$runtime" ] || exit ${NO_RUNTIME}
limit=; ! command -v timeout >/dev/null || limit='timeout ${TIMEOUT_SECONDS}'
found=$($limit $runtime container inspect ${quoteAll(new Set(names))}); outcome=$?
printf '%s\\0' $runtime "$found"
images=$(printf %s "$found" | sed -n 's/^ *"Image": "\\(sha256:\\)\\{0,1\\}\\([0-9a-f]\\{64\\}\\)",$/\\2/p')
[ -z "$images" ] || $limit $runtime image inspect $images 2>/dev/null
exit $outcome`);
  if (stdout.length === 0 && status === NO_RUNTIME)
    throw new Unreachable('unsupported-kind', `the host has ${wanted ? `no ${wanted}` : 'neither docker nor podman'}`);

  const [runtime, containers, images] = stdout.toString().split('\0') as [Runtime, string?, string?];
  const defaults = new Map(
    listIn<{ Id: string; Config?: Settings }>(images).map((it) => [bareId(it.Id), it.Config ?? {}]),
  );
  const found = listIn<Inspected>(containers);
  const byName = new Map(found.map((container) => [container.Name.replace(/^\//, ''), container]));
  // A runtime takes a name that no container has for the start of an id.
  const misses = stderr.split('\n').filter((line) => /no such container|multiple IDs|more than one result/i.test(line));
  const missing = new Set(misses.flatMap((line) => line.match(/[\w.-]+/g) ?? []));
  return {
    runtime,
    find(name) {
      const container = byName.get(name);
      if (container) return { ...container, runtime, defaults: defaults.get(bareId(container.Image)) };
      if (missing.has(name) || found.some(({ Id }) => Id.startsWith(name))) return undefined;
      const complaint = TIMED_OUT.has(status)
        ? `it did not answer in ${TIMEOUT_SECONDS} s`
        : stderr.trim().split('\n').at(-1);
      throw new Error(`${runtime} cannot be asked: ${complaint || `it exited with status ${status}`}`);
    },
  };
}

export function bareId(id: string): string {
  return id.replace('sha256:', '');
}

/** The parser's own complaint would quote the text, which holds the containers' variables. */
function listIn<Item>(json = ''): Item[] {
  try {
    return (JSON.parse(json.trim() || '[]') as Item[] | null) ?? [];
  } catch {
    throw new Error('the container runtime answered with something other than JSON');
  }
}
