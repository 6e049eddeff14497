import type { Bridge } from '../../core/bridge.ts';
import { type ActionDefinition, type Body, type Contract, GoalError, type Schema } from '../../core/definition.ts';
import type { JsonObject } from '../../core/json.ts';
import { FLAG, input, optional, TEXT, tools } from '../shared/contracts.ts';
import { checkSchemas, paramFor } from '../shared/foreign.ts';
import { observerOf } from './observe.ts';
import { Module, recordName, type Settings } from './program.ts';

const SALVAGE = {
  ...input(TEXT, 'Where the history has the earlier options, for an undo.'),
  readOnly: true,
  'x-on-create': true,
};

/** An Ansible module that speaks JSON, as a system. Its options are inputs: a module tells no state, only "changed". */
export const ansibleModule: Bridge = {
  key: 'ansible_module',
  settings: {
    type: 'object',
    additionalProperties: false,
    required: ['path'],
    properties: {
      path: TEXT,
      options: { type: 'object', additionalProperties: { type: 'object' } },
      key: TEXT,
      check_mode: FLAG,
      inverse: { type: 'object', minProperties: 1 },
      interpreter: { ...TEXT, minLength: 1 },
    },
  },

  build(given, files, system) {
    if (system === undefined) throw new GoalError('This system has no name.', { hint: 'Add a line "system: NAME".' });
    const module = new Module(system, files.bytes('path'), given as Settings);
    const all = Object.entries(module.settings.options ?? {});
    checkSchemas(all, 'options');
    const options = all
      .filter(([name]) => name !== module.settings.key)
      .map(([name, schema]) => ({ ...module.naming(name), schema }));
    const fields = options.map(({ field, schema, marks }) => [field, { ...schema, ...marks, 'x-input': true }]);
    const params = options.map(({ field, schema }) => [field, paramFor(schema)]);
    const programs = module.interpreter.filter((word) => !word.startsWith('-') && !word.includes('='));
    return {
      enumerable: false,
      needs: tools(...programs, ...(module.isEncoded ? ['base64'] : [])),
      state: { properties: { ...Object.fromEntries(fields), ...(module.settings.inverse && { salvage: SALVAGE }) } },
      observe: observerOf(module),
      actions: actionsOf(module, system, Object.fromEntries(params)),
    };
  },
};

function actionsOf(module: Module, system: string, options: Record<string, Schema>): Record<string, ActionDefinition> {
  const { inverse, key: keyOption } = module.settings;
  const keyParam = keyOption ? module.naming(keyOption).field : 'module_key';
  const keySchema = { ...TEXT, ...module.settings.options?.[keyOption ?? ''], type: 'string' };
  const is = (exists: boolean): Contract => ({ [system]: { [`$${keyParam}`]: { exists } } });
  const body =
    (command: string, more?: JsonObject): Body =>
    ({ args }) => {
      const key = String(args[keyParam]);
      return {
        text: module.script(`find_record "$1" "\${salvage-}"; ${command} "$2"`, command !== 'save_record'),
        args: [recordName(key), module.argumentsFor(key, args, more)],
      };
    };
  const common = {
    params: { [keyParam]: keySchema, ...options, ...(inverse && { salvage: optional(TEXT) }) },
    declared_only: true,
  };
  const run = { ...common, description: 'Run the module.', pre: is(false), post: is(true), run: body('apply_module') };
  if (!inverse) return { run };
  const save = body('save_record');
  return {
    run: { ...run, save, undo: body('undo_module', inverse) },
    revert: {
      ...common,
      description: 'Run the module with its inverse.',
      pre: is(true),
      post: is(false),
      save,
      run: body('revert_module', inverse),
      undo: body('undo_module'),
    },
  };
}
