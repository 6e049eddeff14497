// Writes the TypeScript types of the file formats and of the built-in systems, and those systems' reference.
// With --check it writes nothing, and fails if they are stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compile } from 'json-schema-to-typescript';
import { referencePages } from './lib/reference.mjs';
import { loadBuiltIns, ROOT, readFormats } from './lib/source.mjs';

const OPTIONS = { bannerComment: '', style: { singleQuote: true, printWidth: 120 }, ignoreMinAndMaxItems: true };

/** The others are never held as plain data of their schema's shape: roles and places are read with their sources. */
const TYPED_FORMATS = ['project', 'system'];

const REFERENCE = 'docs/reference';
const isCheck = process.argv.includes('--check');

const capitalised = (name) => name.replace(/(?:^|[-_])(\w)/g, (_, letter) => letter.toUpperCase());
const typesOf = (schema, name) => compile(structuredClone(schema), name, OPTIONS);

for (const [name, schema] of readFormats()) {
  if (!TYPED_FORMATS.includes(name)) continue;
  emit(`schemas/generated/${name}.ts`, `schemas/${name}.schema.json`, await typesOf(schema, capitalised(name)));
}

const builtIns = await loadBuiltIns();
const { systems, declarationsOf, stateSchema } = builtIns;
const states = await Promise.all(
  systems.map((system) => typesOf(stateSchema(system), `${capitalised(system.name)}State`)),
);
emit('systems/generated/state.ts', 'the built-in systems', states.join('\n'));

const actions = systems.flatMap((system) => [...system.actions.values()]);
const declarations = declarationsOf({ systems, actions, roles: [] }, '../../core/json.ts');
emit('systems/generated/types.ts', 'the built-in systems', declarations);

const pages = referencePages(builtIns);
for (const [name, page] of pages) emit(`${REFERENCE}/${name}`, 'the built-in systems', page);
for (const name of readdirSync(join(ROOT, REFERENCE)).filter((each) => !pages.has(each))) {
  if (isCheck) reportStale(`${REFERENCE}/${name}`);
  else rmSync(join(ROOT, REFERENCE, name));
}

function emit(file, origin, body) {
  const path = join(ROOT, file);
  const banner = `Generated from ${origin} by \`npm run generate\`. Do not edit.`;
  const text = `${file.endsWith('.md') ? `<!-- ${banner} -->` : `// ${banner}`}\n\n${body}`;
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  if (isCheck) return reportStale(file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function reportStale(file) {
  console.error(`${file} is stale: run \`npm run generate\`.`);
  process.exitCode = 1;
}
