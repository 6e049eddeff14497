// What the build and the generator both need to know about the source.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const BUNDLE_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  loader: { '.sh': 'text', '.html': 'text' },
  external: ['jiti'],
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
  },
};

/** Runs TypeScript that imports from the project's root, and returns its exports. */
async function importSource(contents) {
  // Under node_modules, so that it finds the packages that it loads at run time.
  const folder = mkdtempSync(join(ROOT, 'node_modules', '.ordain-'));
  const outfile = join(folder, 'source.mjs');
  try {
    await build({ ...BUNDLE_OPTIONS, stdin: { contents, resolveDir: ROOT, loader: 'ts' }, outfile });
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The built-in systems, checked and compiled, and the functions that the scripts apply to them. */
export async function loadBuiltIns() {
  const source = await importSource(`
    export { compileSystems, stateSchema } from './core/compile/index.ts';
    export { createAjv } from './core/schema/ajv.ts';
    export { precompiledPath } from './core/schema/precompiled.ts';
    export { declarationsOf } from './core/typing/declarations.ts';
    export { describeSystems } from './runtime/commands/catalogue.ts';
    export { knownPlatforms } from './systems/host/platforms.ts';
    export { builtInSystems } from './systems/index.ts';`);
  const systems = await source.compileSystems(source.builtInSystems.map((definition) => ({ definition })));
  return { ...source, systems: [...systems.values()] };
}

/** The schemas of the file formats, by name. */
export function readFormats() {
  const formats = readdirSync(join(ROOT, 'schemas'))
    .filter((file) => file.endsWith('.schema.json'))
    .sort()
    .map((file) => [file.split('.')[0], JSON.parse(readFileSync(join(ROOT, 'schemas', file), 'utf8'))]);
  return new Map(formats);
}
