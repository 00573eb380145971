import { Agent as HttpAgent } from 'node:http';
import type { Context, Environment } from '../../../model/context.ts';
import { mapValues } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { ownContext } from '../../../support/confinement.ts';
import { agentIn } from '../../../support/proxied.ts';
import { failureOf } from './errors.ts';
import { type Command, type CommandClass, commandFor } from './request.ts';
import { withRetries } from './retry.ts';
import { SERVICES, type ServiceName, type Services } from './services.ts';

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
  readonly expiration?: Date | undefined;
}

export interface Access {
  /** Each of these that is left out is left to the SDK. */
  readonly region: string | undefined;
  readonly profile: string | undefined;
  readonly endpoint: string | undefined;
  readonly credentials: Credentials | (() => Promise<Credentials>) | undefined;
}

export interface Client {
  readonly config: { region(): Promise<string>; credentials(this: void): Promise<Credentials> };
  send(command: Command): Promise<unknown>;
}

/** How trueup's own calls are told from other people's in CloudTrail. */
export const USER_AGENT = 'trueup';

const POOL = { keepAlive: true, maxSockets: 128 };
const httpAgent = new HttpAgent(POOL);

/** The SDK's clients for one region and identity, each loaded on first use. */
export class Clients {
  readonly services: Services;
  readonly #access: Access;
  readonly #env: Environment;
  readonly #loaded = new Map<ServiceName, Promise<{ client: Client; commands: Record<string, CommandClass> }>>();

  constructor(access: Access, context: Context) {
    this.#env = ownContext(context).env;
    this.#access = access;
    this.services = mapValues(SERVICES, (_, service) => async (operation: string, input: object = {}) => {
      const { client, command } = await this.prepare(service as ServiceName, operation, input);
      const send = (): Promise<unknown> =>
        client.send(command).catch((error: unknown) => Promise.reject(failureOf(operation, error)));
      return withRetries(operation, send, context.signal);
    }) as unknown as Services;
  }

  async prepare(service: ServiceName, operation: string, input: object): Promise<{ client: Client; command: Command }> {
    const { client, commands } = await cached(this.#loaded, service, () => this.#load(service));
    return { client, command: commandFor(commands[`${operation}Command`] as CommandClass, operation, input) };
  }

  async #load(service: ServiceName): Promise<{ client: Client; commands: Record<string, CommandClass> }> {
    // The SDK is bundled at one version, so its warning about later ones concerns no user.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
    const commands = (await SERVICES[service]()) as Record<string, CommandClass>;
    const name = Object.keys(commands).find((key) => /^[A-Z]\w*Client$/.test(key)) ?? '';
    const given = Object.entries(this.#access).filter(([, value]) => value !== undefined);
    const client = new (commands[name] as unknown as new (config: object) => Client)({
      ...Object.fromEntries(given),
      maxAttempts: 1,
      customUserAgent: USER_AGENT,
      requestHandler: {
        httpAgent,
        httpsAgent: agentIn(this.#env, POOL),
        connectionTimeout: 10_000,
        socketTimeout: 120_000,
      },
      forcePathStyle: this.#access.endpoint !== undefined,
      followRegionRedirects: true,
      useQueueUrlAsEndpoint: false,
      // A presigned upload would otherwise carry the checksum of an empty body.
      requestChecksumCalculation: 'WHEN_REQUIRED',
    });
    return { client, commands };
  }
}
