import { sha256 } from '../../model/bytes.ts';
import { fail, messageOf } from '../../model/diagnostic.ts';
import { UNKNOWN } from '../../model/value.ts';
import type { Aws } from '../../platforms/aws/client/aws.ts';
import { unlessMissing } from '../../platforms/aws/client/errors.ts';
import { hasBucket, OWN_STORAGE } from '../../platforms/aws/own/storage.ts';
import { OWN_TYPES } from '../../platforms/aws/own/types.ts';
import { DIRECTIVES } from '../../platforms/aws/provider.ts';
import type { Account } from '../cloudformation/account.ts';
import type { Asset } from '../cloudformation/stack.ts';
import type { AssetEntry } from './assembly.ts';

const KINDS = {
  file: {
    type: OWN_TYPES.file,
    keys: ['Bucket', 'Key'],
    bootstrapped: /^cdk-[\w-]+?-assets-(?=\d{12}-)/,
    own: OWN_STORAGE.bucket,
    exists: hasBucket,
  },
  image: {
    type: OWN_TYPES.image,
    keys: ['Repository', 'Tag'],
    bootstrapped: /^cdk-[\w-]+?-container-assets-(?=\d{12}-)/,
    own: OWN_STORAGE.repository,
    exists: hasRepository,
  },
} as const;

async function hasRepository(aws: Aws, name: string): Promise<boolean> {
  return (await unlessMissing(aws.ecr('DescribeRepositories', { repositoryNames: [name] }))) !== undefined;
}

export interface Placed {
  readonly assets: readonly Asset[];
  /** Turns a template's mentions of the CDK's bucket and repository into trueup's, where those are used. */
  readonly respell: (text: string) => string;
}

/** Assets go where the CDK would put them if the account is bootstrapped, and else into trueup's own storage. */
export async function placeAssets(entries: readonly AssetEntry[], { aws }: Account): Promise<Placed> {
  const expand = (text: string): string =>
    aws
      ? text
          .replaceAll('${AWS::AccountId}', aws.account)
          .replaceAll('${AWS::Region}', aws.region)
          .replaceAll('${AWS::Partition}', aws.partition)
      : text;
  const swaps = new Map<string, string>();
  const assets = new Map<string, Asset>();
  for (const { kind, source, ...entry } of entries) {
    const { type, keys, bootstrapped, own, exists } = KINDS[kind];
    const [wanted, key] = [expand(entry.place), expand(entry.key)];
    const [start] = bootstrapped.exec(wanted) ?? [];
    const unread = (error: unknown): never =>
      fail(`cannot tell whether ${wanted} exists: ${messageOf(error)}`, 'Check that these credentials may read it.');
    if (aws && start && !(await aws.once(`has ${wanted}`, () => exists(aws, wanted)).catch(unread)))
      swaps.set(start, own);
    const place = start && swaps.has(start) ? wanted.replace(start, own) : wanted;
    const mark = /[\da-f]{64}/.exec(key)?.[0];
    const id = `asset.${(mark ?? sha256(key)).slice(0, 12)}`;
    const spec = { [keys[0]]: place.includes('${') ? UNKNOWN : place, [keys[1]]: key, [DIRECTIVES]: { source } };
    assets.set(id, { id, type, spec, mark: mark ?? key });
  }
  return {
    assets: [...assets.values()],
    respell: (text) => [...swaps].reduce((rest, [from, to]) => rest.replaceAll(from, to), text),
  };
}
