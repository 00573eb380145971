import type { RunOptions } from '../../model/options.ts';
import { member } from '../../model/value.ts';
import { AwsKind } from './lifecycle/kind.ts';
import { NATIVE_PROVIDERS } from './native/providers.ts';
import { customResource } from './own/custom-resource.ts';
import { fileAsset } from './own/file-asset.ts';
import { imageAsset } from './own/image-asset.ts';
import { stackExports, stackImports } from './own/exports.ts';
import { OWN_TYPES } from './own/types.ts';
import type { Provider } from './provider.ts';
import { isCustom } from './schemas/kinds.ts';

const PROVIDERS: Readonly<Record<string, Provider>> = {
  ...NATIVE_PROVIDERS,
  [OWN_TYPES.file]: fileAsset,
  [OWN_TYPES.image]: imageAsset,
  [OWN_TYPES.imports]: stackImports,
  [OWN_TYPES.exports]: stackExports,
};

export function kindOf(type: string, options: RunOptions): AwsKind {
  return new AwsKind(type, member(PROVIDERS, type) ?? (isCustom(type) ? customResource : undefined), options);
}
