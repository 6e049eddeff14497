import { createRequire } from 'node:module';
import type { Ajv2020, ErrorObject, Options } from 'ajv/dist/2020.js';
import valueSchema from '../../schemas/value.schema.json' with { type: 'json' };

export type Validator = ((value: unknown) => boolean) & { errors?: ErrorObject[] | null };

/** Loading ajv's compiler takes longer than most plans, so it waits until a schema needs it. */
export function createAjv(options: Options = {}): Ajv2020 {
  const library: typeof import('ajv/dist/2020.js') = createRequire(import.meta.url)('ajv/dist/2020.js');
  return new library.Ajv2020({
    allErrors: true,
    verbose: true,
    messages: false,
    ownProperties: true,
    // `checkSchema` does the work of the meta-schema and of strict mode, with better messages.
    meta: false,
    validateSchema: false,
    strict: false,
    strictNumbers: true,
    logger: false,
    keywords: Object.keys(valueSchema.properties).filter((keyword) => keyword.startsWith('x-')),
    ...options,
  });
}
