import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const filesAsText = {
  name: 'files-as-text',
  load: (id) => (/\.(sh|html)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : null),
};

export default defineConfig({
  plugins: [filesAsText],
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // These only end a test that hangs. On a busy machine, installing a package takes minutes.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
