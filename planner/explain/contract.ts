import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import type { Lack } from '../../core/diagnostics.ts';
import { flow } from '../../core/flow.ts';
import type { Json } from '../../core/json.ts';
import type { Address, Fields } from '../../core/state.ts';
import type { Action, System } from '../../core/system.ts';
import { difference } from '../model/values.ts';
import type { Fact } from '../model/world.ts';

/** The goal, as it is written under a role's `state`. */
export function declarationText({ system, key }: Address, fields: Fields): string {
  const { exists, ...others } = fields;
  const state = Object.keys(others).length > 0 ? others : exists === false ? 'absent' : 'present';
  return `${flow(system)}: ${flow({ [key]: state })}`;
}

/** The action that would make the fact true. */
export function missingAction(fact: Fact): Lack & Required<Pick<Lack, 'action'>> {
  const { slot, condition } = fact;
  const { field, thing, column } = slot;
  const inputs = inputParams(thing.table.system);
  const keyParam = field === 'name' || 'name' in inputs ? 'key' : 'name';
  const valueParam = /^[a-z_][a-z0-9_]*$/.test(field) ? field : 'value';
  const about = (fields: Fields): Fields => ({ [thing.system]: { [`$${keyParam}`]: fields } });
  const lack = (name: string, own: Fields, pre: Fields, post: Fields): ReturnType<typeof missingAction> => {
    let action = name;
    while (thing.table.system?.actions.has(action)) action = `${action}_too`;
    const contract = {
      params: { [keyParam]: { type: 'string' }, ...own, ...inputs },
      pre: about(pre),
      post: about(post),
    };
    return { part: 'action', system: thing.system, key: thing.key, action, ...stated(contract) };
  };
  if (field === 'exists')
    return lack(condition ? 'create' : 'remove', {}, { exists: !condition }, { exists: condition });
  const type = column.traits?.schema.type;
  const params: Fields = { [valueParam]: slot.isSet ? { type: 'array' } : type === undefined ? {} : { type } };
  const [[operator, elements] = []] = slot.isSet ? Object.entries(operatorsOf(condition, true) ?? {}) : [];
  const verb = operator === '$with' ? 'add' : operator === '$without' ? 'remove' : 'set';
  const value = operator === undefined ? `$${valueParam}` : { [operator]: `$${valueParam}` };
  const { secret, content, watch } = column.traits ?? {};
  const wanted = secret || content || watch ? undefined : (elements ?? exampleOf(fact));
  return {
    ...lack(`${verb}_${valueParam}`, params, { exists: true }, { [field]: value }),
    ...(wanted !== undefined && wanted !== null && { wanted: { [valueParam]: wanted } }),
  };
}

function stated(contract: Lack['contract']): Pick<Lack, 'contract' | 'lines'> {
  return { contract, lines: Object.entries(contract).map(([part, value]) => `${part}: ${flow(value)}`) };
}

/** A body needs what the observer does, such as a service's address. The inputs of built-in systems serve their own. */
function inputParams(system: System | undefined): Fields {
  const inputs = [...(system?.source ? system.fields.values() : [])].filter(
    ({ name, schema, readOnly }) => schema['x-input'] && !readOnly && /^[a-z]/.test(name),
  );
  return Object.fromEntries(
    inputs.map(({ name, schema: { type } }) => [name, { ...(type !== undefined && { type }), 'x-optional': true }]),
  );
}

/** To paste under a system's `actions`. */
export function actionLines({ system, action, lines }: ReturnType<typeof missingAction>): string[] {
  return [
    `${flow(action)}:`,
    ...lines.map((line) => `  ${line}`),
    `  run: echo "write ${system}.${action} here" >&2; exit 1`,
  ];
}

/** What `system` lacks on this host: the body of `action`, or else its observer. */
export function missingPart(system: System, key: string | undefined, action: Action | undefined): Lack | undefined {
  const { name, implementation, implementations, fields } = system;
  const about = { system: name, ...(key !== undefined && { key }) };
  if (!action) {
    const observed = [...fields.values()].filter((field) => !field.input && !field.watch && field.name !== 'exists');
    const state = Object.fromEntries(observed.map(({ name, schema }) => [name, schema.enum ?? schema.type ?? 'any']));
    return implementation ? undefined : { ...about, part: 'implementation', ...stated({ state }) };
  }
  const { params, pre, post } = action;
  const schemas = Object.fromEntries(Array.from(params, ([param, { schema }]) => [param, schema]));
  const part = implementation || implementations.length === 0 ? 'body' : 'implementation';
  const contract = { params: schemas, pre, post };
  return { ...about, part, action: action.name, ...stated(contract), ...(implementation && { implementation }) };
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
