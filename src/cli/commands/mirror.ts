import { resolve } from 'node:path';
import { checkConfig, type MirrorConfig, readConfig } from '../../mirror/config/config.ts';
import { Mirror } from '../../mirror/mirror.ts';
import type { Running } from '../../mirror/run.ts';
import { fail, UserError, warning } from '../../model/diagnostic.ts';
import type { Plain } from '../../model/value.ts';
import { printable } from '../../report/text.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import type { Invocation } from '../invocation.ts';
import { isSound, statusText } from './mirror-status.ts';

/** By the key of a config that each stands for. */
const FLAGS_BY_KEY: Readonly<Record<string, string>> = {
  path: '--path',
  branch: '--branch',
  namespaces: '--namespace',
  window: '--window',
  listen: '--listen',
  recipients: '--age-recipient',
};

export async function mirror(invocation: Invocation): Promise<number> {
  const { flags, context, terminal } = invocation;
  const given = flags.config ?? flags.file;
  const file = given === undefined ? undefined : resolve(context.cwd, given);
  const config = file === undefined ? await configOfFlags(invocation) : await readConfig(file);
  const log: Running['log'] = {
    note: (text) => terminal.note([printable(context.secrets.scrub(text))]),
    warn: (text, hint) => terminal.report([warning(printable(text), hint)]),
    report: (diagnostics) => terminal.report(diagnostics),
  };
  if (flags.once) {
    // What it would log of objects is in its result.
    const opened = await Mirror.open(context, config, { note: log.note, warn: () => {} });
    const isPushed = await opened.snapshot();
    const status = opened.status();
    await opened.close();
    invocation.result(status, () => statusText(status, terminal.paint));
    return isPushed && isSound(status) ? 0 : 1;
  }
  const { runMirror } = await import('../../mirror/run.ts');
  if (await invocation.gently(() => runMirror({ context, config, file, log }))) return 0;
  return fail('some changes could not be pushed', 'The next start writes what the cluster then holds.');
}

async function configOfFlags({ flags, context }: Invocation): Promise<MirrorConfig> {
  const {
    repo: url,
    branch,
    path: [path, otherPath] = [],
    namespace: namespaces,
    ageRecipient: recipients,
    listen,
  } = flags;
  if (url === undefined || branch === undefined || path === undefined || otherPath !== undefined) {
    fail(
      'the mirror needs --repo, --branch and one --path, or else --config',
      'Such as: trueup mirror --repo URL --branch main --path clusters/prod',
    );
  }
  const written = {
    version: 1,
    server: listen && { listen },
    clusters: { default: { context: flags.context } },
    repositories: {
      default: { url, credentials: flags.credentials, signingKey: flags.signingKey, window: flags.window },
    },
    targets: {
      default: { branch, path, namespaces, prune: flags.pruneMode, encryption: recipients && { recipients } },
    },
  };
  return checkConfig(JSON.parse(JSON.stringify(written)) as Plain, context.cwd, () => undefined).catch(
    (error: unknown) => {
      const asFlag = (message: string): string =>
        message.replace(/"[\w.]*\.(\w+)(?:\[\d+\])?"/, (whole, key: string) => FLAGS_BY_KEY[key] ?? whole);
      throw new UserError(diagnosticsOf(error).map((found) => ({ ...found, message: asFlag(found.message) })));
    },
  );
}
