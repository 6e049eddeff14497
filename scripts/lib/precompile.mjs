import standaloneCode from 'ajv/dist/standalone/index.js';
import { loadBuiltIns, ROOT, readFormats } from './source.mjs';

/** An esbuild plugin that fills core/schema/precompiled.ts with ajv's standalone code. */
export const precompileSchemas = {
  name: 'precompile-schemas',
  setup(build) {
    build.onLoad({ filter: /core[\\/]schema[\\/]precompiled\.ts$/ }, async () => ({
      contents: await validatorsModule(),
      resolveDir: ROOT,
    }));
  },
};

async function validatorsModule() {
  const { systems, stateSchema, createAjv } = await loadBuiltIns();
  const schemas = [
    ...readFormats().values(),
    ...systems.flatMap((system) => [stateSchema(system), ...partsOf(system)]),
  ];
  const ajv = createAjv({ code: { source: true, esm: true }, inlineRefs: false });
  const entries = [...new Set(schemas.map((schema) => JSON.stringify(schema)))].map((text) => {
    const code = standaloneCode(ajv, ajv.compile(JSON.parse(text)));
    const [exports, name] = /^"use strict";export const validate = (\w+);export default \w+;/.exec(code);
    return `[${JSON.stringify(text)}, () => {${code.slice(exports.length)};return ${name}}]`;
  });
  return `export const precompiled = new Map([${entries.join(',\n')}]);`;
}

function partsOf({ fields, definition, implementations }) {
  const actions = [definition, ...implementations.map((each) => each.definition)].flatMap((each) =>
    Object.values(each.actions ?? {}),
  );
  return [
    ...[...fields.values()].map((field) => field.schema),
    ...actions.flatMap((action) => Object.values(action.params ?? {})),
  ];
}
