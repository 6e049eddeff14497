import { type Condition, elementsOf, type Operators, operatorsOf, SET_OPERATORS } from '../../core/conditions.ts';
import { distinct, isList, type Json } from '../../core/json.ts';
import type { Param } from '../../core/system.ts';
import { asSet, difference, meets, Open } from '../model/values.ts';
import type { Slot } from '../model/world.ts';
import { isPlain, own, unify, variablesOf } from './terms.ts';

/** The values that the parameter's own schema offers: its default first, its spares last. */
export function offered(param: Param): Json[] {
  const { schema } = param;
  return distinct([
    ...(param.default === undefined ? [] : [param.default]),
    ...(schema.const === undefined ? [] : [schema.const]),
    ...elementsOf(schema.enum),
    ...(schema.type === 'boolean' && schema.const === undefined && schema.enum === undefined ? [true, false] : []),
    ...param.spares,
  ]);
}

/** The slot's observed value, where an action could be given it. Bytes and secrets are not at hand. */
export function observedValue({ initial, column: { traits } }: Slot): Json[] {
  const usable = !(initial instanceof Open) && initial !== null && !traits?.content && !traits?.watch;
  return usable && !traits?.secret ? [initial] : [];
}

/** The values of `param` with which `term`, set on the slot, meets the condition; undefined if it has no say. */
export function valuesMeeting(param: Param, term: Json, slot: Slot, condition: Condition): Json[] | undefined {
  if (slot.isSet) return setValues(param, term, slot, condition);
  return typeof term === 'string' && isPlain(condition) ? [condition] : unifying(param, term, slot, condition);
}

function unifying(param: Param, term: Json, slot: Slot, condition: Condition): Json[] {
  const options = isPlain(condition) ? [condition] : picks(param, slot, condition);
  return options.flatMap((option) => {
    const value = own(unify(term, option, {}) ?? {}, param.name);
    return value === undefined ? [] : [value];
  });
}

function picks(param: Param, slot: Slot, condition: Condition): Json[] {
  const { $in, $min, $max } = operatorsOf(condition) ?? {};
  const bounds = [$min, $max, param.schema.minimum, param.schema.maximum].filter((bound) => bound !== undefined);
  const options = [...observedValue(slot), ...(isList($in) ? $in : elementsOf($in)), ...offered(param), ...bounds];
  return distinct(options).filter((option) => meets(option, condition, false));
}

export function setTerm(term: Json): Operators {
  return operatorsOf(term, true) ?? { $with: term };
}

function setValues(param: Param, term: Json, slot: Slot, condition: Condition): Json[] | undefined {
  const terms = setTerm(term);
  const operator = SET_OPERATORS.find((name) => variablesOf(terms[name]).includes(param.name));
  const wanted = operatorsOf(condition, true) ?? { $exact: asSet(condition) };
  const elements = operator && elementsFor(operator, terms, param, slot, wanted);
  if (elements === undefined) return undefined;
  const list = isList(elements) ? elements : elementsOf(elements);
  const takesList = !isList(terms[operator ?? '$with']) && param.accepts(list);
  return takesList ? [list] : [...list];
}

/** What the operator must be given. An action that lacks the goal's own operator makes do with those it has. */
function elementsFor(
  operator: (typeof SET_OPERATORS)[number],
  terms: Operators,
  param: Param,
  slot: Slot,
  wanted: Operators,
): Json | undefined {
  if (wanted[operator] !== undefined) return wanted[operator];
  const held = slot.initial instanceof Open ? [] : elementsOf(slot.initial);
  if (operator === '$exact') {
    const unserved = (['$with', '$without'] as const).some((name) => wanted[name] && terms[name] === undefined);
    if (!unserved || param.optional) return undefined;
    return asSet([...difference(held, elementsOf(wanted.$without)), ...elementsOf(wanted.$with)]);
  }
  if (wanted.$exact === undefined || terms.$exact !== undefined) return undefined;
  const surplus = difference(held, elementsOf(wanted.$exact));
  return operator === '$with' ? wanted.$exact : surplus.length > 0 ? surplus : undefined;
}
