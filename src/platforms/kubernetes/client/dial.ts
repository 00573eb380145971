/** Opens a connection to the end of its handshakes, so that a failure here is known to have sent no request. */
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { codeOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { systemReason } from '../../../support/source-files.ts';
import { openTunnel, reach } from '../../../support/tunnel.ts';
import type { Endpoint } from './endpoint.ts';

export interface ClientCertificate {
  readonly cert: string;
  readonly key: string;
}

/** Made once for all connections, as parsing the certificates costs more than a handshake. */
export function secureContextFor({ authority }: Endpoint, certificate?: ClientCertificate): SecureContext {
  // Go trusts whatever is in the list, even a certificate that is not a root.
  return createSecureContext({ ca: authority, allowPartialTrustChain: authority !== undefined, ...certificate });
}

/** Plain HTTP is not tunnelled through an HTTP proxy: the proxy gets each request, with the server's whole URL. */
export function isForwarded({ proxy, isTls }: Endpoint): boolean {
  return proxy !== undefined && proxy.protocol !== 'socks5' && !isTls;
}

export async function dial(endpoint: Endpoint, tls: SecureContext | undefined, closed: AbortSignal): Promise<Socket> {
  const { host, port } = endpoint.proxy ?? endpoint;
  const wire = connectTcp({ host, port, noDelay: true });
  let giveUp: (reason: string) => void;
  const givenUp = new Promise<never>((_, reject) => (giveUp = (reason) => reject(new Error(reason))));
  const onClose = (): void => giveUp('the connection was closed');
  const { timeoutSeconds } = endpoint;
  const timer = setTimeout(() => giveUp(`no answer in ${timeoutSeconds} s`), timeoutSeconds * 1000);
  closed.addEventListener('abort', onClose);
  try {
    return await Promise.race([shakeHands(wire, endpoint, tls), givenUp]);
  } catch (error) {
    wire.destroy();
    const through = endpoint.proxy ? ` through the proxy ${endpoint.proxy.shown}` : '';
    throw new Unreachable('read-failed', `cannot reach ${endpoint.server}${through}: ${explain(error)}`);
  } finally {
    clearTimeout(timer);
    closed.removeEventListener('abort', onClose);
  }
}

async function shakeHands(wire: Socket, endpoint: Endpoint, tls: SecureContext | undefined): Promise<Socket> {
  const { proxy } = endpoint;
  let socket = await reach(wire, 'connect');
  if (proxy?.protocol === 'https') socket = await secure(socket, proxy.host, secureContextFor(endpoint), endpoint);
  if (proxy && !isForwarded(endpoint)) await openTunnel(socket, proxy, endpoint);
  return tls ? secure(socket, endpoint.certifiedName, tls, endpoint) : socket;
}

function secure(socket: Socket, name: string, secureContext: SecureContext, endpoint: Endpoint): Promise<Socket> {
  const secured = connectTls({
    socket,
    secureContext,
    servername: isIP(name) ? undefined : name,
    rejectUnauthorized: !endpoint.skipsVerification,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  });
  return reach(secured, 'secureConnect');
}

function explain(error: unknown): string {
  // A name with several addresses fails once for each.
  if (error instanceof AggregateError) return explain(error.errors[0]);
  const code = codeOf(error) ?? '';
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return 'it does not speak TLS';
  if (code === 'ENOTFOUND') return 'the name is not known';
  const reason = systemReason(error).trim();
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return `${reason}. Check the server's URL, or set tls-server-name`;
  const isUntrusted = /SELF_SIGNED|UNABLE_TO_(?:GET|VERIFY)|CERT_SIGNATURE/.test(code);
  return isUntrusted ? `its certificate is not trusted (${reason}). Check the certificate authority` : reason;
}
