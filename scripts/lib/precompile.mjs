import standaloneCode from 'ajv/dist/standalone/index.js';
import { transformSync } from 'esbuild';
import { loadBuiltIns, readFormats } from './source.mjs';

/** ajv's standalone code for each schema that we own, by its path in the bundle's folder. */
export async function precompileSchemas() {
  const { systems, stateSchema, createAjv, precompiledPath } = await loadBuiltIns();
  const schemas = [
    ...readFormats().values(),
    ...systems.flatMap((system) => [stateSchema(system), ...partsOf(system)]),
  ];
  const ajv = createAjv({ code: { source: true }, inlineRefs: false });
  const texts = [...new Set(schemas.map((schema) => JSON.stringify(schema)))];
  const codeOf = (text) => transformSync(standaloneCode(ajv, ajv.compile(JSON.parse(text))), { minify: true }).code;
  return new Map(texts.map((text) => [precompiledPath(text), codeOf(text)]));
}

function partsOf({ fields, definition, implementations }) {
  const definitions = [definition, ...implementations.map((each) => each.definition)];
  const actions = definitions.flatMap((each) => Object.values(each.actions ?? {}));
  const params = actions.flatMap((action) => Object.values(action.params ?? {}));
  return [...[...fields.values()].map((field) => field.schema), ...params];
}
