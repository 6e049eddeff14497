import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { digestOf } from '../contents.ts';
import type { Validator } from './ajv.ts';

/** Where the build puts ajv's standalone code for a schema with this JSON text, from the bundle's folder. */
export function precompiledPath(text: string): string {
  return `validators/${digestOf(text).slice(0, 24)}.cjs`;
}

/** There is one for each schema in `schemas/` and in the built-in systems, unless this runs from source. */
export function precompiledValidator(text: string): Validator | undefined {
  const path = fileURLToPath(new URL(precompiledPath(text), import.meta.url));
  return existsSync(path) ? createRequire(import.meta.url)(path) : undefined;
}
