// Takes the place of cli/program.ts in the built command. command.mjs says why, and defines PROGRAM_FILE.
import { loadScripts } from './load-scripts.mjs';
import { patiently } from './patience.mjs';

export const { main } = loadScripts(PROGRAM_FILE, __filename, require, { around: patiently });
