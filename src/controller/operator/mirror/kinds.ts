import * as z from 'zod';
import type { Kind } from '../kind.ts';
import { objectName } from '../resource.ts';
import { branchOf } from './claims.ts';
import { mirrorsOf } from './mirrors.ts';
import { mirrorOf, type RequestSpec, Requests } from './requests.ts';
import { applierOf, MIRROR, MIRROR_SPEC, MIRROR_STATUS, type MirrorSpec, rule } from './spec.ts';

export const mirrorKind: Kind<MirrorSpec> = {
  kind: MIRROR,
  plural: 'mirrors',
  description: 'Keeps a folder of a Git repository equal to a cluster.',
  spec: MIRROR_SPEC,
  status: MIRROR_STATUS,
  columns: [
    { name: 'Reason', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].reason' },
    { name: 'Unmirrored', type: 'integer', jsonPath: '.status.unmirroredCount' },
    { name: 'Pushed', type: 'date', jsonPath: '.status.lastCommit.pushedAt' },
    { name: 'Commit', type: 'string', jsonPath: '.status.lastCommit.hash', priority: 1 },
  ],
  needs: (mirror) => [applierOf(mirror) ?? []].flat(),
  home: applierOf,
  shardKey: branchOf,
  start: mirrorsOf,
};

const text = z.string().optional();

export const commitRequestKind: Kind<RequestSpec> = {
  kind: 'CommitRequest',
  plural: 'commitrequests',
  description: "Gives a message to a Mirror's open commit, and has it pushed.",
  spec: z
    .strictObject({
      mirrorName: objectName.describe('A Mirror of this namespace.'),
      message: z.string().max(65_536).regex(/\S/),
      submitter: z
        .string()
        .min(1)
        .max(512)
        .describe('Your user name, as `kubectl auth whoami` gives it. The API server refuses any other.'),
      whenNothingToCommit: z.enum(['Report', 'CommitEmpty']).optional().describe('Left out, Report.'),
      closeDelaySeconds: z.int().min(0).max(300).optional().describe('The wait for edits on their way. Left out, 2.'),
    })
    .meta(rule('self == oldSelf', 'cannot be changed: make a new request')),
  status: z.object({
    result: text.describe('Left out until it has ended.'),
    hash: text.describe('The commit that was pushed.'),
    branch: text,
    submitter: text.describe('As the API server has verified it.'),
    takenAt: text,
  }),
  columns: [
    { name: 'Result', type: 'string', jsonPath: '.status.result' },
    { name: 'Submitter', type: 'string', jsonPath: '.status.submitter' },
    { name: 'Commit', type: 'string', jsonPath: '.status.hash' },
  ],
  needs: (request) => [mirrorOf(request)],
  home: mirrorOf,
  start: (host) => new Requests(host),
};
