import type { Kind } from './kind.ts';
import { commitRequestKind, mirrorKind } from './mirror/kinds.ts';
import { stackKind } from './stack/kind.ts';

/** Each has its definition in `deploy/crds`, and its lines in `deploy/rbac.yaml`. */
export const KINDS: readonly Kind[] = [stackKind, mirrorKind, commitRequestKind];
