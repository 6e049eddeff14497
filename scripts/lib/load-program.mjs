// Takes the place of cli/program.ts in the built command. command.mjs says why, and defines PROGRAM_FILE.
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);
const { existsSync, readFileSync } = load('node:fs');
const { Script } = load('node:vm');

const filename = load.resolve(PROGRAM_FILE);
const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
const program = {};
new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext()(
  load,
  program,
  import.meta.url,
);

export const { main } = program.exports;
