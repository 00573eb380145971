import type { Present } from '../../../model/resource-type.ts';
import { Limiter } from '../../../support/limiter.ts';
import { USER_AGENT } from '../client/clients.ts';
import type { Reading } from './reading.ts';
import type { Visit } from './visit.ts';

interface TrailEvent {
  readonly readOnly?: boolean;
  readonly errorCode?: string;
  readonly userAgent?: string;
  readonly userIdentity?: { readonly arn?: string; readonly invokedBy?: string };
}

/** CloudTrail keeps the events of IAM in the first region of each partition. */
const HOME_REGIONS: Readonly<Record<string, string>> = {
  aws: 'us-east-1',
  'aws-cn': 'cn-north-1',
  'aws-us-gov': 'us-gov-west-1',
};

/** Everybody who has written to it since trueup did, the latest first. Nothing if CloudTrail cannot or may not tell. */
export async function lastEditOf(
  { aws, id, kind, kept }: Visit,
  { attributes }: Reading,
): Promise<Pick<Present, 'changedBy' | 'changedAt'>> {
  // It takes two look-ups a second, and once it has failed it is left alone.
  const trail = await aws.once('cloudtrail', async () => ({ turns: new Limiter(1), hasFailed: false }));
  const names = new Set([id, attributes.Arn].filter((name) => typeof name === 'string'));
  return trail.turns.run(async () => {
    try {
      const there = kind.type.startsWith('AWS::IAM::')
        ? await aws.elsewhere({ region: HOME_REGIONS[aws.partition] })
        : aws;
      for (const name of trail.hasFailed ? [] : names) {
        const LookupAttributes = [{ AttributeKey: 'ResourceName', AttributeValue: name }];
        const { Events = [] } = await there.cloudTrail('LookupEvents', { LookupAttributes, StartTime: kept.writtenAt });
        const edits = Events.flatMap(({ CloudTrailEvent = '{}', EventTime, Username }) => {
          const { readOnly, errorCode, userAgent = '', userIdentity } = JSON.parse(CloudTrailEvent) as TrailEvent;
          const isDeploy = userAgent.includes(USER_AGENT) || userIdentity?.invokedBy?.startsWith('cloudformation.');
          const by = userIdentity?.arn ?? Username;
          return readOnly || errorCode || isDeploy || !by ? [] : { by, at: EventTime?.toISOString() };
        });
        if (edits[0]) return { changedBy: [...new Set(edits.map(({ by }) => by))].join(', '), changedAt: edits[0].at };
      }
    } catch {
      trail.hasFailed = true;
    }
    return {};
  });
}
