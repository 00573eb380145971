import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { request } from '../data/requests.ts';
import { Choice } from '../parts/choice.tsx';
import { Dialog } from './dialog.tsx';

const PERIODS = { '30m': '30 min', '2h': '2 hours', '8h': '8 hours', '1d': '1 day', '7d': '7 days' };

export function HoldDialog({ stack, address }: { stack: string; address: string }): VNode {
  const [period, setPeriod] = useState<keyof typeof PERIODS>('2h');
  const [reason, setReason] = useState('');
  const hold = (): void =>
    request(stack, 'hold', { addresses: [address], for: period, reason: reason.trim() || undefined });
  return (
    <Dialog
      isNarrow
      title={`Hold ${address}`}
      lead="trueup leaves it as it is until the hold ends or is released."
      confirm={{ text: 'Hold', onPress: hold }}
    >
      <div class="field">
        For
        <Choice label="For" options={PERIODS} chosen={period} onChoose={setPeriod} />
      </div>
      <label class="field">
        Reason, for whoever finds it held
        <input maxLength={200} value={reason} onInput={({ currentTarget }) => setReason(currentTarget.value)} />
      </label>
    </Dialog>
  );
}
