import type { Bridge } from '../../core/bridge.ts';
import { type ActionDefinition, type Body, type Contract, GoalError } from '../../core/definition.ts';
import type { JsonObject } from '../../core/json.ts';
import { FLAG, optional, TEXT, tools } from '../shared/contracts.ts';
import { observerOf } from './observe.ts';
import { fieldFor, Module, recordName, type Settings } from './program.ts';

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
    const options = Object.entries(module.settings.options ?? {}).filter(([name]) => name !== module.settings.key);
    const fields = options.map(([name, schema]) => [fieldFor(name), { ...schema, 'x-input': true }] as const);
    const programs = module.interpreter.filter((word) => !word.startsWith('-') && !word.includes('='));
    return {
      enumerable: false,
      needs: tools(...(module.isBinary ? ['base64'] : programs)),
      state: { properties: Object.fromEntries(fields) },
      observe: observerOf(module),
      actions: actionsOf(
        module,
        system,
        fields.map(([field]) => field),
      ),
    };
  },
};

function actionsOf(module: Module, system: string, inputs: readonly string[]): Record<string, ActionDefinition> {
  const { inverse } = module.settings;
  const is = (exists: boolean): Contract => ({ [system]: { $module_key: { exists } } });
  const body =
    (command: string, more?: JsonObject): Body =>
    ({ args }) => {
      const key = String(args.module_key);
      return {
        text: module.script(`find_record "$1"; ${command} "$2"`, command !== 'save_record'),
        args: [recordName(key), module.argumentsFor(key, args, more)],
      };
    };
  const common = {
    params: { module_key: TEXT, ...Object.fromEntries(inputs.map((name) => [name, optional({})])) },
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
