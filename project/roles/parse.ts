import { basename, dirname } from 'node:path';
import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { isObject } from '../../core/json.ts';
import { checkSchema, conforms, suggest } from '../../core/schema/index.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { checked, problemOf } from '../checked.ts';
import { Findings } from '../findings.ts';
import { isDict, toJson } from '../values.ts';
import type { Written } from '../written.ts';
import { parseCheck, parseInvariant, parseLogin } from './checks.ts';
import { parseDelegation } from './delegation.ts';
import { type Dormant, unread } from './links.ts';
import type { Context, GoalSpec, Parameter, Role, Use } from './model.ts';
import { checkValue, parseGoal, type Reader } from './parse-goal.ts';
import { parseRollout } from './rollout.ts';
import { concealSecretParts } from './secrecy.ts';
import { checkTemplates } from './syntax.ts';
import { parseVariables, parseVars } from './vars.ts';

const SCHEMAS = roleSchema.properties;
const ROLE_KEYS = Object.keys(SCHEMAS);
const RESERVED_NAMES = ['item', 'facts', 'hostvars', 'groups', 'query', 'omit'];
const ANSIBLE_KEYS = ['tasks', 'handlers', 'hosts'];
const PACE_KEYS = new Map([
  ['serial', 'It goes under "rollout".'],
  ['max_fail_percentage', 'Write rollout: {max_fail: 20%}.'],
  ['any_errors_fatal', 'Write rollout: {max_fail: 0}.'],
]);

/** `folderName` is the name that the file's place gives it; without one it must name itself. */
export function parseRole(
  written: Written,
  path: string,
  folderName: string | undefined,
  context: Context,
  keyOf = (goals: Written): Written => goals.key(),
): Role {
  if (!isDict(written.value)) {
    const hint = `Its keys are ${ROLE_KEYS.join(', ')}. An Ansible playbook or task list is no role of Ordain; "ordain import" converts playbooks and role folders.`;
    throw written.error(
      'invalid_role',
      written.value === null ? 'The role file is empty.' : 'A role must be a map.',
      hint,
    );
  }
  const findings = new Findings();
  const reader: Reader = { context, directory: dirname(path), findings };
  const missed: Dormant[] = [];
  const entriesOf = (
    parent: Written | undefined,
    name: string,
    expected?: string,
    ifFaulty?: Dormant,
  ): [string, Written][] => {
    const entries = findings.attempt(() => parent?.entries(`"${name}"`, expected) ?? []);
    if (!entries && ifFaulty) missed.push(ifFaulty);
    return entries ?? [];
  };
  const section = (key: string, expected?: string, ifFaulty?: Dormant): [string, Written][] =>
    entriesOf(written.get(key), key, expected, ifFaulty);
  const each = <T>(entries: [string, Written][], parse: (name: string, value: Written) => T): T[] =>
    entries.flatMap(([name, value]) => findings.attempt(() => [parse(name, value)]) ?? []);

  for (const [key, value] of written.entries('A role').filter(([key]) => !ROLE_KEYS.includes(key))) {
    const problem = value.unknownKey(key, ROLE_KEYS, 'the role');
    const isGoals = context.systems.has(key) || ANSIBLE_KEYS.includes(key);
    const hint = isGoals ? 'Goals go under "state", by system and key.' : PACE_KEYS.get(key);
    findings.add([hint ? { ...problem, hint } : problem]);
    if (isGoals || didYouMean(key, ['state', 'roles'])) missed.push(unread());
  }
  const description = written.get('description');
  if (description) findings.attempt(() => checked(description, SCHEMAS.description, 'description'));
  const params = new Map(section('params').map(([name, value]) => [name, parseParameter(name, value, reader)]));
  const goalsOf = ([name, resources]: [string, Written]): GoalSpec[] => {
    const system = context.systems.get(name);
    if (!system) {
      const hint = suggest(name, context.systems.keys(), 'systems');
      findings.add([resources.problem('unknown_system', `There is no system "${name}".`, hint, 'key')]);
      for (const key of isDict(resources.value) ? resources.value.keys() : []) missed.push(unread('*', String(key)));
      return [];
    }
    return entriesOf(resources, name, 'a map from each key to its goal', unread(name)).flatMap(([, goals]) =>
      goals.items().map((goal) => parseGoal(system, keyOf(goals), goal, reader)),
    );
  };
  const goalsIn = (state: Written | undefined, name: string): GoalSpec[] =>
    entriesOf(state, name, 'a map of systems', unread()).flatMap(goalsOf);
  const goals = goalsIn(written.get('state'), 'state');
  const login = written.get('login');
  const rollout = written.get('rollout');
  return {
    name: findings.attempt(() => nameOf(written, path, folderName)) ?? folderName ?? basename(path),
    directory: reader.directory,
    written,
    params,
    defaults: parseVariables(written.get('defaults'), 'defaults', findings),
    vars: parseVars(written.get('vars'), findings),
    includes: each(section('roles', 'a map from each role to its arguments, as in base: {}', unread()), parseInclude),
    goals,
    delegations: each(section('delegate', 'a map from a host pattern to its goals'), (_, delegation) =>
      parseDelegation(delegation, findings, goalsIn),
    ),
    invariants: each(section('always', 'a map from a name to a jq test'), (name, test) => ({
      name,
      query: parseInvariant(name, test, [...params.keys()], context.systems),
      source: test.source('key'),
    })),
    checks: each(
      section('checks', 'a map from a name to a check'),
      (name, check) => [name, parseCheck(name, check, findings)] as const,
    ),
    login: login && findings.attempt(() => parseLogin(login, findings)),
    rollout: rollout && findings.attempt(() => parseRollout(rollout, findings)),
    problems: findings.problems,
    unread: missed,
  };
}

