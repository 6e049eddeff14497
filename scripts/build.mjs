// Bundles the command and the library. $ORDAIN_DIST moves the output.
import { build } from 'esbuild';

await build({
  entryPoints: { ordain: 'cli/main.ts', index: 'index.ts' },
  outdir: process.env.ORDAIN_DIST ?? 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  loader: { '.sh': 'text' },
  external: ['ajv', 'jq-web', 'jiti'],
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
