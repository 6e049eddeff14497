// Bundles the command and the library into dist/, or $ORDAIN_DIST. With --types it also writes the declarations.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './lib/licences.mjs';
import { precompileSchemas } from './lib/precompile.mjs';
import { BUNDLE_OPTIONS, ROOT } from './lib/source.mjs';

const SHEBANG = '#!/usr/bin/env node\n';
const outdir = resolve(ROOT, process.env.ORDAIN_DIST ?? 'dist');

const { metafile } = await build({
  ...BUNDLE_OPTIONS,
  entryPoints: { ordain: 'cli/main.ts', index: 'index.ts' },
  outdir,
  splitting: true,
  chunkNames: 'chunk-[hash]',
  metafile: true,
  plugins: [precompileSchemas],
});
removeStaleChunks();
makeExecutable(join(outdir, 'ordain.js'));
writeFileSync(join(outdir, 'LICENSES.txt'), licencesOf(metafile));
if (process.argv.includes('--types')) writeDeclarations(join(outdir, 'types'));

function removeStaleChunks() {
  const written = new Set(Object.keys(metafile.outputs).map((output) => resolve(ROOT, output)));
  const chunks = readdirSync(outdir).filter((name) => /^chunk-\w+\.js$/.test(name));
  for (const path of chunks.map((name) => join(outdir, name))) if (!written.has(path)) rmSync(path);
}

function makeExecutable(path) {
  const code = readFileSync(path, 'utf8');
  if (!code.startsWith('#!')) writeFileSync(path, SHEBANG + code);
  chmodSync(path, 0o755);
}

function writeDeclarations(folder) {
  rmSync(folder, { recursive: true, force: true });
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', 'tsconfig.types.json', '--outDir', folder];
  process.exitCode = spawnSync(process.execPath, tsc, { cwd: ROOT, stdio: 'inherit' }).status ?? 1;
}
