import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { request } from '../data/requests.ts';
import { Changes } from '../parts/change.tsx';
import { Banner } from '../parts/notes.tsx';
import type { ResourceStatus } from '../types.ts';
import { count } from '../words.ts';
import { Dialog } from './dialog.tsx';
import { seenOf, useIsOutdated } from './outdated.ts';

export function RevertDialog({ stack, resources }: { stack: string; resources: readonly ResourceStatus[] }): VNode {
  const [mayReplace, setMayReplace] = useState(false);
  const revert = (): void => request(stack, 'revert', { seen: seenOf(resources), mayReplace });
  return (
    <Dialog
      title={`Revert ${count(resources.length, 'resource')}`}
      lead="The live values below are overwritten with the source's. History keeps them, but for secrets."
      confirm={{ text: 'Revert', look: 'danger', onPress: revert }}
      warning={
        useIsOutdated(resources) && (
          <Banner tone="blocked" role="alert" title="This has changed since you opened it.">
            A revert covers only what is shown here, so it will be refused.
          </Banner>
        )
      }
    >
      <Changes changes={resources.flatMap(({ change }) => change ?? [])} />
      <label class="check">
        <input type="checkbox" checked={mayReplace} onChange={() => setMayReplace(!mayReplace)} />
        Replace what cannot be changed in place
      </label>
    </Dialog>
  );
}
