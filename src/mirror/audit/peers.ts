/** An API server sends its audit to one address, and any replica may have the mirror that waits for it. */
import { X509Certificate } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { messageOf } from '../../model/diagnostic.ts';
import type { Fact } from './events.ts';

export interface Peers {
  /** Those of all replicas, which listen on the same port. */
  addresses(): Promise<readonly string[]>;
  /** Told when the reason changes. With none, it works again. */
  failing(reason: string | undefined): void;
}

/** What one replica sends another. It holds no object's content. */
export const FACT_LIST = 'FactList';

/** A mirror waits no longer for a fact. */
const TIMEOUT_MS = 3000;

/** As a headless Service gives them. */
export async function addressesOf(name: string): Promise<string[]> {
  return (await lookup(name, { all: true })).map(({ address }) => address);
}

/** Gives the function that passes on the facts of a request. It never rejects. */
export function relayTo(
  peers: Peers,
  certificate: string,
): (from: IncomingMessage, facts: readonly Fact[]) => Promise<void> {
  let failure: string | undefined;
  return async ({ socket: { localAddress = '', localPort }, url, headers }, items) => {
    let reason: string | undefined;
    try {
      const ca = await readFile(certificate);
      const own = new X509Certificate(ca).fingerprint256;
      const send = async (host: string): Promise<void> => {
        const outgoing = httpsRequest({
          host,
          port: localPort,
          path: url,
          method: 'POST',
          headers: { authorization: headers.authorization },
          signal: AbortSignal.timeout(TIMEOUT_MS),
          // Whatever its address, a replica is known by having this very certificate.
          ca,
          allowPartialTrustChain: true,
          checkServerIdentity: (_, { fingerprint256 }) =>
            fingerprint256 === own ? undefined : new Error(`${host} has another certificate`),
        });
        const [answer] = (await once(outgoing.end(JSON.stringify({ kind: FACT_LIST, items })), 'response')) as [
          IncomingMessage,
        ];
        if (answer.resume().statusCode !== 200) throw new Error(`${host} answered ${answer.statusCode}`);
      };
      const others = (await peers.addresses()).filter((address) => address !== localAddress.replace(/^::ffff:/, ''));
      await Promise.all(others.map(send));
    } catch (error) {
      reason = messageOf(error);
    }
    if (reason !== failure) peers.failing(reason);
    failure = reason;
  };
}
