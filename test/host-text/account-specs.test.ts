import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDf0yW7mH3kQn5bV1xZr8uLc2TgPa9EsJd6oYi4NqKvB';

function validate(type: string, fields: string) {
  const stack = `version: 1\nresources:\n  it: { type: host.${type}, spec: { ${fields} } }\n`;
  return new Project({ 'trueup.yaml': stack }).run('validate');
}

describe('a spec', () => {
  it.each([
    ['user', 'name: "-o"', '"name" must be one name'],
    ['user', 'name: "1000"', '"name" must be one name'],
    ['user', 'name: a, groups: ["b,root"]', 'must be one name'],
    ['user', 'name: a, uid: -1', '"uid" must be a whole number'],
    ['user', 'name: a, comment: "x\\nroot"', 'must be one line with no ":"'],
    ['user', 'name: a, home: data', 'must be an absolute path'],
    ['group', 'name: a, gid: 1.5', '"gid" must be a whole number'],
    ['authorizedKey', `user: a, key: "${KEY.slice(0, -4)}"`, '"key" is cut short'],
    ['authorizedKey', `user: a, key: "${KEY}\\n${KEY}"`, '"key" is not one public key'],
    ['authorizedKey', `user: a, key: 'command="open ${KEY}'`, '"key" is not one public key'],
    ['authorizedKeys', 'user: a', 'it needs "keys"'],
    ['authorizedKeys', 'user: a, keys: [id.pub]', '"keys[0]" is not one public key'],
    ['cron', 'name: a, command: b', 'a job needs "schedule"'],
    ['cron', 'name: a, schedule: "@daily", command: "b\\nc"', '"command" must be one line'],
    ['cron', 'name: a, schedule: "@often", command: b', 'is none of @reboot'],
    ['cron', 'name: a, schedule: "* * * * * *", command: b', 'has 6 fields, and needs five'],
    ['cron', 'name: a, schedule: "0 24 * * *", command: b', 'has a wrong hour, which goes from 0 to 23'],
    ['cron', 'name: a, schedule: "*/0 * * * *", command: b', 'has a wrong minute'],
    ['cron', 'name: a, schedule: "0 0 1, * *", command: b', 'has a wrong day of the month'],
    ['cron', 'name: a, schedule: "0 0 * mon *", command: b', 'has a wrong month'],
  ])('of a %s with %s is refused', async (type, fields, complaint) => {
    expect(await validate(type, fields)).toMatchObject({ status: 1, output: expect.stringContaining(complaint) });
  });

  it.each(['0-30/5,45 */2 1,15 Jan-jun 7', '~ 0~6 * * SUN', '@reboot'])(
    'may have the schedule %s',
    async (schedule) => {
      expect(await validate('cron', `name: a, command: b, schedule: "${schedule}"`)).toMatchObject({ status: 0 });
    },
  );
});
