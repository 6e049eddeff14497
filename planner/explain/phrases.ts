import { type Condition, elementsOf, operatorsOf } from '../../core/conditions.ts';
import { formatSource } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Json } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import type { Field } from '../../core/system.ts';
import type { Op } from '../ground/op.ts';
import { Open } from '../model/values.ts';
import type { Fact, Slot } from '../model/world.ts';

const LONGEST_VALUE = 80;
const DIGEST_SHOWN = 8;

export function valueText(value: Json, field?: Field): string {
  if (field?.secret) return '(secret)';
  if ((field?.content || field?.watch) && typeof value === 'string') return `(digest ${value.slice(0, DIGEST_SHOWN)})`;
  const text = JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** "a, b and c", cut short after `most`. */
export function listText(items: readonly string[], most = 6, joint = 'and'): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? (shown[0] ?? '') : `${shown.slice(0, -1).join(', ')} ${joint} ${shown.at(-1)}`;
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

/** "port = 80", "groups with "sudo"". */
export function conditionText(name: string, condition: Condition, field?: Field): string {
  const operators = operatorsOf(condition, field?.set);
  if (!operators) return `${name} = ${valueText(condition, field)}`;
  const one = (value: Json): string => valueText(value, field);
  const several = (value: Json, joint?: string): string => listText(elementsOf(value).map(one), undefined, joint);
  const words: Readonly<Record<string, (value: Json) => string>> = {
    $not: (value) => `other than ${several(operatorsOf(value)?.$in ?? [value], 'or')}`,
    $in: (value) => `= ${several(value, 'or')}`,
    $min: (value) => `at least ${one(value)}`,
    $max: (value) => `at most ${one(value)}`,
    $with: (value) => `including ${several(value)}`,
    $without: (value) => `without ${several(value, 'or')}`,
    $exact: (value) => `exactly ${one(value)}`,
  };
  return `${name} ${Object.entries(operators)
    .map(([operator, value]) => words[operator]?.(value))
    .join(' and ')}`;
}

/** "to exist", "to have port = 80". */
export function wishText({ slot, condition }: Fact): string {
  if (slot.field === 'exists') return condition === false ? 'to be absent' : 'to exist';
  return `to have ${conditionText(slot.field, condition, slot.column.traits)}`;
}

/** "user:ada to exist". */
export function toBe(fact: Fact): string {
  return `${formatAddress(fact.slot.thing)} ${wishText(fact)}`;
}

/** "app:a has port = 80", "user:ada does not exist". */
export function observedText(slot: Slot): string {
  const { thing, initial, field, column } = slot;
  const address = formatAddress(thing);
  if (field === 'exists' || initial instanceof Open)
    return `${address} ${thing.seen?.exists ? 'exists' : 'does not exist'}`;
  return initial === null
    ? `${address} has no ${field}`
    : `${address} has ${field} = ${valueText(initial, column.traits)}`;
}

/** "app.stop on app:a". */
export function opText({ shape, subject }: Op): string {
  return `${shape.action.id} on ${formatAddress(subject)}`;
}

/** "role shop (role.yaml:12)". */
export function roleText({ role, source }: Pick<Goal, 'role' | 'source'>): string {
  return `role ${role} (${formatSource(source)})`;
}

export function sentence(clause: string): string {
  return /[.!?]$/.test(clause) ? clause : `${clause}.`;
}
