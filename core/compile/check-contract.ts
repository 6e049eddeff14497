import { elementsOf, SET_OPERATORS, VALUE_OPERATORS } from '../conditions.ts';
import type { Contract, Schema } from '../definition.ts';
import { isList, isObject, type Json } from '../json.ts';
import { validate } from '../schema/index.ts';
import type { Fields } from '../state.ts';
import type { Field } from '../system.ts';
import { type Catalogue, lookUp } from './catalogue.ts';
import { holdsDigest } from './fields.ts';
import type { Place } from './place.ts';

/** What `$name` may stand for, each with its schema. Undefined where faults leave that in doubt. */
export type Names = ReadonlyMap<string, Schema> | undefined;

interface ContractContext {
  readonly catalogue: Catalogue;
  readonly names: Names;
  /** It says what an action brings about, so it cannot leave a value open. */
  readonly isEffect: boolean;
}

const OPERATORS: readonly string[] = [...VALUE_OPERATORS, ...SET_OPERATORS];

/** The name for which a key or a value of a contract stands, if it does. */
export function referenceIn(value: Json): string | undefined {
  return typeof value === 'string' && /^\$(?!\$)/.test(value) ? value.slice(1) : undefined;
}

export function checkContract(contract: Contract | undefined, context: ContractContext, place: Place): void {
  for (const [system, clauses] of Object.entries(contract ?? {})) {
    const fields = lookUp(context.catalogue, system, place.at(system))?.fields;
    for (const [key, wanted] of Object.entries(clauses)) {
      const clause = place.at(system, key);
      checkKey(key, context.names, clause.key);
      checkAbsence(wanted, clause);
      for (const [name, condition] of Object.entries(wanted)) {
        const field = fields?.get(name);
        if (field?.input && !field.watch) {
          clause
            .at(name)
            .fault(
              'invalid_contract',
              `"${name}" is an input of ${system}, not state.`,
              'A parameter of the same name gets its value.',
            );
        } else if (field) {
          checkCondition(condition, field, context, clause.at(name));
        } else if (fields) {
          clause.at(name).unknown('field', name, fields.keys(), ` of ${system}`);
        }
      }
    }
  }
}

/** Checks each `$name` in `value`, and tells whether it has none, and so is what it looks like. */
export function checkReferences(value: Json, names: Names, place: Place): boolean {
  if (isList(value)) return value.map((item, index) => checkReferences(item, names, place.at(index))).every(Boolean);
  if (isObject(value))
    return Object.entries(value)
      .map(([key, item]) => checkReferences(item, names, place.at(key)))
      .every(Boolean);
  if (typeof value !== 'string') return true;
  const rendered = /\{\{\s*([A-Za-z_]\w*)\s*\}\}/.exec(value)?.[1];
  if (rendered !== undefined && names?.has(rendered)) {
    place.fault(
      'template_in_contract',
      'Contracts are never rendered.',
      `Write $${rendered} as the whole value, or build the text in "let".`,
    );
    return false;
  }
  const name = referenceIn(value);
  if (name === undefined) return !value.startsWith('$$');
  if (!/^\w+$/.test(name)) reportPartial(value, place);
  else if (names && !names.has(name)) place.unknown('parameter', name, names.keys());
  return false;
}

function checkKey(key: string, names: Names, place: Place): void {
  const mentions = [...key.matchAll(/\$\{?(\w+)/g)].some(([, name = '']) => names?.has(name));
  if (checkReferences(key, names, place) && mentions) reportPartial(key, place);
}

function reportPartial(text: string, place: Place): void {
  const hint = 'Build the text in "let", with jq. A text that really starts with $ is written with $$.';
  place.fault('invalid_contract', `A parameter stands for a whole key or value, not for a part of "${text}".`, hint);
}

function checkAbsence(wanted: Fields, place: Place): void {
  const other = Object.keys(wanted).find((name) => name !== 'exists');
  if (wanted.exists === false && other) {
    place
      .at(other)
      .fault('invalid_contract', `A resource that does not exist has no "${other}".`, 'Leave one of the two out.');
  }
}

function checkCondition(condition: Json, field: Field, context: ContractContext, place: Place): void {
  if (!isObject(condition) || !Object.keys(condition).some((key) => key.startsWith('$'))) {
    checkValue(condition, field, context.names, place);
    return;
  }
  for (const [operator, operand] of Object.entries(condition)) {
    const at = place.at(operator);
    const isForSets = SET_OPERATORS.some((each) => each === operator);
    if (!OPERATORS.includes(operator)) {
      at.unknown('operator', operator, OPERATORS);
    } else if (isForSets && !field.set) {
      at.fault('invalid_contract', `${operator} is for sets, and "${field.name}" is not marked x-set.`);
    } else if (!isForSets && context.isEffect) {
      at.fault(
        'invalid_contract',
        `${operator} leaves open what "${field.name}" becomes.`,
        'Give a value, or a parameter.',
      );
    } else if (operator === '$not') {
      checkCondition(operand, field, context, at);
    } else if (operator === '$in') {
      for (const [index, option] of elementsOf(operand).entries()) {
        if (isList(operand)) checkValue(option, field, context.names, at.at(index));
        else checkReferences(option, context.names, at);
      }
    } else if (isForSets) {
      checkValue(referenceIn(operand) === undefined ? elementsOf(operand) : operand, field, context.names, at);
    } else {
      checkBound(operand, field, context.names, at);
    }
  }
}

/** A bound need not be a value that the field can hold, but it must be comparable with one. */
function checkBound(bound: Json, field: Field, names: Names, place: Place): void {
  const type = typesOf(field.schema)?.filter((each) => each === 'number' || each === 'string') ?? ['number', 'string'];
  if (type.length === 0) place.fault('invalid_contract', `"${field.name}" has no order: only numbers and strings do.`);
  else if (checkReferences(bound, names, place)) place.issues(validate({ type }, bound, field.name));
}

function checkValue(value: Json, field: Field, names: Names, place: Place): void {
  const isLiteral = checkReferences(value, names, place);
  if (holdsDigest(field) || (value === null && field.name !== 'exists')) return;
  if (isLiteral) place.issues(validate(field.schema, value, field.name));
  const name = referenceIn(value);
  if (name === undefined || field.set) return;
  const [given, held] = [typesOf(names?.get(name) ?? {}), typesOf(field.schema)];
  if (given && held && !given.some((type) => held.includes(type))) {
    const message = `$${name} is of type ${given.join(' or ')}, and "${field.name}" of type ${held.join(' or ')}.`;
    place.fault('invalid_contract', message, 'Values are never converted: give the two the same type.');
  }
}

function typesOf({ type }: Schema): string[] | undefined {
  return type === undefined
    ? undefined
    : elementsOf(type).map((each) => (each === 'integer' ? 'number' : String(each)));
}
