import { relative } from 'node:path';
import type { Capture } from '../../capture/capture.ts';
import type { CaptureOptions, Want } from '../../capture/wants.ts';
import type { Checkout, CheckoutOptions } from '../../git/checkout.ts';
import type { ForgeChoice } from '../../git/forges/choose.ts';
import { type Identity, parseIdentity } from '../../git/identity.ts';
import type { NewCommit } from '../../git/import-stream.ts';
import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Workbench } from '../workbench.ts';
import { type Captured, commitMessage, editsOf } from './edits.ts';
import { type Replayed, Replayer, type Revision } from './replay.ts';

export interface DeliveryOptions extends CaptureOptions, Omit<CheckoutOptions, 'needsRemote'>, ForgeChoice {
  readonly commit?: boolean | undefined;
  readonly push?: boolean | undefined;
  readonly pr?: boolean | undefined;
  readonly branch?: string | undefined;
  readonly message?: string | undefined;
  /** `Name <address>`. */
  readonly author?: string | undefined;
  /** A push leaves the checkout as it is, as others are reading it. */
  readonly isCheckoutShared?: boolean | undefined;
  /** What Git runs in, where the stack's own environment must not steer it. */
  readonly gitContext?: Context | undefined;
}

const ATTEMPTS = 3;

/** What committing, pushing and proposing one capture have in common. */
export class Courier {
  readonly bench: Workbench;
  readonly checkout: Checkout;
  readonly options: DeliveryOptions;
  readonly captured: readonly Captured[];
  readonly replayer: Replayer;
  /** Undefined if nobody has said who made the edits. */
  readonly author: Identity | undefined;

  constructor(bench: Workbench, checkout: Checkout, capture: Capture, options: DeliveryOptions) {
    this.bench = bench;
    this.checkout = checkout;
    this.options = options;
    this.author = authorIn(options);
    this.replayer = new Replayer(bench, checkout, capture, options);
    const placeOf = ({ resource, field }: Want): string => {
      const { file, line } = resource.declaration.site.locate(field ? ['spec', ...field.path] : []);
      return `${relative(checkout.root, file)}:${line}`;
    };
    this.captured = editsOf(capture, bench.keys.cipher, placeOf);
  }

  /** With its environment. */
  get stackName(): string {
    return [this.bench.stack.source.name, this.bench.request.environment].filter(Boolean).join('@');
  }

  async fetch(branch: string): Promise<Revision | undefined> {
    const hash = await this.checkout.repository.fetch(`refs/heads/${branch}`);
    return hash === undefined ? undefined : { hash, name: `the remote's ${branch}` };
  }

  describe(message: string): Omit<NewCommit, 'changes'> {
    return {
      author: this.author ?? this.checkout.repository.committer,
      time: this.bench.request.context.now(),
      message,
    };
  }

  /** Gives `parent` itself if there is nothing to commit. */
  async commit(parent: string, { made, changes }: Replayed): Promise<string> {
    if (changes.length === 0) return parent;
    const message = this.options.message?.trim()
      ? this.options.message
      : this.bench.request.context.secrets.scrub(commitMessage(this.stackName, made));
    return (await this.checkout.repository.commit(parent, [{ ...this.describe(message), changes }]))[0] as string;
  }

  /** Pushes what `build` makes of a branch's tip, and builds again if somebody else pushes first. */
  async publish<T extends { readonly hash: string | undefined }>(
    branch: string,
    build: (tip: Revision | undefined) => Promise<T>,
  ): Promise<T> {
    const { repository } = this.checkout;
    let tip = await this.fetch(branch);
    for (let attempt = 1; ; attempt++) {
      const built = await build(tip);
      if (built.hash === undefined || built.hash === tip?.hash) return built;
      await this.bench.ledger.confirmLock();
      try {
        await repository.push(branch, built.hash, tip?.hash);
        return built;
      } catch (error) {
        const now = await this.fetch(branch);
        // It may have landed without saying so.
        if (await repository.holds(now?.hash, built.hash)) return built;
        if (now?.hash === tip?.hash || attempt === ATTEMPTS) throw error;
        tip = now;
      }
    }
  }
}

export function authorIn({ author }: DeliveryOptions): Identity | undefined {
  return author === undefined
    ? undefined
    : (parseIdentity(author) ??
        fail('--author is not a name and an address', 'Write it as "Name <name@example.com>".'));
}
