import { resolve } from 'node:path';
import { fail } from '../model/diagnostic.ts';
import { realPath } from '../support/source-files.ts';

/** Where a repository is. */
export interface RepositoryUrl {
  /** What Git is given. It holds no password. */
  readonly forGit: string;
  /** With no user either. */
  readonly shown: string;
  /** Equal for two spellings of one repository. */
  readonly key: string;
  /** `file` for a folder. */
  readonly scheme: string;
  readonly hostname: string;
  /** For HTTP and HTTPS, such as `https://example.com:8443`. */
  readonly origin: string | undefined;
  /** With no slash at either end and no `.git`. */
  readonly path: string;
  readonly user: string | undefined;
  readonly password: string | undefined;
}

const SCHEMES = ['https', 'http', 'ssh', 'git', 'file'];
const LIKE_SCP = /^(?:([^/]*)@)?(\[[^\]/@]+\]|[^/:@]+):(?![/:]\/)(.*)$/s;

/** It takes text that does not parse too, where a password may hold any sign. */
export function withoutCredentials(url: string): string {
  return url.replace(/^((?:[\w+.-]+:+\/+(?!\/))?)(?:[^:@]*[:@].*@|[^/]*@)/s, '$1');
}

export function parseRepositoryUrl(given: string, folder: string): RepositoryUrl {
  const text = given.trim();
  const refuse = (why: string, hint = 'Write it as for `git clone`.'): never =>
    fail(`the repository's URL "${withoutCredentials(text)}" ${why}`, hint);
  if (text === '') fail("the repository's URL is empty", 'Write it as for `git clone`.');
  if (/^-|^\w+::|\p{Cc}/u.test(text)) refuse('is not one that trueup takes');
  const none = { origin: undefined, user: undefined, password: undefined };
  const local = (path: string): RepositoryUrl => {
    const key = realPath(path);
    return { ...none, forGit: path, shown: path, key, scheme: 'file', hostname: '', path: barePath(key) };
  };

  if (!/^[\w+.-]+:\/\//.test(text)) {
    const [, user, host, rest = ''] = LIKE_SCP.exec(text) ?? [];
    if (host === undefined)
      return /(?:^|\/)[^/:]*:[^/]*@/.test(text) ? refuse('does not parse') : local(resolve(folder, text));
    if (user?.includes(':') || rest.includes('@')) refuse('has a password, but does not start with https://');
    const [hostname, path] = [host.toLowerCase(), barePath(rest)];
    const shown = withoutCredentials(text);
    return { ...none, forGit: text, shown, key: `${hostname}/${path}`, scheme: 'ssh', hostname, path, user };
  }
  const encode = 'Write a sign such as "/", "#" or "@" in a password as %2F, %23 or %40.';
  const url = URL.parse(text) ?? refuse('does not parse', encode);
  const scheme = url.protocol.slice(0, -1);
  if (!SCHEMES.includes(scheme)) refuse(`does not start with one of: ${SCHEMES.join(', ')}`);
  if (scheme === 'file') return local(decode(url.pathname));
  if ((url.pathname + url.search + url.hash).includes('@') && /:\/\/[^/]*[:@]/.test(text))
    refuse('is ambiguous', encode);

  const isHttp = scheme.startsWith('http');
  const [user, password] = [url.username, url.password].map((part) => decode(part) || undefined);
  url.password = '';
  if (isHttp) url.username = '';
  const [hostname, path] = [url.hostname.toLowerCase(), barePath(url.pathname)];
  const port = url.port === '' || (scheme === 'ssh' && url.port === '22') ? '' : `:${url.port}`;
  const place = { key: `${hostname}${port}/${path}`, origin: isHttp ? url.origin : undefined };
  return { ...place, forGit: url.href, shown: withoutCredentials(url.href), scheme, hostname, path, user, password };
}

function barePath(path: string): string {
  return path.replace(/^\/+|(?<!\/)\/+$/g, '').replace(/\.git$/, '');
}

/** A `%` that starts no escape stands for itself, as it does for Git. */
function decode(part: string): string {
  return new URLSearchParams(`v=${part.replaceAll('+', '%2B').replaceAll('&', '%26')}`).get('v') ?? '';
}
