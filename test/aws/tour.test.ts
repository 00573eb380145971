import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, isWrite } from './bed.ts';
import { tour } from './tour.ts';

describeOnAws('the tour of a scratch account', (bed) => {
  it('passes on moto', async () => {
    await expect(tour(ACCOUNT, bed.env, bed.aws)).resolves.toBeUndefined();
  });

  it('writes nothing with the credentials of another account', async () => {
    await expect(tour('210987654321', bed.env, bed.aws)).rejects.toThrow('it is for account 210987654321');
    expect(bed.proxy.calls.map(({ name }) => name).filter(isWrite)).toEqual([]);
  });
});
