import { aliasesOf } from '../../core/compile/index.ts';
import { didYouMean } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Field, System } from '../../core/system.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { checked } from '../checked.ts';
import type { Findings } from '../findings.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { fromJson, isDict, toJson } from '../values.ts';
import type { Written } from '../written.ts';
import { findRoleFile, homesOf } from './contents.ts';
import { fileInputOf, filledBy, finalValueOf, twoContents } from './fields.ts';
import { findRoleFolder, folderInputOf } from './folders.ts';
import { patternsOf } from './links.ts';
import type { Context, FieldSpec, GoalSpec, StateSpec } from './model.ts';
import { isLiteral } from './rendering.ts';
import { concealSecret, publish } from './secrecy.ts';
import { checkTemplateFile, checkTemplates } from './syntax.ts';
import { parseLoops, parseTests, parseVariables } from './vars.ts';

const GOAL_SCHEMAS = roleSchema.$defs.fields.properties;
const GOAL_KEYS = Object.keys(GOAL_SCHEMAS);
export const PRIORITY_SCHEMA = { type: 'integer' };

/** What reading one role needs. */
export interface Reader {
  readonly context: Context;
  readonly directory: string;
  readonly findings: Findings;
}

export function parseGoal(system: System, key: Written, written: Written, reader: Reader): GoalSpec {
  const { findings } = reader;
  const before = findings.count;
  const [when, forEach, requires, priority, onRevoke] = ['when', 'for_each', 'requires', 'priority', 'on_revoke'].map(
    (name) => (isDict(written.value) ? written.get(name) : undefined),
  );
  const state = parseState(system, written, reader, GOAL_KEYS);
  const [locals, inOrder, knownAs, refuse] = ['let', 'in_order', 'known_as', 'refuse'].map((name) =>
    isDict(written.value) ? written.get(name) : undefined,
  );
  publish(key, reader.context.secrets);
  findings.attempt(() => checkTemplates(key));
  const [conditions, loops] = [parseTests(when, findings), parseLoops(forEach, findings)];
  if (refuse) checkValue(refuse, findings, () => checked(refuse, GOAL_SCHEMAS.refuse, 'refuse'));
  if (requires) checkValue(requires, findings, () => patternsOf(requires, 'requires', reader.context.systems));
  if (priority) checkValue(priority, findings, () => checked(priority, PRIORITY_SCHEMA, 'priority'));
  return {
    system,
    key,
    state,
    when: conditions,
    loops,
    locals: parseVariables(locals, 'let', findings),
    inOrder: (inOrder && findings.attempt(() => checked(inOrder, GOAL_SCHEMAS.in_order, 'in_order'))) === true,
    knownAs: knownAs && findings.attempt(() => String(checked(knownAs, GOAL_SCHEMAS.known_as, 'known_as'))),
    refuse,
    requires,
    priority,
    onRevoke: onRevoke && parseOnRevoke(system, onRevoke, reader),
    broken: findings.count > before,
  };
}

/** Checks a literal value in full, and of a template its syntax. */
export function checkValue<T>(written: Written, findings: Findings, check: () => T): T | undefined {
  if (isLiteral(written.value)) return findings.attempt(check);
  findings.attempt(() => checkTemplates(written));
  return undefined;
}

export function parseOnRevoke(system: System, written: Written, reader: Reader): StateSpec | 'keep' {
  if (!isDict(written.value) && isLiteral(written.value) && toJson(written.value) === 'keep') return 'keep';
  const state = parseState(system, written, reader, [], ['keep', 'present', 'absent']);
  for (const { field, written: value } of state.template ? [] : state.fields) {
    if ((field.input && !fileInputOf(field)) || field.watch) {
      const message = `on_revoke gives a state to end in, and "${field.name}" is no part of the state.`;
      reader.findings.add([value.problem('invalid_value', message, 'Set it on the goal itself.', 'key')]);
    }
  }
  return state;
}

