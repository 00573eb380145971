import type { VNode } from 'preact';
import { useCell } from '../data/cell.ts';
import { hasShortcuts, setShortcuts } from '../shortcuts.ts';
import { Dialog } from './dialog.tsx';

const GROUPS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  Move: {
    'Next and previous in a list': 'J K',
    'Open, or go to the details': 'Enter',
    'Through a list or a graph': '← ↑ ↓ →',
    Search: '/',
    'Resources, graph, history': '1 2 3',
    'Up to all stacks': 'U',
    Diagnostics: 'D',
  },
  'The resource in view': { Capture: 'C', Revert: 'R', 'Hold or release': 'H' },
  'The stack': {
    'Review the plan that waits': 'A',
    'Sync now': 'Shift S',
    'Capture all drift': 'Shift C',
    'Revert all drift': 'Shift R',
    'Suspend or resume': 'Shift P',
  },
  'Dialogs and messages': { Confirm: 'Ctrl Enter', Cancel: 'Esc', 'Dismiss a message': 'X', 'This help': '?' },
};

export function HelpDialog(): VNode {
  const isOn = useCell(hasShortcuts);
  return (
    <Dialog title="Keyboard shortcuts">
      <div class="help">
        {Object.entries(GROUPS).map(([title, shortcuts]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {Object.entries(shortcuts).map(([what, keys]) => (
                <div key={what}>
                  <dt>{what}</dt>
                  <dd>
                    {keys.split(' ').map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <label class="check">
        <input type="checkbox" checked={isOn} onChange={() => setShortcuts(!isOn)} />
        Use shortcuts of one character
      </label>
    </Dialog>
  );
}
