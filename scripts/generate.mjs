// Writes the TypeScript types of the file formats and of the built-in systems' state.
// With --check it writes nothing, and fails if they are stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compile } from 'json-schema-to-typescript';
import { loadBuiltIns, ROOT, readFormats } from './lib/source.mjs';

const OPTIONS = { bannerComment: '', style: { singleQuote: true, printWidth: 120 }, ignoreMinAndMaxItems: true };

/** Describes schemas, which the source holds as plain JSON. */
const UNTYPED_FORMATS = ['value'];

const capitalised = (name) => name.replace(/(?:^|[-_])(\w)/g, (_, letter) => letter.toUpperCase());
const typesOf = (schema, name) => compile(structuredClone(schema), name, OPTIONS);

for (const [name, schema] of readFormats()) {
  if (UNTYPED_FORMATS.includes(name)) continue;
  emit(`schemas/generated/${name}.ts`, `schemas/${name}.schema.json`, await typesOf(schema, capitalised(name)));
}

const { systems, stateSchema } = await loadBuiltIns();
const states = await Promise.all(
  systems.map((system) => typesOf(stateSchema(system), `${capitalised(system.name)}State`)),
);
emit('systems/generated/state.ts', 'the built-in systems', states.join('\n'));

function emit(file, origin, types) {
  const path = join(ROOT, file);
  const text = `// Generated from ${origin} by \`npm run generate\`. Do not edit.\n\n${types}`;
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  if (process.argv.includes('--check')) {
    console.error(`${file} is stale: run \`npm run generate\`.`);
    process.exitCode = 1;
    return;
  }
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
