#!/usr/bin/env node
import { write } from 'node:fs';
import { version } from '../package.json';

const args = process.argv.slice(2);

if (args.length === 1 && args[0] === '--version') {
  // Setting up process.stdout would take a fifth of the time.
  write(1, `${version}\n`, () => {});
} else {
  void import('./program.ts').then(({ main }) => main(args, version));
}
