/** What a `POST` asks of a stack. */
import type { IncomingMessage } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import type { CaptureDocument } from '../../model/documents.ts';
import { cached } from '../../support/collections.ts';
import { type Answer, HttpError, readJson } from '../../support/http-server.ts';
import { Limiter } from '../../support/limiter.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { parseDuration } from '../../support/time.ts';
import type { Controller, Request } from '../contract.ts';

/** Room to name each of 10,000 resources. */
const MOST_BODY_BYTES = 2 * 2 ** 20;
const MOST_PREVIEWS = 4;

const addresses = z.array(z.string().min(1)).min(1);
const seen = z.record(z.string(), z.string()).refine((all) => Object.keys(all).length > 0, 'must name a resource');
const lasting = z
  .string()
  .refine((text) => parseDuration(text) !== undefined, 'must be a time such as 90m, 2h or 3d')
  .transform((text) => parseDuration(text) ?? 0);

const NOTHING = z.strictObject({});
const SOME = z.strictObject({ addresses: addresses.optional() });

const BODIES: { readonly [Kind in Request['kind']]: z.ZodType<Omit<Request & { kind: Kind }, 'kind' | 'by'>> } = {
  sync: NOTHING,
  capture: SOME.extend({ seen: seen.optional() }),
  revert: z.strictObject({ seen, mayReplace: z.boolean().optional() }),
  hold: z
    .strictObject({ addresses, for: lasting, reason: z.string().max(1000).optional() })
    .transform(({ for: forMs, ...rest }) => ({ ...rest, forMs })),
  release: z.strictObject({ addresses }),
  approve: z.strictObject({ id: z.string().min(1) }),
};

export const REQUEST_KINDS = Object.keys(BODIES) as readonly Request['kind'][];

async function bodyOf<T>(request: IncomingMessage, schema: z.ZodType<T>): Promise<T> {
  const given = await readJson(request, MOST_BODY_BYTES, {});
  const [fault] = schemaProblems(schema, given, 'the request');
  if (fault) throw new HttpError(400, fault.message);
  return schema.parse(given);
}

export async function readRequest(request: IncomingMessage, kind: Request['kind'], by: string): Promise<Request> {
  return { ...(await bodyOf<object>(request, BODIES[kind])), kind, by } as Request;
}

/** The run goes on whether or not anybody waits for it. */
export async function runRequest(
  controller: Controller,
  stack: string,
  request: Request,
  waits: boolean,
): Promise<Answer> {
  const ended = controller.request(stack, request);
  if (waits) return { body: await ended };
  // A refusal comes at once.
  await Promise.race([ended, setImmediate()]);
  return { status: 202, body: controller.status(stack) ?? {} };
}

/** A preview reads targets and loads the source many times, and a read token may ask for one: so one runs at a time. */
export class Previews {
  readonly #controller: Controller;
  readonly #turns = new Limiter(1);
  readonly #open = new Map<string, Promise<CaptureDocument>>();

  constructor(controller: Controller) {
    this.#controller = controller;
  }

  async answer(stack: string, request: IncomingMessage): Promise<Answer> {
    const { addresses: wanted } = await bodyOf(request, SOME);
    const key = JSON.stringify([stack, wanted]);
    const document = await cached(this.#open, key, () => {
      if (this.#open.size >= MOST_PREVIEWS) throw new HttpError(429, 'too many previews are under way: ask again soon');
      return this.#turns
        .run(() => this.#controller.previewCapture(stack, wanted))
        .finally(() => this.#open.delete(key));
    });
    return { body: document };
  }
}
