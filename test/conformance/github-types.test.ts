import type { ObjectType } from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { gitHubPlatform } from '../../src/platforms/github/platform.ts';
import { createContext } from '../../src/support/context.ts';
import { describeWithGitHub, startGitHub } from '../github/project.ts';
import type { Organisation } from '../github/stand-in/model.ts';
import { Answer } from '../github/stand-in/server.ts';
import { describeObjectType } from './type.ts';

type Case = [spec: PlainMap, change: PlainMap, other: PlainMap, tamper: (org: Organisation) => unknown];

const CASES: Record<string, Case> = {
  repository: [
    {
      name: 'api',
      description: 'one',
      topics: ['b', 'a'],
      labels: { urgent: { color: 'FF0000' } },
      archiveOnDestroy: false,
    },
    { description: 'two' },
    { name: 'web' },
    (org) => (org.repository('api').labels.get('urgent').color = '00ff00'),
  ],
  team: [
    { name: 'Core Team', description: 'one', privacy: 'closed', members: { ada: 'maintainer' } },
    { description: 'two' },
    { name: 'web' },
    (org) => (org.team('core-team').privacy = 'secret'),
  ],
  membership: [
    { login: 'ada', role: 'member' },
    { role: 'admin' },
    { login: 'bob' },
    (org) => (org.members.get('ada')!.role = 'billing_manager'),
  ],
  variable: [
    { name: 'region', value: 1, visibility: 'all' },
    { value: 2 },
    { name: 'zone' },
    (org) => (org.variables.get('region').visibility = 'private'),
  ],
  webhook: [
    { url: 'https://example.com/a', events: ['push'], secret: 'hush-hush' },
    { events: ['issues', 'push'] },
    { url: 'https://example.com/b' },
    (org) => (org.hooks[0].active = false),
  ],
};

describeWithGitHub('GitHub', () => {
  for (const [kind, [spec, change, other, tamper]] of Object.entries(CASES)) {
    const type = gitHubPlatform.types.find(({ name }) => name === `github.${kind}`) as ObjectType;
    describeObjectType(type.name, type, async () => {
      const { github, env } = await startGitHub();
      const target = { name: 'gh', settings: { org: 'acme' }, folder: '/', root: '/', stack: 'sample' };
      return {
        connect: () => gitHubPlatform.connect(target, createContext({ cwd: '/', env })),
        spec,
        changedSpec: { ...spec, ...change },
        otherSpec: { ...spec, ...other },
        tamper: () => tamper(github.org),
        blind: () => (github.intercept = () => new Answer(404, 'Not Found')),
      };
    });
  }
});
