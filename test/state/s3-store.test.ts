import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { bulky, describeSharedStore, LOCK_MS, PausedClock, takeOver } from '../conformance/shared-store.ts';
import { leaseOn, numbered } from '../conformance/store.ts';
import { describeOnS3, newBucket } from './s3-bed.ts';

const PUT_HEAD = /^s3 PUT .*head\.gz/;
const PUT_PIECE = /^s3 PUT .*pieces\//;
const HEAD = 'a team/shop/default@prod/head.gz';

describeOnS3('a state in S3', (bed) => {
  describeSharedStore('the S3 store', () => newBucket(bed));

  async function locked() {
    const place = await newBucket(bed);
    const clock = new PausedClock();
    const lease = await leaseOn(place.open({ clock, lockMs: LOCK_MS }));
    return { ...place, clock, lease, stored: async () => (await place.open({}).load()).entries };
  }

  describe('a fault on the way', () => {
    it('costs nothing if it is a lost reply, to the lock, a piece, the head or the release', async () => {
      const { open, objects } = await newBucket(bed);
      bed.loseReply(PUT_HEAD);
      const lease = await leaseOn(open({ lockMs: LOCK_MS }));
      const entries = bulky(50);
      bed.loseReply(PUT_PIECE);
      bed.loseReply(PUT_HEAD);
      await lease.append(entries);
      bed.loseReply(PUT_HEAD);
      await lease.release();
      await leaseOn(open({}));
      expect([(await open({}).load()).entries, await objects()]).toEqual([entries, 2]);
    });

    it.each([
      ['ConditionalRequestConflict', 409],
      ['SlowDown', 503],
      ['InternalError', 500],
      ['RequestTimeout', 400],
    ])('is ridden out if it is %s', async (code, status) => {
      const { lease, stored } = await locked();
      const entries = bulky(50);
      for (const put of [PUT_HEAD, PUT_PIECE]) bed.refuse(put, code, code, 1, status);
      await lease.append(entries);
      expect(await stored()).toEqual(entries);
    });

    it('ends the lease if it is a refusal, and the next holder tidies up', async () => {
      const { open, lease, stored, objects } = await locked();
      bed.refuse(PUT_HEAD, 'AccessDenied', 'Access Denied', 1, 403);
      await expect(lease.append(bulky(50))).rejects.toThrow('Access Denied');
      await expect(lease.append(numbered(1))).rejects.toThrow('Access Denied');
      await lease.release();
      expect(await objects()).toBe(2);
      await leaseOn(open({}));
      expect([await stored(), await objects()]).toEqual([[], 1]);
    });

    it('makes a holder give up before its lock runs out, if it cannot renew', async () => {
      const { clock, lease } = await locked();
      bed.refuse(PUT_HEAD, 'AccessDenied', 'Access Denied', undefined, 403);
      clock.wakeAfter(LOCK_MS / 3);
      await expect.poll(() => clock.nextIn).toBe(LOCK_MS / 30);
      expect(lease.lost?.aborted).toBe(false);
      clock.wakeAfter(LOCK_MS / 2);
      expect(lease.lost?.reason).toMatchObject({ message: expect.stringContaining('could not be renewed in time') });
    });

    it('fails a write that landed, if its holder was paused and replaced before it read the reply', async () => {
      const { open, clock, lease } = await locked();
      bed.on(
        PUT_HEAD,
        async (_, next) => {
          const reply = await next();
          await takeOver(open);
          clock.time += LOCK_MS;
          return reply;
        },
        1,
      );
      await expect(lease.append(numbered(1))).rejects.toThrow('the successor took it');
    });

    it('sends a reader back to the head if a piece has been replaced under it', async () => {
      const { lease, stored } = await locked();
      await lease.append(bulky(50));
      const entries = bulky(60);
      bed.on(
        /^s3 GET .*pieces\//,
        async (_, forward) => {
          await lease.compact(entries);
          return forward();
        },
        1,
      );
      expect(await stored()).toEqual(entries);
    });
  });

  describe('is never taken for empty', () => {
    it.each([
      ['AccessDenied', 403],
      ['NoSuchBucket', 404],
    ])('on %s', async (code, status) => {
      const { open } = await newBucket(bed);
      bed.refuse(/^s3 GET/, code, code, undefined, status);
      await expect(open({}).load()).rejects.toThrow(code);
    });

    it.each([
      ['damaged', randomBytes(40), 'is damaged: its head cannot be read'],
      ['newer', gzipSync('{"format":"trueup-shared-state","version":2}'), 'has format version 2'],
    ])('nor rewritten, if its head is %s', async (_, Body, message) => {
      const { open, bucket } = await newBucket(bed);
      await bed.aws.s3('PutObject', { Bucket: bucket, Key: HEAD, Body });
      await expect(open({}).load()).rejects.toThrow(message);
      expect(await bed.writesOf(() => expect(open({}).lock('a test')).rejects.toThrow(message))).toEqual([]);
    });

    it('if a piece is altered or missing', async () => {
      const { bucket, keys, lease, stored } = await locked();
      await lease.append(bulky(50));
      const piece = { Bucket: bucket, Key: (await keys()).find((key) => key !== HEAD) };
      await bed.aws.s3('PutObject', { ...piece, Body: randomBytes(40) });
      await expect(stored()).rejects.toThrow(/its piece \S+ cannot be read/);
      await bed.aws.s3('DeleteObject', piece);
      await expect(stored()).rejects.toThrow(/its piece \S+ is missing/);
    });
  });

  it('is not made again by its holder once it has been deleted', async () => {
    const { bucket, lease, objects } = await locked();
    await bed.aws.s3('DeleteObject', { Bucket: bucket, Key: HEAD });
    await expect(lease.append(numbered(1))).rejects.toThrow('the state has been removed');
    expect(await objects()).toBe(0);
  });

  it.each(['if-match', 'if-none-match'])('is refused on a server that ignores %s', async (header) => {
    const { open, objects } = await newBucket(bed);
    bed.on(PUT_HEAD, (call, next) => {
      Reflect.deleteProperty(call.headers, header);
      return next();
    });
    await expect(open({}).lock('a test')).rejects.toThrow('ignores the conditions');
    expect(await objects()).toBe(0);
  });

  it('takes one request for a flush', async () => {
    const { lease } = await locked();
    const appends = () => Promise.all(numbered(20).map((entry) => lease.append([entry])));
    expect(await bed.callsOf(appends)).toEqual([expect.stringMatching(PUT_HEAD)]);
  });
});
