import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const shellAsText = {
  name: 'shell-as-text',
  load: (id) => (id.endsWith('.sh') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : null),
};

export default defineConfig({
  plugins: [shellAsText],
  test: { include: ['test/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 180_000 },
});
