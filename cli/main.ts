#!/usr/bin/env node
import { version } from '../package.json';

const args = process.argv.slice(2);

if (args.length === 1 && args[0] === '--version') {
  console.log(version);
} else {
  void import('./program.ts').then(({ main }) => main(args, version));
}
