import type { VNode } from 'preact';
import { request } from '../data/requests.ts';
import { sentence } from '../words.ts';
import { Dialog } from './dialog.tsx';

const LEADS = {
  suspend: 'No commit is applied and no drift is looked for until it is resumed.',
  resume: 'New commits are applied, and drift is treated as its settings say, which may overwrite live edits.',
};

export function SuspendDialog({ stack, verb }: { stack: string; verb: 'suspend' | 'resume' }): VNode {
  const text = sentence(verb);
  return (
    <Dialog
      isNarrow
      title={`${text} ${stack}`}
      lead={LEADS[verb]}
      confirm={{ text, onPress: () => request(stack, verb) }}
    />
  );
}
