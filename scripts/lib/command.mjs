// Compiling its own JavaScript would be the largest part of a short run, so the command is shipped as one script
// with V8's bytecode for it. A Node that cannot use that bytecode compiles the script as usual.
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { BUNDLE_OPTIONS } from './source.mjs';

/** The files of the `ordain` command by name, and esbuild's account of what went into them. */
export async function buildCommand() {
  const { outputFiles, metafile } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['cli/program.ts'],
    format: 'cjs',
    banner: { js: '(function (require, module, bundleUrl) {' },
    footer: { js: '})' },
    define: { 'import.meta.url': 'bundleUrl' },
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    lineLimit: 160,
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  // As ASCII it is read without decoding, and takes half the memory. esbuild leaves the rest in regular expressions.
  const escaped = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const program = outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped);
  // V8 matches bytecode to its source by length alone, so the name ties the two together.
  const name = `program-${createHash('sha256').update(program).digest('hex').slice(0, 12)}.cjs`;
  const files = [
    [name, program],
    [`${name}.cache`, bytecodeOf(program)],
    ['ordain.js', await launcherOf(name)],
  ];
  return { files, metafile };
}

/** V8 compiles a function when it is first called, unless it is told otherwise. */
function bytecodeOf(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  // The bytecode records the flags, and is refused under any others.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

async function launcherOf(name) {
  const path = fileURLToPath(new URL('load-program.mjs', import.meta.url));
  const { outputFiles } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['cli/main.ts'],
    banner: {},
    define: { PROGRAM_FILE: JSON.stringify(`./${name}`) },
    plugins: [
      { name: 'load-program', setup: (plugin) => plugin.onResolve({ filter: /^\.\/program\.ts$/ }, () => ({ path })) },
    ],
    write: false,
  });
  return outputFiles[0].text;
}
