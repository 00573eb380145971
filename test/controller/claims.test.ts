import { expect, it } from 'vitest';
import { ClaimsProject, group } from '../claims/claims.ts';
import { describeWithGitHub } from '../github/project.ts';
import { Bed, definitionOf, ENV, folderSource } from './bed.ts';
import { HOUR, MINUTE } from './clock.ts';

describeWithGitHub('a folder of claims', () => {
  it("is synced by each claim's own block, and only observed where it has none", async () => {
    const syncs = {
      plain: undefined,
      watched: { enabled: true, period: '20m' },
      hourly: { enabled: true, period: '1h', policy: 'create-update-only' },
      nightly: { enabled: true, schedule: '0 3 * * *', schedule_timezone: 'Asia/Tokyo', policy: 'apply' },
      off: { enabled: false },
    };
    const claims = Object.entries(syncs).map(([name, sync]) => group(name, {}, sync && { sync }));
    const { project, org } = await ClaimsProject.onGitHub(...claims);
    const bed = new Bed({ start: '2027-01-04T16:30:00Z' });
    const request = { file: 'claims', params: {}, defaults: {} };
    const timing = { periodSeconds: 1200 };
    const variables = () => ({ ...ENV, ...project.env });
    bed.controller.set(definitionOf('shop', folderSource(project.folder), { request, variables, timing }));
    await bed.settle();
    const edited = () => Object.keys(syncs).filter((name) => org.team(name).privacy === 'secret');
    for (const team of org.teams) team.privacy = 'secret';

    await bed.advance(20 * MINUTE);
    expect([edited(), bed.resource('GroupClaim[watched]').health]).toEqual([
      ['plain', 'watched', 'hourly', 'nightly', 'off'],
      'drifted',
    ]);
    await bed.advance(HOUR);
    expect(edited()).toEqual(['plain', 'watched', 'nightly', 'off']);
    await bed.advance(10 * MINUTE);
    expect(edited()).toEqual(['plain', 'watched', 'off']);
    expect(bed.resource('GroupClaim[plain]').health).toBe('drifted');
  });
});
