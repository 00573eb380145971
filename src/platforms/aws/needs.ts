import type { Need } from '../../model/need.ts';
import type { Inquiry } from '../../model/platform.ts';
import { signInNeeds } from '../../support/needs.ts';
import { programNeed } from '../../support/programs.ts';
import type { Aws } from './client/aws.ts';
import type { AwsSettings } from './client/settings.ts';
import { OWN_TYPES } from './own/types.ts';

export async function awsNeeds(inquiry: Inquiry<Aws>): Promise<Need[]> {
  const { target, context, resources } = inquiry;
  const { env } = context;
  const { profile = env.AWS_PROFILE, roleArn } = target.settings as AwsSettings;
  const first = profile ? `the profile ${profile}` : env.AWS_ACCESS_KEY_ID ? 'AWS_ACCESS_KEY_ID' : "the SDK's defaults";
  const signIn = signInNeeds(inquiry, {
    name: 'AWS credentials',
    source: roleArn ? `${roleArn}, assumed with ${first}` : `from ${first}`,
    hints: {
      credential: 'Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Renew a login that has expired.',
      target: 'Check the region, the account and the endpoint, and the network to it.',
    },
  });
  if (!resources.some(({ type }) => type === OWN_TYPES.image)) return signIn;
  const hint = "The app's images are built with it. Install Docker, or name another builder in CDK_DOCKER.";
  return [...signIn, await programNeed([env.CDK_DOCKER || 'docker'], hint, context)];
}
