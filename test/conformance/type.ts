import { objectTypeChecks, taskTypeChecks } from '../../src/conformance/index.ts';
import type { Connection } from '../../src/model/platform.ts';
import { describeChecks } from './run.ts';

export function describeObjectType<Link extends Connection>(
  name: string,
  ...subject: Parameters<typeof objectTypeChecks<Link>>
) {
  describeChecks(name, objectTypeChecks(...subject));
}

export function describeTaskType<Link extends Connection>(
  name: string,
  ...subject: Parameters<typeof taskTypeChecks<Link>>
) {
  describeChecks(name, taskTypeChecks(...subject));
}
