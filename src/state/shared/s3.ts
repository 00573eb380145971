import type { GetObjectCommandOutput, ListObjectsV2CommandOutput, PutObjectCommandOutput } from '@aws-sdk/client-s3';
import { fail, messageOf } from '../../model/diagnostic.ts';
import { allPages } from '../../platforms/aws/client/aws.ts';
import type { Clients } from '../../platforms/aws/client/clients.ts';
import { failureOf, LostReply, Refusal } from '../../platforms/aws/client/errors.ts';
import type { Timing } from './lock.ts';
import { ageOf, Hiccup, patiently, type Shelf } from './shelf.ts';
import { type Home, sharedStore } from './store.ts';

const RIGHTS =
  'The bucket must exist, and the credentials need s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket.';

const MISSING = /^NoSuchKey$/;
/** A 412, a 409 for two requests at once, or a 404 for `If-Match` on an object that has been deleted. */
const CONDITION_FAILED = /^(?:PreconditionFailed|ConditionalRequestConflict|NoSuchKey)$/;
const PASSING = /^(?:SlowDown|RequestTimeout|OperationAborted|ConditionalRequestConflict)$/;

export function s3Home(clients: Clients, bucket: string, prefix: string, timing: Timing): Home {
  const start = prefix === '' ? '' : `${prefix}/`;
  return {
    open: (name) => sharedStore(new BucketShelf(clients, bucket, `${start}${name}/`), timing),
    names: () => patiently(() => new BucketShelf(clients, bucket, start).folders()),
    close: async () => {},
  };
}

interface Outputs {
  GetObject: GetObjectCommandOutput;
  PutObject: PutObjectCommandOutput;
  DeleteObject: object;
  ListObjectsV2: ListObjectsV2CommandOutput;
}

/** With its body read, and the server's time. */
type Answer<Operation extends keyof Outputs> = Outputs[Operation] & { data: Buffer; date: string | undefined };

class BucketShelf implements Shelf {
  readonly location: string;
  readonly #clients: Clients;
  readonly #bucket: string;
  readonly #folder: string;
  readonly #head: string;
  readonly #pieces: string;

  constructor(clients: Clients, bucket: string, folder: string) {
    this.location = `s3://${bucket}/${folder}`.slice(0, -1);
    this.#clients = clients;
    this.#bucket = bucket;
    this.#folder = folder;
    this.#head = `${folder}head.gz`;
    this.#pieces = `${folder}pieces/`;
  }

  async readHead(): ReturnType<Shelf['readHead']> {
    const found = await this.#ask('GetObject', { Key: this.#head }, MISSING);
    return found && { data: found.data, version: found.ETag as string, ageMs: ageOf(found.LastModified, found.date) };
  }

  async swapHead(data: Buffer, version: string | undefined): Promise<string | undefined> {
    const put = async (condition: object): Promise<string | undefined> =>
      (await this.#ask('PutObject', { Key: this.#head, Body: data, ...condition }, CONDITION_FAILED))?.ETag;
    if (version !== undefined) return put({ IfMatch: version });
    const made = await put({ IfNoneMatch: '*' });
    // Some servers that speak S3's protocol pass over these headers, and would give the lock to everybody.
    if (made && ((await put({ IfNoneMatch: '*' })) || (await put({ IfMatch: `"${'0'.repeat(32)}"` })))) {
      await this.#ask('DeleteObject', { Key: this.#head });
      fail(
        `the server of ${this.location} ignores the conditions of a write, so it cannot hold a lock`,
        'Use one that honours If-Match and If-None-Match.',
      );
    }
    return made;
  }

  async readPiece(name: string): Promise<Buffer | undefined> {
    return (await this.#ask('GetObject', { Key: this.#pieces + name }, MISSING))?.data;
  }

  async writePiece(name: string, data: Buffer): Promise<void> {
    // The condition is for buckets whose policy demands one.
    await this.#ask('PutObject', { Key: this.#pieces + name, Body: data, IfNoneMatch: '*' }, /^PreconditionFailed$/);
  }

  async deletePiece(name: string): Promise<void> {
    await this.#ask('DeleteObject', { Key: this.#pieces + name }, MISSING);
  }

  pieceNames(): Promise<string[]> {
    return this.#list(this.#pieces, ({ Contents }) => Contents?.map(({ Key = '' }) => Key));
  }

  folders(): Promise<string[]> {
    return this.#list(this.#folder, (page) => page.CommonPrefixes?.map(({ Prefix = '' }) => Prefix.slice(0, -1)));
  }

  async #list(prefix: string, keysIn: (page: Outputs['ListObjectsV2']) => string[] | undefined): Promise<string[]> {
    const keys = await allPages(async (token) => {
      const page = await this.#ask('ListObjectsV2', { Prefix: prefix, Delimiter: '/', ContinuationToken: token });
      return [page && keysIn(page), page?.NextContinuationToken];
    });
    return keys.map((key) => key.slice(prefix.length));
  }

  /** Undefined if it is refused with an `expected` code. */
  async #ask<Operation extends keyof Outputs>(
    operation: Operation,
    input: object,
    expected?: RegExp,
  ): Promise<Answer<Operation> | undefined> {
    const { client, command } = await this.#clients.prepare('s3', operation, { Bucket: this.#bucket, ...input });
    let date: string | undefined;
    command.middlewareStack.add(
      (next) => async (args) => {
        const result = await next(args);
        date = result.response.headers['date'];
        return result;
      },
      { step: 'build' },
    );
    try {
      const output = (await client.send(command)) as Outputs[Operation] & Pick<GetObjectCommandOutput, 'Body'>;
      return { ...output, date, data: Buffer.from((await output.Body?.transformToByteArray()) ?? []) };
    } catch (thrown) {
      const error = failureOf(operation, thrown);
      if (error instanceof Refusal && expected?.test(error.code)) return undefined;
      const mayPass = error instanceof Refusal && (error.status === 429 || PASSING.test(error.code));
      if (mayPass || error instanceof LostReply) throw new Hiccup(this.location, error.message);
      return fail(`cannot use the state in ${this.location}: ${messageOf(error)}`, RIGHTS);
    }
  }
}
