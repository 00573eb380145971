import type { VNode } from 'preact';
import { request } from '../data/requests.ts';
import { Changes } from '../parts/change.tsx';
import type { ResourceStatus } from '../types.ts';
import { Dialog } from './dialog.tsx';

export function ReleaseDialog({ stack, resource }: { stack: string; resource: ResourceStatus }): VNode {
  const { address, change, onDrift } = resource;
  const isUndone = change?.drift !== undefined && onDrift === 'revert';
  return (
    <Dialog
      isNarrow={!change}
      title={`Release ${address}`}
      lead={isUndone ? 'The next sync may overwrite the live values below.' : 'trueup may change it again from now on.'}
      confirm={{
        text: 'Release',
        look: isUndone ? 'danger' : undefined,
        onPress: () => request(stack, 'release', { addresses: [address] }),
      }}
    >
      {change && <Changes changes={[change]} />}
    </Dialog>
  );
}