function nameOf(role: Written, path: string, folderName: string | undefined): string {
  const written = role.get('name');
  if (!written && folderName) return folderName;
  if (!written) {
    throw role.error(
      'invalid_role',
      'A role file must have a name.',
      `Add a line such as "name: ${basename(path).split('.')[0]}".`,
    );
  }
  const name = String(checked(written, SCHEMAS.name, 'name'));
  if (folderName === undefined || name === folderName) return name;
  throw written.error(
    'invalid_role',
    `The role is kept as "${folderName}", but its name is "${name}".`,
    'Make the two agree, or remove "name".',
  );
}

/** A faulty one takes any value, so that the rest of the role can still be checked. */
function parseParameter(name: string, written: Written, { context, findings }: Reader): Parameter {
  const nameSchema = SCHEMAS.params.propertyNames;
  if (!conforms(nameSchema, name)) {
    findings.add([written.problem('invalid_role', `"${name}" cannot name a param.`, nameSchema.description, 'key')]);
  } else if (RESERVED_NAMES.includes(name)) {
    findings.add([
      written.problem(
        'invalid_role',
        `A param cannot be called "${name}": every template has that name already.`,
        undefined,
        'key',
      ),
    ]);
  }
  const { value } = written;
  if (value !== null && !isDict(value)) {
    const hint = `Write ${name}: {type: string}, or ${name}: {default: ...}.`;
    findings.add([written.problem('invalid_role', `The param "${name}" must be a JSON Schema.`, hint)]);
    return { schema: {}, default: written, written };
  }
  const fallback = written.get('default');
  // The default is left out: it may be a template, or wait in a vault.
  const json = toJson(new Map([...(value ?? [])].filter(([key]) => key !== 'default')));
  if (fallback) concealSecretParts(fallback, json, context.secrets);
  const secret = isObject(json) && json['x-secret'] === true;
  const issues = checkSchema(json, name);
  findings.add(issues.map((issue) => problemOf(issue, written)));
  const schema = issues.length === 0 && isObject(json) ? json : { 'x-secret': secret };
  if (fallback) checkValue(fallback, findings, () => checked(fallback, schema, name));
  return { schema, default: fallback, written };
}

function parseInclude(id: string, written: Written): Use {
  const use = parseUse(id, written);
  checkTemplates(written);
  return use;
}

export function parseUse(id: string, written: Written): Use {
  const [name = '', ...instance] = id.split('/');
  if (instance.length <= 1 && [name, ...instance].every((part) => conforms(SCHEMAS.name, part)))
    return { id, name, written };
  const hint = `Write NAME or NAME/INSTANCE. ${SCHEMAS.name.description}`;
  throw new InputError(written.problem('invalid_role', `"${id}" cannot name a role.`, hint, 'key'));
}
