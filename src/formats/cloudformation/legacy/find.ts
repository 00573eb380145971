import { type Diagnostic, messageOf, warning } from '../../../model/diagnostic.ts';
import type { Obstacle } from '../../../model/format.ts';
import { notObserved } from '../../../model/platform.ts';
import { Refusal } from '../../../platforms/aws/client/errors.ts';
import type { StackSource } from '../stack.ts';
import { inCdkd } from './cdkd.ts';
import { inCloudFormation } from './cloudformation.ts';
import type { Deployed } from './deployed.ts';

export interface Sighting {
  readonly deployed?: Deployed | undefined;
  /** It cannot be told whether another tool has deployed it, and a guess might build it twice. */
  readonly obstacle?: Obstacle;
  readonly warnings?: readonly Diagnostic[];
}

export async function deployedStack({ name, account: { aws }, app }: StackSource): Promise<Sighting> {
  if (aws === undefined) return {};
  const bucket = aws.context.env.CDKD_STATE_BUCKET || app?.cdkdBucket || `cdkd-state-${aws.account}`;
  return aws.once(`who deploys ${name}`, async () => {
    const warnings: Diagnostic[] = [];
    // Anybody may have taken the bucket's name, so being kept out of it blocks nothing.
    const keptOut = (error: unknown): undefined => {
      if (!(error instanceof Refusal && error.status === 403)) throw error;
      warnings.push(
        warning(
          `cannot tell whether cdkd has deployed ${name}: ${messageOf(error)}`,
          `If it has, get leave to read the bucket ${bucket} first.`,
        ),
      );
      return undefined;
    };
    try {
      const found = await Promise.all([inCloudFormation(aws, name), inCdkd(aws, bucket, name).catch(keptOut)]);
      return { deployed: found[1] ?? found[0], warnings };
    } catch (error) {
      const { reason, detail } = notObserved(error);
      return { obstacle: { reason, detail: `cannot tell what another tool has deployed of stack ${name}: ${detail}` } };
    }
  });
}
