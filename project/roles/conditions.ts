import { SET_OPERATORS, VALUE_OPERATORS } from '../../core/conditions.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Field } from '../../core/system.ts';
import { checked } from '../checked.ts';
import { Findings } from '../findings.ts';
import { isDict, isValueList } from '../values.ts';
import type { Written } from '../written.ts';

const BOUND = { type: ['number', 'string'] };

/** What a final value asks of a field: a plain value, or operators. Every operand must suit the field. */
export function conditionOf(field: Field, written: Written): Json {
  const { value } = written;
  const hasOperators = isDict(value) && [...value.keys()].some((key) => String(key).startsWith('$'));
  if (!hasOperators || field.input || field.watch || field.name === 'exists') {
    return checked(written, field.schema, field.name);
  }
  const findings = new Findings();
  const operands = written
    .entries(field.name)
    .map(([operator, operand]) => [operator, findings.attempt(() => operandOf(field, operator, operand))]);
  findings.refuse();
  return Object.fromEntries(operands);
}

function operandOf(field: Field, operator: string, operand: Written): Json {
  const known: readonly string[] = field.set ? [...SET_OPERATORS, ...VALUE_OPERATORS] : VALUE_OPERATORS;
  if (!known.includes(operator)) {
    const message = `"${operator}" is not an operator of "${field.name}".`;
    throw operand.error('unknown_key', message, suggest(operator, known, 'operators'), 'key');
  }
  // Null stands for a field that the resource lacks.
  const option = (written: Written): Json =>
    written.value === null ? null : checked(written, field.schema, field.name);
  switch (operator) {
    case '$not':
      return operand.value === null ? null : conditionOf(field, operand);
    case '$in':
      if (isValueList(operand.value) && operand.value.length > 0) return operand.items().map(option);
      throw operand.error('invalid_value', '"$in" takes a list of at least one value.');
    case '$min':
    case '$max':
      checked(operand, BOUND, operator);
      return checked(operand, field.schema, field.name);
    default:
      return checked(operand, field.schema, field.name);
  }
}
