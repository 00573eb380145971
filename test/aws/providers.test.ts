import { expect, it } from 'vitest';
import { NATIVE_PROVIDERS } from '../../src/platforms/aws/native/providers.ts';
import { type AwsProject, describeOnAws } from './bed.ts';
import { FAMILIES, plain, richer } from './families.ts';
import { misread, recordsOf, survivorsOfDestroy } from './records.ts';

it('has a case for every native type', () => {
  const used = new Set(
    Object.values(FAMILIES).flatMap((family) => Object.values(plain(family)).map(({ Type }) => Type)),
  );
  // It only ever comes from the CDK, whose tests have it.
  expect(Object.keys(NATIVE_PROVIDERS).filter((type) => !used.has(type))).toEqual(['Custom::S3AutoDeleteObjects']);
});

async function expectSettled(project: AwsProject) {
  expect.soft(await misread(project)).toEqual([]);
  expect.soft(await project.drift()).toEqual([]);
  expect.soft(await project.plan()).toEqual([]);
}

describeOnAws('native providers', (bed) => {
  it.each(Object.entries(FAMILIES))('%s: made, changed, changed back and deleted', async (_, family) => {
    const project = bed.template(plain(family));
    const undeclared = async () =>
      Object.fromEntries((await recordsOf(project)).map(({ name, data }) => [name, data.baseline]));
    await project.apply();
    await expectSettled(project);
    const first = await undeclared();

    project.declare(richer(family));
    await project.apply();
    await expectSettled(project);

    project.declare(plain(family));
    await project.apply();
    await expectSettled(project);
    expect.soft(await undeclared()).toMatchObject(first);
    expect(await survivorsOfDestroy(project)).toEqual([]);
  });
});
