// Loading its own JavaScript would be the largest part of a short run. So the command is shipped as plain scripts,
// for which V8 takes bytecode, and each `await import` loads only the scripts that it needs.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { BUNDLE_OPTIONS } from './source.mjs';

const ENTRY = 'cli/program.ts';
const EXPORTS = /\bexport \{([^}]*)\};\s*$/;

/** The files of the `ordain` command by name, its first script, and esbuild's account of what went into them. */
export async function buildCommand() {
  const { outputFiles, metafile } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: [ENTRY],
    outdir: 'command',
    splitting: true,
    entryNames: '[name]-[hash]',
    chunkNames: '[name]-[hash]',
    banner: {},
    define: { 'import.meta.url': 'bundleUrl' },
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  const scripts = await Promise.all(outputFiles.map(async ({ path, text }) => [basename(path), await scriptOf(text)]));
  // V8 matches bytecode to its source by length alone, so the folder's name ties the two together.
  const folder = `command-${createHash('sha256').update(scripts.join()).digest('hex').slice(0, 12)}`;
  const [entry] = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === ENTRY);
  const program = `${folder}/${basename(entry)}`;
  const files = [
    ...scripts.map(([name, text]) => [`${folder}/${name}`, text]),
    // Node starts CommonJS sooner than a module, so that is the package's bin.
    ['ordain.cjs', await launcherOf(program)],
    ['ordain.js', "#!/usr/bin/env node\nimport './ordain.cjs';\n"],
  ];
  return { files, program, metafile };
}

/** A module as a function. Its exports are handed over once, by value: esbuild's getters would slow every call. */
async function scriptOf(module) {
  const pairs = (names) => names.replace(/([\w$]+) as ([\w$]+)/g, '$2: $1');
  const { code } = await transform(
    module.replace(EXPORTS, (_, names) => `giveExports({${pairs(names)}});`),
    { format: 'cjs', platform: 'node', supported: { 'dynamic-import': false }, minifyWhitespace: true, lineLimit: 160 },
  );
  // As ASCII it is read without decoding, and takes half the memory. esbuild leaves the rest in regular expressions.
  const escaped = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `(function (require, giveExports, bundleUrl) {"use strict";${code.replace(/[\u0080-\uffff]/g, escaped)}})`;
}

async function launcherOf(program) {
  const path = fileURLToPath(new URL('load-program.mjs', import.meta.url));
  const { outputFiles } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['cli/main.ts'],
    format: 'cjs',
    banner: {},
    define: { PROGRAM_FILE: JSON.stringify(program) },
    plugins: [
      { name: 'load-program', setup: (plugin) => plugin.onResolve({ filter: /^\.\/program\.ts$/ }, () => ({ path })) },
    ],
    write: false,
  });
  return outputFiles[0].text;
}
