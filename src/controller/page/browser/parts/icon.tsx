import type { VNode } from 'preact';
import type { Health, ResourceHealth } from '../types.ts';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5';

export type IconName =
  | Health
  | ResourceHealth
  | 'pending'
  | 'sync'
  | 'capture'
  | 'revert'
  | 'release'
  | 'pause'
  | 'play'
  | 'search'
  | 'close'
  | 'keys'
  | 'leave';

/** Each health has a shape of its own, so that none is told by its colour alone. */
const PATHS: Readonly<Record<IconName, string>> = {
  healthy: `${RING}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failing: `${RING}M5.9 5.9l4.2 4.2m0-4.2l-4.2 4.2`,
  blocked: `${RING}M3.7 12.3l8.6-8.6`,
  drifted: 'M8 1.5l6.5 6.5-6.5 6.5-6.5-6.5zM5.2 8.5c1.8-2.8 3.8 1.8 5.6-1',
  held: 'M3.5 7h9v6.5h-9zM5.5 7v-2a2.5 2.5 0 0 1 5 0v2',
  'out-of-sync': `${RING}M8 11v-6m-2.4 2.3l2.4-2.4 2.4 2.4`,
  'needs-approval': `${RING}M8 4.7v3.5l2.2 1.4`,
  suspended: `${RING}M6.4 5.8v4.4m3.2-4.4v4.4`,
  unknown: `${RING}M8 8v.01`,
  destroyed: `${RING}M5.3 8h5.4`,
  pending: 'M8 1.75a6.25 6.25 0 1 0 6.25 6.25',
  sync: 'M13.5 7a5.6 5.6 0 0 0-10.3-2M2.5 9a5.6 5.6 0 0 0 10.3 2M2.8 2v3.2h3.2M13.2 14v-3.2h-3.2',
  capture: 'M8 2v8m-3-3l3 3 3-3M2.5 10.5v3h11v-3',
  revert: 'M5.5 2.5l-3 3 3 3M2.8 5.5h6.7a4 4 0 0 1 0 8h-3.5',
  release: 'M3.5 7h9v6.5h-9zM5.5 7v-2.5a2.5 2.5 0 0 1 4.8-1',
  pause: 'M5.5 3.5v9m5-9v9',
  play: 'M4.5 3l8 5-8 5z',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 1 0 0-9.5M10.5 10.5l3.5 3.5',
  close: 'M4 4l8 8m0-8l-8 8',
  keys: 'M1.5 3.5h13v9h-13zM5 10h6M4.25 6.5v.01M6.75 6.5v.01M9.25 6.5v.01M11.75 6.5v.01',
  leave: 'M6.5 2.5h-4v11h4M6.5 8h7.5m-3-3l3 3-3 3',
};

export function Icon({ name, tone = '' }: { name: IconName; tone?: string }): VNode {
  return (
    <svg class={`icon ${name === 'pending' ? 'spins' : ''} ${tone && `toned ${tone}`}`} viewBox="0 0 16 16" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}

/** A spirit level's bubble, between its marks. */
export function Logo(): VNode {
  return (
    <span class="logo">
      <svg viewBox="0 0 24 24" aria-hidden>
        <rect width="24" height="24" rx="6" />
        <path d="M7 7.5v9M17 7.5v9" />
        <circle cx="12" cy="12" r="2.8" />
      </svg>
      <span>trueup</span>
    </span>
  );
}
