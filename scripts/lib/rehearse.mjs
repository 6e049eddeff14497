// rehearse.mjs LAUNCHER PROGRAM ARGUMENT...: runs the built command, and writes the bytecode beside its scripts.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { loadScripts } from './load-scripts.mjs';

const [launcher, program, ...args] = process.argv.slice(2);
const scripts = new Map();
process.on('exit', () => {
  for (const [filename, script] of scripts) writeFileSync(`${filename}.cache`, script.createCachedData());
});
const onScript = (filename, script) => scripts.set(filename, script);
await loadScripts(program, launcher, createRequire(launcher), { onScript }).main(args, '');
