import { type Actor, NOT_ATTEMPTED } from '../../../git/identity.ts';
import type { RequestOutcome } from '../../../git/writer/model.ts';
import type { Target } from '../../../mirror/target.ts';
import { UserError } from '../../../model/diagnostic.ts';
import { mapAt, textAt } from '../../../support/pick.ts';
import type { Handler, Host } from '../kind.ts';
import type { Condition, Reference, Resource } from '../resource.ts';
import { mirrorsOf } from './mirrors.ts';
import { MIRROR } from './spec.ts';
import { checkSubmitter, requestsPath } from './submitter.ts';

export interface RequestSpec {
  readonly mirrorName: string;
  readonly message: string;
  readonly submitter: string;
  readonly whenNothingToCommit?: 'Report' | 'CommitEmpty';
  readonly closeDelaySeconds?: number;
}

type Request = Resource<RequestSpec>;

interface Ending {
  readonly result: RequestOutcome['result'] | 'Unverified' | 'Interrupted';
  readonly hash?: string | undefined;
  readonly reason?: string | undefined;
}

interface Taken {
  readonly withdrawal: AbortController;
  readonly fields: object;
  answered: Promise<unknown>;
  ending?: Ending | undefined;
  isTold?: boolean;
}

const USUAL_DELAY_SECONDS = 2;
/** A request that waited longer could give its message to some later edit. */
const LONGEST_WAIT_MS = 60_000;
const LOOK_MS = 500;

const MEANINGS: Readonly<Record<Ending['result'], string>> = {
  Committed: 'it is pushed',
  AlreadyPresent: 'Git has those changes already',
  NoOpenWindow: 'no change was waiting',
  Withdrawn: 'it was withdrawn',
  Refused: 'it was refused',
  Unverified: 'its submitter is not verified',
  Interrupted: 'the operator stopped while it acted on it, so look in Git for whether it was pushed',
};

export const mirrorOf = ({ namespace, spec }: Request): Reference => ({
  kind: MIRROR,
  namespace,
  name: spec.mirrorName,
});

/** Acts on each request at most once: its status says that it is taken before anything is done. */
export class Requests implements Handler<RequestSpec> {
  readonly #host: Host;
  readonly #taken = new Map<string, Taken>();

  constructor(host: Host) {
    this.#host = host;
  }

  async reconcile(request: Request): Promise<void> {
    if (request.status.result !== undefined) return;
    if (!this.#taken.has(request.uid) && !request.isDeleting) await this.#take(request);
    const taken = this.#taken.get(request.uid);
    if (request.isDeleting) taken?.withdrawal.abort();
    if (taken) await this.#report(request, taken);
  }

  async release(request: Request, why: 'gone' | 'moved' | 'lost'): Promise<void> {
    const taken = this.#taken.get(request.uid);
    this.#taken.delete(request.uid);
    taken?.withdrawal.abort();
    if (taken === undefined || why !== 'moved') return;
    await taken.answered;
    if (taken.ending?.result === 'Withdrawn') await this.#pend(request, {}, 'Waiting', 'it goes to another replica');
    else await this.#report(request, taken);
  }

  isBusy({ uid }: Request): boolean {
    return this.#taken.has(uid) && this.#taken.get(uid)?.ending === undefined;
  }

  async #take(request: Request): Promise<void> {
    const { api, clock } = this.#host;
    const target = mirrorsOf(this.#host).targetOf(mirrorOf(request));
    const isUsable = target !== undefined && target.report().state !== 'reconciling';
    const isFresh = request.status.takenAt === undefined;
    if (isFresh && !isUsable && clock.now() < Date.parse(request.createdAt) + LONGEST_WAIT_MS) {
      this.#host.wake(request, clock.now() + LOOK_MS);
      return this.#pend(request, {}, 'Waiting', `the Mirror ${request.spec.mirrorName} is not ready`);
    }
    // The cache may not yet have what the replica before this one wrote.
    const { body } = await api.request({ path: `${requestsPath(request.namespace)}/${request.name}` });
    const status = mapAt(body, 'status');
    if (textAt(body, 'metadata', 'uid') !== request.uid || status.result !== undefined) return;
    const { takenAt, submitter, branch } = status;
    if (takenAt !== undefined) return this.#settle(request, { takenAt, submitter, branch }, { result: 'Interrupted' });
    try {
      await checkSubmitter(api, request);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const reason = `${error.message}. ${error.diagnostics[0]?.hint}`;
      return this.#settle(request, {}, { result: 'Unverified', reason });
    }
    if (target) return this.#act(request, target);
    this.#settle(request, {}, { result: 'Refused', reason: `the Mirror ${request.spec.mirrorName} does not run` });
  }

  async #act(request: Request, target: Target): Promise<void> {
    const { message, submitter: user, whenNothingToCommit, closeDelaySeconds = USUAL_DELAY_SECONDS } = request.spec;
    const takenAt = new Date(this.#host.clock.now()).toISOString();
    const fields = { takenAt, submitter: user, branch: target.config.branch };
    await this.#pend(request, fields, 'Taken', 'it waits for its window and the push');
    if (!this.#host.owns(request)) return;
    const submitter: Actor = { outcome: 'resolved', user };
    const taken: Taken = { withdrawal: new AbortController(), fields, answered: Promise.resolve() };
    this.#taken.set(request.uid, taken);
    const asked = {
      // Without an audit no window has an author.
      author: target.source.facts ? submitter : NOT_ATTEMPTED,
      submitter,
      message,
      commitEmpty: whenNothingToCommit === 'CommitEmpty',
      delayMs: closeDelaySeconds * 1000,
      signal: taken.withdrawal.signal,
    };
    taken.answered = target.request(asked).then((outcome) => {
      taken.ending = outcome;
      this.#host.wake(request);
    });
  }

  #settle(request: Request, fields: object, ending: Ending): void {
    this.#taken.set(request.uid, { withdrawal: new AbortController(), fields, answered: Promise.resolve(), ending });
  }

  #pend(request: Request, fields: object, reason: string, message: string): Promise<void> {
    return this.#host.writeStatus(request, fields, [{ type: 'Ready', status: 'Unknown', reason, message }]);
  }

  async #report(request: Request, taken: Taken): Promise<void> {
    if (taken.ending === undefined || taken.isTold) return;
    const { result, hash, reason } = taken.ending;
    const isFine = reason === undefined && (hash !== undefined || result === 'AlreadyPresent');
    const said = result === 'Committed' && reason ? `it is pushed, but lacks ${reason}` : (reason ?? MEANINGS[result]);
    const message = hash === undefined ? said : `${said} (${hash})`;
    const ready: Condition = { type: 'Ready', status: isFine ? 'True' : 'False', reason: result, message };
    await this.#host.writeStatus(request, { ...taken.fields, result, hash }, [ready]);
    taken.isTold = true;
    this.#host.event(request, isFine ? 'Normal' : 'Warning', result, message);
  }
}
