import { sha256 } from '../../model/bytes.ts';
import type { Aws } from './client/aws.ts';

/** Shaped like CloudFormation's, since templates take it apart, and the same for as long as the stack has its name. */
export function stackIdOf(aws: Pick<Aws, 'arn'>, stackName: string): string {
  const stack = aws.arn('cloudformation', `stack/${stackName}`);
  return `${stack}/${sha256(stack).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5')}`;
}