/** `otherKeys` are allowed beside the system's fields, and left to the caller. */
export function parseState(
  system: System,
  written: Written,
  reader: Reader,
  otherKeys: readonly string[] = [],
  words: readonly string[] = ['present', 'absent'],
): StateSpec {
  const { value } = written;
  const { findings } = reader;
  if (typeof value === 'string' && isTemplate(value)) {
    findings.attempt(() => checkTemplates(written));
    return { written, template: true };
  }
  const entries = isDict(value)
    ? written.entries('A goal').filter(([name]) => !otherKeys.includes(name))
    : (findings.attempt(() => shorthand(system, written, words)) ?? []);
  for (const [name, item] of entries) {
    if (fieldNamed(system, name)?.secret) concealSecret(item, reader.context.secrets);
    else if (!fieldNamed(system, name)?.script) publish(item, reader.context.secrets);
  }
  const fields = entries.flatMap(
    ([name, item]) => findings.attempt(() => parseField(fieldOf(system, name, item, otherKeys), item, reader)) ?? [],
  );
  refuseTwoContents(fields, findings);
  return { written, template: false, fields };
}

function shorthand(system: System, written: Written, common: readonly string[]): [string, Written][] {
  const word = toJson(written.value);
  if (word === 'present' || word === 'absent') return [['exists', written.holding(word === 'present')]];
  const own = new Map(Object.entries(system.definition.shorthands ?? {}));
  const fields = own.get(String(word));
  if (fields) return Object.entries(fields).map(([name, value]) => [name, written.holding(fromJson(value))]);
  const words = [...common, ...own.keys()];
  const message = `This must be ${words.map((option) => `"${option}"`).join(', ')}, or a map of fields.`;
  throw written.error('invalid_value', message, typeof word === 'string' ? didYouMean(word, words) : undefined);
}

export function fieldNamed({ fields }: System, name: string): Field | undefined {
  return fields.get(name) ?? [...fields.values()].find((field) => aliasesOf(field).includes(name));
}

function fieldOf(system: System, name: string, written: Written, otherKeys: readonly string[]): Field {
  const field = fieldNamed(system, name);
  if (field && !field.readOnly) return field;
  if (field) {
    const message = `"${name}" of ${system.name} is only observed; no role can declare it.`;
    throw written.error('read_only', message, 'Read it with query(), or test it under "always".', 'key');
  }
  const fields = [...system.fields.values()];
  // The slip may be in the name of a password.
  if (fields.some(({ secret }) => secret)) written.conceal();
  const known = [...fields.filter(({ readOnly }) => !readOnly).map((other) => other.name), ...otherKeys];
  const listed = suggest(name, known, 'keys');
  // Ansible's `state` is our `exists`, or another field of the system.
  const switches = fields.filter((each) => !each.readOnly && !each.input && each.schema.type === 'boolean');
  const instead = [...new Set(['exists', ...switches.map((each) => each.name)])].join(', ');
  const advice = `In place of Ansible's "state", set a field to true or false: ${instead}.`;
  const hint = name === 'state' ? [advice, listed].filter(Boolean).join(' ') : listed;
  throw written.error('unknown_key', `The system ${system.name} has no field "${name}".`, hint, 'key');
}

function parseField(field: Field, written: Written, reader: Reader): FieldSpec {
  if (field.script && typeof written.value === 'string') {
    finalValueOf(field, written, reader.context);
    return { field, written };
  }
  if (!isLiteral(written.value)) {
    checkTemplates(written);
    return { field, written };
  }
  const fixed: Json = finalValueOf(field, written, reader.context);
  const folder = fileInputOf(field)?.folder;
  const tree = folderInputOf(field);
  if (tree) findRoleFolder(String(fixed), tree, homesOf(reader.directory, reader.context), written);
  if (!folder) return field.script || tree ? { field, written } : { field, written, fixed };
  const path = findRoleFile(String(fixed), folder, homesOf(reader.directory, reader.context), written);
  if (folder === 'templates') checkTemplateFile(path);
  return { field, written };
}

function refuseTwoContents(fields: readonly FieldSpec[], findings: Findings): void {
  // One that is a template may render to `omit`, so it is judged once it is rendered.
  const given = fields.filter(({ written }) => isLiteral(written.value));
  for (const [index, spec] of given.entries()) {
    const fills = filledBy(spec.field);
    const first = fills && given.slice(0, index).find(({ field }) => filledBy(field) === fills);
    if (first) findings.add([twoContents(first.field, spec)]);
  }
}
