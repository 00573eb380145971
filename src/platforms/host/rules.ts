import type { BuiltInRule } from '../../model/rule.ts';
import { LITERAL_CREDENTIAL } from '../../support/lint/credentials.ts';
import { isUnpinned, UNPINNED } from '../../support/lint/images.ts';

const STICKY = 0o1000;
const OTHERS_WRITE = 0o2;

export const RULES: readonly BuiltInRule[] = [
  LITERAL_CREDENTIAL,
  {
    id: 'host/world-writable',
    severity: 'warning',
    summary: 'anybody on the host can write to it',
    hint: 'End the mode with 0, 4 or 5. A shared folder takes the sticky bit, as in 1777.',
    types: ['host.file', 'host.directory', 'host.download'],
    *check({ type, spec }) {
      const mode = typeof spec.mode === 'string' ? Number.parseInt(spec.mode, 8) : 0;
      if (mode & OTHERS_WRITE && (type === 'host.file' || !(mode & STICKY))) yield { path: ['mode'] };
    },
  },
  {
    id: 'host/unpinned-image',
    ...UNPINNED,
    types: ['host.container'],
    check: ({ spec }) => (isUnpinned(spec.image) ? [{ path: ['image'] }] : []),
  },
];
