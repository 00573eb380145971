import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['test/cpln/scratch-org/tour.ts'], testTimeout: 1_800_000 } });
