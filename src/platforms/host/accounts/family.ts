import type { Family } from '../family.ts';
import { findLines } from '../text/find-lines.ts';
import { lineType } from '../text/line.ts';
import { authorizedKeyType } from './authorized-key.ts';
import { authorizedKeysType } from './authorized-keys.ts';
import { cronType } from './cron.ts';
import { finderOf, findGroup, findJobs, findKeys, findUser } from './finders.ts';
import { groupType } from './group.ts';
import { userType } from './user.ts';

export const accountFamily: Family = {
  types: [lineType, userType, groupType, authorizedKeyType, authorizedKeysType, cronType],
  finders: {
    line: finderOf('line', findLines),
    user: finderOf('user', findUser),
    group: finderOf('group', findGroup),
    key: finderOf('key', findKeys),
    cron: finderOf('cron', findJobs),
  },
  tools: {
    [userType.name]: () => ({ programs: ['useradd'], packages: ['passwd', 'shadow', 'shadow-utils'] }),
    [groupType.name]: () => ({ programs: ['groupadd'], packages: ['passwd', 'shadow', 'shadow-utils'] }),
    [cronType.name]: () => ({ programs: ['crontab'], packages: ['cron', 'cronie'] }),
  },
};
