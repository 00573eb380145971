/** A state's address is `local`, or a URL with the other keys of a stack file's `state` as its query. */
import { STATE_KEYS, type StateSettings } from '../../formats/stack/schema.ts';
import { stateProblems } from '../../formats/stack/state.ts';
import { fail, problem, UserError } from '../../model/diagnostic.ts';
import type { PlainMap } from '../../model/value.ts';

const FORM = /^(s3|kubernetes):\/\/([^/?#]+)(?:\/([^?#]*))?(?:\?([^#]*))?$/;
const HINT = 'Write s3://BUCKET/PREFIX, kubernetes://NAMESPACE/NAME or local.';

/** The keys that a URL's host and path stand for. */
const PARTS = { s3: ['bucket', 'prefix'], kubernetes: ['namespace', 'name'] } as const;

export interface AddressSettings extends StateSettings {
  /** In place of the name that -f and --env give. A stack file cannot say it, or all its environments would share a state. */
  readonly stateName?: string | undefined;
}

export function settingsAt(address: string): AddressSettings {
  if (address === 'local') return {};
  const refuse = (): never => fail(`${JSON.stringify(address)} is not the address of a state`, HINT);
  const [, type, host, path = '', query] = FORM.exec(address) ?? refuse();
  const [hostKey, pathKey] = PARTS[type as keyof typeof PARTS];
  const { lockSeconds, stateName, ...others } = Object.fromEntries(new URLSearchParams(query));
  if (['type', hostKey, pathKey].some((key) => key in others) || !URL.canParse(address)) refuse();
  if (stateName !== undefined && (type !== 'kubernetes' || stateName === '')) refuse();
  const name = trimmed(decoded(path) ?? refuse());
  const settings = {
    type,
    [hostKey]: host,
    ...(name !== '' && { [pathKey]: name }),
    ...others,
    ...(lockSeconds !== undefined && { lockSeconds: Number(lockSeconds) }),
  };
  const found = stateProblems(settings as PlainMap, "the state's address");
  if (found.length > 0) throw new UserError(found.map(({ message, hint }) => problem(message, `${hint} ${HINT}`)));
  return { ...settings, ...(stateName !== undefined && { stateName }) } as AddressSettings;
}

/** The same settings always give the same text, which holds no quote. */
export function addressOf(settings: AddressSettings): string {
  const { type = 'local' } = settings;
  if (type === 'local') return type;
  const [hostKey, pathKey] = PARTS[type];
  const path = trimmed(settings[pathKey] ?? '')
    .split('/')
    .map(encoded)
    .join('/');
  const query = [...STATE_KEYS[type].takes, 'stateName' as const]
    .filter((key) => key !== pathKey && settings[key] !== undefined)
    .map((key) => `${key}=${encoded(String(settings[key])).replace(/%3A|%2F/g, decodeURIComponent)}`);
  return `${type}://${settings[hostKey]}${path && `/${path}`}${query.length > 0 ? `?${query.join('&')}` : ''}`;
}

const trimmed = (path: string): string => path.split('/').filter(Boolean).join('/');

const encoded = (text: string): string => encodeURIComponent(text).replaceAll("'", '%27');

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
