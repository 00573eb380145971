import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/aws/scratch-account/tour.ts'],
    testTimeout: 3_600_000,
    expect: { poll: { timeout: 180_000 } },
  },
});
