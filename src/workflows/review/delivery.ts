import type { Capture } from '../../capture/capture.ts';
import { type Checkout, openCheckout } from '../../git/checkout.ts';
import { chooseForge } from '../../git/forges/choose.ts';
import { checkBranchName, type Remote } from '../../git/repository.ts';
import { fail } from '../../model/diagnostic.ts';
import { narrowCapture, writeCapture } from '../capture.ts';
import { revisionOf } from '../stores/stale.ts';
import type { Workbench } from '../workbench.ts';
import { type Committed, commitCapture, pushCapture } from './commit.ts';
import { authorIn, Courier, type DeliveryOptions } from './courier.ts';
import { Proposal, type Proposed } from './propose.ts';

export interface Delivered {
  readonly commit?: Committed;
  readonly pullRequest?: Proposed;
}

/** A capture that is ready to go. Nothing has been written yet. */
export interface Parcel {
  /** Less what is withheld. */
  readonly capture: Capture;
  readonly withheld?: readonly { readonly address: string; readonly path: string | null; readonly reason: string }[];
  deliver(): Promise<Delivered>;
}

export type Pack = (capture: Capture) => Promise<Parcel>;

/** What can be checked without a target is checked before `work` starts. */
export async function withDelivery<T>(
  bench: Workbench,
  options: DeliveryOptions,
  work: (pack: Pack) => Promise<T>,
): Promise<T> {
  const { context } = bench.request;
  authorIn(options);
  if (options.branch !== undefined) checkBranchName(options.branch);
  const checkout = await openCheckout(options.gitContext ?? context, bench.location.root, {
    ...options,
    needsRemote: Boolean(options.push || options.pr),
  });
  try {
    const forge = options.pr ? chooseForge(checkout.remote as Remote, options, context) : undefined;
    const branch = checkout.remote && (await branchFor(checkout, options));
    return await work(async (capture) => {
      const courier = new Courier(bench, checkout, capture, options);
      if (forge && branch) return proposalOf(courier, capture, await Proposal.find(courier, forge, branch));
      const deliver = async (): Promise<Delivered> => {
        if (capture.captured.length === 0) return writeCapture(bench, capture).then(() => ({}));
        if (!branch) return { commit: await commitCapture(courier, capture) };
        const commit = await pushCapture(courier, capture, branch);
        // A checkout that lacks this commit would revert what was captured.
        if (bench.revision && options.isCheckoutShared)
          await bench.ledger.recordRevision({ ...bench.revision, commit: commit.hash ?? bench.revision.commit });
        else if (bench.revision && !commit.hasDiverged)
          await bench.ledger.recordRevision(await revisionOf(context, bench.location.root));
        return { commit };
      };
      return { capture, deliver };
    });
  } finally {
    await checkout.repository.close();
  }
}

async function branchFor({ upstream, repository }: Checkout, { branch, pr }: DeliveryOptions): Promise<string> {
  return (
    branch ??
    upstream ??
    (pr ? await repository.defaultBranch() : undefined) ??
    fail('no branch is checked out', 'Name the one to write to with --branch.')
  );
}

/** The record stays as it is, since the source that the stack reads does not have the edits yet. */
async function proposalOf({ bench, options }: Courier, capture: Capture, proposal: Proposal): Promise<Parcel> {
  const withheld = await proposal.withheld();
  return {
    capture: await narrowCapture(bench, capture, new Set(withheld.map(({ want }) => want)), options),
    withheld: withheld.map(({ edit: { address, path }, reason }) => ({ address, path, reason })),
    deliver: async () => ({ pullRequest: await proposal.update(capture, withheld) }),
  };
}
