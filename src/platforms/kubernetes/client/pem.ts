import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Unreachable } from '../../../model/platform.ts';
import { systemReason } from '../../../support/source-files.ts';
import type { Defined } from './kubeconfig.ts';

type PemKey = 'certificate-authority' | 'client-certificate' | 'client-key';

/** A certificate or key that an entry gives as a file under `key`, or in base64 under `key-data`. */
export function readPem(
  { entry, label, folder }: Defined<Partial<Record<PemKey | `${PemKey}-data`, string>>>,
  key: PemKey,
): string | undefined {
  const reason = key === 'certificate-authority' ? 'no-binding' : 'no-credentials';
  const [file, data] = [entry[key], entry[`${key}-data`]];
  if (file && data) throw new Unreachable(reason, `${label} has both ${key} and ${key}-data. Remove one`);
  let pem = data && Buffer.from(data, 'base64').toString();
  try {
    if (file) pem = readFileSync(resolve(folder, file), 'utf8');
  } catch (error) {
    // A key that was pasted in place of its path must not be shown.
    const shown = file && file.length < 200 && !file.includes('\n') ? ` ${resolve(folder, file)}` : '';
    throw new Unreachable(reason, `cannot read the ${key}${shown} of ${label}: ${systemReason(error)}`);
  }
  if (pem === undefined || pem.includes('-----BEGIN ')) return pem;
  throw new Unreachable(reason, `the ${key} of ${label} is not PEM${data ? ' in base64' : ''}`);
}
