import type { Validator } from './ajv.ts';

/**
 * Makers of validators, by the JSON text of their schema. The build fills this with standalone code for
 * `schemas/` and the built-in systems; run from source, ajv compiles those like any other.
 */
export const precompiled: ReadonlyMap<string, () => Validator> = new Map();
