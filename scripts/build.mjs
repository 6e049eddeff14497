// Bundles the command and the library into dist/, or $ORDAIN_DIST. With --types it also writes the declarations.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { writeBytecode } from './lib/bytecode.mjs';
import { buildCommand } from './lib/command.mjs';
import { licencesOf } from './lib/licences.mjs';
import { precompileSchemas } from './lib/precompile.mjs';
import { BUNDLE_OPTIONS, ROOT } from './lib/source.mjs';

const NAMED_BY_HASH = /^(chunk-\w+\.js|command-[0-9a-f]{12}|validators\/\w+\.cjs)$/;
const outdir = resolve(ROOT, process.env.ORDAIN_DIST ?? 'dist');

const validators = await precompileSchemas();
const command = await buildCommand();
const { outputFiles } = await build({
  ...BUNDLE_OPTIONS,
  entryPoints: ['index.ts'],
  outdir,
  splitting: true,
  chunkNames: 'chunk-[hash]',
  write: false,
});
// A worker bundles this with the SDK that is installed there, for Temporal's sandbox.
const workflow = await build({
  ...BUNDLE_OPTIONS,
  entryPoints: ['runtime/temporal/workflow.ts'],
  outdir,
  external: ['@temporalio/workflow'],
  banner: {},
  write: false,
});
const library = [...outputFiles, ...workflow.outputFiles].map(({ path, text }) => [relative(outdir, path), text]);
write(new Map([...validators, ...library, ...command.files, ['LICENSES.txt', licencesOf(command.metafile)]]));
writeBytecode(join(outdir, 'ordain.cjs'), command.program);
if (process.argv.includes('--types')) writeDeclarations(join(outdir, 'types'));

/** Only files that an earlier build made are removed: the folder may be anybody's. */
function write(files) {
  const folders = new Set([...files.keys()].map(dirname));
  for (const folder of folders) mkdirSync(join(outdir, folder), { recursive: true });
  for (const [name, text] of files) writeFileSync(join(outdir, name), text);
  for (const name of ['ordain.cjs', 'ordain.js']) chmodSync(join(outdir, name), 0o755);
  for (const name of readdirSync(outdir, { recursive: true })) {
    if (NAMED_BY_HASH.test(name) && !files.has(name) && !folders.has(name))
      rmSync(join(outdir, name), { recursive: true });
  }
}

function writeDeclarations(folder) {
  rmSync(folder, { recursive: true, force: true });
  const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '-p', 'tsconfig.types.json', '--outDir', folder];
  process.exitCode = spawnSync(process.execPath, tsc, { cwd: ROOT, stdio: 'inherit' }).status ?? 1;
  // The declarations mention Buffer, and a project does not get Node's types unless it asks for them.
  const entry = join(folder, 'index.d.ts');
  writeFileSync(entry, `/// <reference types="node" />\n${readFileSync(entry, 'utf8')}`);
}
