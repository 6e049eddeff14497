import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import { isObject, type Json } from '../../core/json.ts';
import type { Address, Fields } from '../../core/state.ts';
import { difference } from '../model/values.ts';
import type { Fact } from '../model/world.ts';

/** One line of YAML. */
export function flow(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isObject(value))
    return `{${Object.entries(value)
      .map(([key, each]) => `${flow(key)}: ${flow(each)}`)
      .join(', ')}}`;
  const isWord = typeof value === 'string' && /^[$/A-Za-z_][\w./-]*$/.test(value);
  return isWord && !/^(true|false|null|yes|no|on|off)$/i.test(value) ? value : JSON.stringify(value);
}

/** The goal, as it is written under a role's `state`. */
export function declarationText({ system, key }: Address, fields: Fields): string {
  const { exists, ...others } = fields;
  const state = Object.keys(others).length > 0 ? others : exists === false ? 'absent' : 'present';
  return `${flow(system)}: ${flow({ [key]: state })}`;
}

/** The action that would make the fact true, to paste under a system's `actions`. */
export function missingContract({ slot, condition }: Fact): string[] {
  const { field, thing, column } = slot;
  const keyParam = field === 'name' ? 'key' : 'name';
  const valueParam = /^[a-z_][a-z0-9_]*$/.test(field) ? field : 'value';
  const about = (fields: Fields): string => flow({ [thing.system]: { [`$${keyParam}`]: fields } });
  const lines = (name: string, params: Fields, pre: Fields, post: Fields): string[] => {
    let free = name;
    while (thing.table.system?.actions.has(free)) free = `${free}_too`;
    return [
      `${flow(free)}:`,
      `  params: ${flow({ [keyParam]: { type: 'string' }, ...params })}`,
      `  pre: ${about(pre)}`,
      `  post: ${about(post)}`,
      `  run: echo "write ${thing.system}.${free} here" >&2; exit 1`,
    ];
  };
  if (field === 'exists')
    return lines(condition ? 'create' : 'remove', {}, { exists: !condition }, { exists: condition });
  const type = column.traits?.schema.type;
  const params: Fields = { [valueParam]: slot.isSet ? { type: 'array' } : type === undefined ? {} : { type } };
  const [operator] = slot.isSet ? Object.keys(operatorsOf(condition, true) ?? {}) : [];
  const verb = operator === '$with' ? 'add' : operator === '$without' ? 'remove' : 'set';
  const value = operator === undefined ? `$${valueParam}` : { [operator]: `$${valueParam}` };
  return lines(`${verb}_${valueParam}`, params, { exists: true }, { [field]: value });
}

/** A value that meets the fact, to suppose on the host. */
export function exampleOf({ slot, condition }: Fact): Json | undefined {
  const operators = operatorsOf(condition, slot.isSet);
  if (!operators) return condition;
  if (!slot.isSet) return elementsOf(operators.$in)[0] ?? operators.$min ?? operators.$max;
  const held = Array.isArray(slot.initial) ? slot.initial : [];
  const { $exact = [...difference(held, elementsOf(operators.$without)), ...elementsOf(operators.$with)] } = operators;
  return $exact;
}
