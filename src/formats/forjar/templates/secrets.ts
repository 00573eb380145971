import { resolve } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import type { Obstacle } from '../../../model/format.ts';
import { member, Secret, UNKNOWN } from '../../../model/value.ts';
import { bareValue } from '../../../support/source-files.ts';
import type { Config } from '../config.ts';
import type { Entry } from '../entry.ts';
import type { Rendered } from './render.ts';

const DEFAULT_FOLDER = '/run/secrets';
const DEFAULT_SOPS_FILE = 'secrets.enc.yaml';
const PREFIX = 'FORJAR_SECRET_';

/** Even a secret that no template reads is then recognised in live text. */
export function noteSecrets({ env, secrets }: Context): void {
  for (const [name, value] of Object.entries(env)) if (name.startsWith(PREFIX)) secrets.add(value ?? '');
}

/** What an `ENC[age,...]` marker stands for. */
export async function markerValue({ request, report }: Config, marker: string, reader: Entry): Promise<Rendered> {
  const { context, secrets: mode } = request;
  if (mode === 'skipped') return { value: new Secret(UNKNOWN) };
  const { decryptAge, identitiesIn, ownIdentities } = await import('../../../support/sops/age.ts');
  const decrypt = async (): Promise<string> => {
    const given = identitiesIn(context.env.FORJAR_AGE_KEY ?? '');
    const file = Buffer.from(marker.slice(marker.indexOf(',') + 1, -1), 'base64');
    const text = (await decryptAge(file, given.length > 0 ? given : ownIdentities(context))).toString();
    context.secrets.add([text, given]);
    return text;
  };
  try {
    const value = new Secret(await context.once(marker, decrypt));
    request.noteNeed?.({ kind: 'secret', name: 'age key', status: 'ok', detail: 'it opens the "ENC[age,...]" values' });
    return { value };
  } catch (error) {
    const detail = `an "ENC[age,...]" value cannot be decrypted: ${messageOf(error)}`;
    const hint = 'Put its key in FORJAR_AGE_KEY.';
    request.noteNeed?.({ kind: 'secret', name: 'age key', status: 'missing', detail, hint, origin: reader.locate() });
    const obstacle = report.refuse(reader, 'no-credentials', detail, hint);
    return { value: new Secret(UNKNOWN), obstacle };
  }
}

export async function secretValue(config: Config, key: string, reader: Entry): Promise<Rendered> {
  const { main, folder, report } = config;
  const { context, secrets: mode, noteNeed } = config.request;
  const provider = main.at('secrets').at('provider');
  const lacking = (obstacle: Obstacle): Rendered => ({ value: new Secret(UNKNOWN), obstacle });
  const missing = (why: string, hint: string): Rendered => {
    noteNeed?.({ kind: 'secret', name: key, status: 'missing', detail: why, hint, origin: reader.locate() });
    return lacking(report.refuse(reader, 'no-credentials', `secret "${key}" is not available: ${why}`, hint));
  };
  const found = (text: string): Rendered => {
    context.secrets.add(text);
    noteNeed?.({ kind: 'secret', name: key, status: 'ok', detail: `from the provider "${provider.text ?? 'env'}"` });
    return { value: new Secret(mode === 'skipped' ? UNKNOWN : text) };
  };

  if (provider.text === 'file') {
    const path = resolve(folder, main.at('secrets').at('path').text ?? DEFAULT_FOLDER, key);
    const hint = 'Put it in that file.';
    if ((await context.files.kind(path)) !== 'file') return missing(`there is no file ${path}`, hint);
    if (mode === 'skipped') return found('');
    return context.files.text(path).then(
      (text) => (text.trim() === '' ? missing(`${path} is empty`, hint) : found(bareValue(text).trimEnd())),
      (error: unknown) => missing(messageOf(error), hint),
    );
  }
  if (provider.text === 'sops') {
    const file = main.at('secrets').at('file').text ?? DEFAULT_SOPS_FILE;
    const path = resolve(folder, file);
    const hint = 'Put it in that file, with sops.';
    if ((await context.files.kind(path)) !== 'file') return missing(`there is no file ${path}`, hint);
    if (mode === 'skipped') return found('');
    const { readSopsSecret, Undecryptable } = await import('../../../support/sops/secret-files.ts');
    return readSopsSecret(path, key, context).then(
      (text) => (text?.trimEnd() ? found(text.trimEnd()) : missing(`${file} does not have it`, hint)),
      (error: unknown) =>
        missing(`cannot decrypt ${file}: ${messageOf(error)}`, error instanceof Undecryptable ? error.hint : hint),
    );
  }
  if ((provider.text ?? 'env') !== 'env') {
    const detail = `trueup does not read secrets from "${provider.text}"`;
    return lacking(report.refuse(provider, 'refused', detail, 'Use the provider "env", "file" or "sops".'));
  }
  const variable = PREFIX + key.toUpperCase().replaceAll('-', '_');
  const value = member(context.env, variable);
  return value ? found(value) : missing(`${variable} is ${value === '' ? 'empty' : 'not set'}`, `Set ${variable}.`);
}
