import type { FieldPath } from '../../../../model/field-path.ts';
import {
  equal,
  hasUnknown,
  mapValues,
  type Plain,
  type PlainMap,
  type Value,
  type ValueMap,
} from '../../../../model/value.ts';
import { type Aspect, listAspect, spell } from './aspect.ts';
import { bareId, type Live, type Mount } from './inspect.ts';
import {
  anyAsEmpty,
  type Binding,
  formatBinding,
  formatVolume,
  fullImage,
  hasRegistry,
  parsePorts,
  parseVolume,
  type Volume,
  wordsOf,
} from './syntax.ts';

/** Holds the token of the create that made a container. */
export const ATTEMPT_LABEL = 'trueup.attempt';

const SET_BY_RUNTIME = /^(?:container|HOME|HOSTNAME|TERM|(?:ftp|https?|no|all)_proxy)$/i;
const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const DEFAULT_NETWORKS = new Set(['bridge', 'default', 'podman']);
const ROOTLESS_NETWORKS = new Set(['slirp4netns', 'pasta']);

export function isRunning({ State }: Live): boolean {
  return State.Running && !State.Paused;
}

/** The live container in the words of its declaration, or of its record where that is what it still matches. */
export function viewOf(live: Live, spec: ValueMap = {}, recorded: PlainMap = {}): PlainMap {
  const known = (value: Value | undefined): Plain | undefined => (hasUnknown(value) ? undefined : (value as Plain));
  const spelled = mapValues(aspectsOf(live), (aspect, field) => spell(aspect, known(spec[field]), recorded[field]));
  const { runtime, Name, Config } = live;
  const common = { name: Name.replace(/^\//, ''), runtime, env: variablesIn(Config.Env), labels: Config.Labels ?? {} };
  return { ...common, running: isRunning(live), ...spelled };
}

/** The fields that whoever made the container chose. */
export function chosenFields(live: Live): FieldPath[] {
  const { Config, defaults = Config } = live;
  const supplied: PlainMap = { PATH: DEFAULT_PATH, ...variablesIn(defaults.Env) };
  const env = Object.entries(variablesIn(Config.Env)).filter(
    ([name, value]) => supplied[name] !== value && !SET_BY_RUNTIME.test(name),
  );
  const labels = Object.entries(Config.Labels ?? {}).filter(
    ([name, value]) => defaults.Labels?.[name] !== value && name !== ATTEMPT_LABEL,
  );
  return [
    ...Object.entries(aspectsOf(live)).flatMap(([field, { isDefault }]) => (isDefault ? [] : [[field]])),
    ...env.map(([name]) => ['env', name]),
    ...labels.map(([name]) => ['labels', name]),
  ];
}

function variablesIn(lines: readonly string[] | null | undefined): Record<string, string> {
  const pairs = (lines ?? [])
    .filter((line) => line.includes('='))
    .map((line) => line.split(/=(.*)/s) as [string, string]);
  return Object.fromEntries(pairs);
}

function aspectsOf(live: Live): Record<string, Aspect> {
  const { Config, HostConfig, defaults = Config } = live;
  const [command, user] = [Config.Cmd ?? [], Config.User ?? ''];
  const policy = HostConfig.RestartPolicy;
  const restart = `${policy?.Name || 'no'}${policy?.MaximumRetryCount ? `:${policy.MaximumRetryCount}` : ''}`;
  const isImageCommand = equal(command, defaults.Cmd ?? []);
  return {
    image: {
      value: Config.Image ?? '',
      isDefault: false,
      fits: (image: string) => isImage(live, image),
      meaning: fullImage,
    },
    command: {
      value: command,
      isDefault: isImageCommand,
      fits: (text: string | readonly string[]) =>
        wordsOf(text).length === 0 ? isImageCommand : equal(wordsOf(text), command),
      meaning: wordsOf,
    },
    ports: portsOf(live),
    volumes: volumesOf(live),
    restart: plain(restart, restart === 'no', (text) => text.replace(/:0+$/, '')),
    network: networkOf(live),
    user: plain(user, user === (defaults.User ?? ''), (text) => text),
  };
}

function plain(value: string, isDefault: boolean, meaning: (text: string) => string): Aspect {
  return { value, isDefault, meaning, fits: (text: string) => meaning(text) === meaning(value) };
}

function isImage({ Config: { Image: name = '' }, Image: id, ImageName }: Live, image: string): boolean {
  if (fullImage(image) === fullImage(name)) return true;
  if (/^[\da-f]{12,}$/.test(bareId(image))) return bareId(id).startsWith(bareId(image));
  // podman looks for a short name among its own images, its aliases and its registries.
  const shortOf = (text: string): string => fullImage(text).replace(/^[^/]+\/(?:library\/)?/, '');
  return ImageName !== undefined && !hasRegistry(image) && shortOf(image) === shortOf(name);
}

function networkOf({ HostConfig: { NetworkMode: mode = 'default' }, NetworkSettings, ImageName }: Live): Aspect {
  // podman calls every network of its own a bridge.
  const joined = ImageName !== undefined && mode === 'bridge' ? Object.keys(NetworkSettings?.Networks ?? {}) : [];
  const value = joined[0] ?? mode;
  const meaning = (name: string): string => (DEFAULT_NETWORKS.has(name) ? 'bridge' : name);
  // What follows a colon comes back changed, or not at all.
  const kindOf = (name: string): string => meaning(name.replace(/:.*/, ''));
  return {
    value: meaning(value),
    isDefault: DEFAULT_NETWORKS.has(value) || ROOTLESS_NETWORKS.has(value),
    fits: (name: string) => [value, ...joined].some((actual) => kindOf(actual) === kindOf(name)),
    meaning,
  };
}

function portsOf({ HostConfig }: Live): Aspect {
  const bindings = Object.entries(HostConfig.PortBindings ?? {}).flatMap(([port, outers]) =>
    (outers ?? []).map(({ HostIp = '', HostPort = '' }) => ({ address: anyAsEmpty(HostIp), hostPort: HostPort, port })),
  );
  return listAspect<Binding>(bindings, {
    parse: (text) => parsePorts(text) ?? [],
    format: formatBinding,
    keyOf: ({ address, port }) => `${address} ${port}`,
    // podman reports the port that it picked.
    matches: (wanted, actual) => wanted.hostPort === '' || wanted.hostPort === actual.hostPort,
  });
}

export function isAnonymous({ Type, Name = '' }: Mount): boolean {
  return Type === 'volume' && /^[\da-f]{64}$/.test(Name);
}

function volumesOf({ Mounts, Config, defaults = Config }: Live): Aspect {
  const mounts = (Mounts ?? []).filter(({ Type }) => Type === 'volume' || Type === 'bind');
  const volumes = mounts.map((mount) => {
    const { Type, Name = '', Source, Destination, Mode = '', RW } = mount;
    // docker gives every named volume the mode "z".
    const relabels = Type === 'bind' ? Mode.split(',').filter((option) => /^z$/i.test(option)) : [];
    const source = Type === 'bind' ? Source : isAnonymous(mount) ? '' : Name;
    return { source, target: Destination, options: [...(RW ? [] : ['ro']), ...relabels] };
  });
  const supplied = new Set(Object.keys(defaults.Volumes ?? {}).map((path) => parseVolume(path)?.target));
  return listAspect<Volume>(volumes, {
    parse: (text) => [parseVolume(text) ?? []].flat(),
    format: formatVolume,
    keyOf: ({ source, target, options }) =>
      `${/^[\da-f]{64}$/.test(source) ? '' : source}:${target}:${options.includes('ro')}`,
    isSupplied: ({ source, target }) => source === '' && supplied.has(target),
  });
}
