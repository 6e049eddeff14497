import type { Wish } from '../../core/capture.ts';
import { filterEntries } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { conforms, suggest, validate } from '../../core/schema/index.ts';
import {
  type Address,
  addressMatcher,
  type Fields,
  formatAddress,
  isGlob,
  type Need,
  parseAddress,
  Unknown,
} from '../../core/state.ts';
import type { Field, System, Systems } from '../../core/system.ts';
import { needOf } from '../commands/observe.ts';
import type { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import { canonicalOf, isDeclarable } from './fit.ts';
import { runForEach } from './scripts.ts';

const MOST_RESOURCES = 20_000;

/** A resource to capture, by its canonical key. */
export interface Subject extends Address {
  /** The key that the role writes. */
  readonly label: string;
  /** Those that the user gave. */
  readonly inputs: Fields;
  /** The user named it, so it must not be passed over. */
  readonly named: boolean;
}

/** Throws `InputError` with all that is wrong in a wish, before any host is contacted. */
export function checkWish({ addresses, inputs = {}, without = [], recursive }: Wish, systems: Systems): void {
  const problems: Problem[] = [];
  const fault = (message: string, hint?: string): void =>
    void problems.push({ kind: 'usage', message, hint, sources: [] });
  const named = new Set<System>();
  for (const address of addresses) {
    try {
      const system = systems.get(needOf(address, { systems }).system);
      if (system) named.add(system);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const nesting = address.startsWith('/') && [...systems.values()].find(({ definition }) => definition.inside);
      if (nesting) fault(`"${address}" is not an address.`, `Did you mean "${nesting.name}:${address}"?`);
      else problems.push(...error.problems);
    }
  }
  if (addresses.length === 0) fault('Name something to capture.');
  if (problems.length > 0) throw new InputError(problems);
  const fields = [...named].flatMap((system) => [...system.fields.values()].map((field) => ({ system, field })));
  const takes = fields.map(({ field }) => field).filter(isGivable);
  for (const [name, text] of Object.entries(inputs)) {
    const takers = takes.filter((field) => field.name === name);
    const known = takes.map((field) => field.name);
    if (takers.length === 0) fault(`None of these systems takes the input "${name}".`, suggest(name, known, 'inputs'));
    for (const field of takers)
      for (const issue of validate(field.schema, typed(text, field), name)) fault(issue.message);
  }
  const declarable = fields.filter(({ field }) => isDeclarable(field));
  const plain = [...new Set(declarable.map(({ field }) => field.name))];
  const full = declarable.map(({ system, field }) => `${system.name}.${field.name}`);
  for (const name of without.filter((each) => !plain.includes(each) && !full.includes(each)))
    fault(`None of these systems has a field "${name}" to leave out.`, suggest(name, plain, 'fields'));
  if (recursive && ![...named].some(({ definition }) => definition.inside))
    fault('None of these systems has resources that lie inside others.', 'Leave out --recursive.');
  if (problems.length > 0) throw new InputError(problems);
}

/** Each resource once: those that are named, those that a listing gives, and what lies inside them. */
export async function subjectsOf(wish: Wish, host: Connection): Promise<Subject[]> {
  const { state } = host;
  const systemOf = (name: string): System => state.systems.get(name) as System;
  const needs = wish.addresses.map((text): Need & { pattern?: string } => {
    const { system, key } = parseAddress(text) ?? { system: text, key: undefined };
    return key !== undefined && isGlob(key) && systemOf(system).enumerable ? { system, pattern: key } : { system, key };
  });
  await state.observe(needs.filter(({ key }) => key === undefined));
  const found = (system: string, key: string): Subject => ({ system, key, label: key, inputs: {}, named: false });
  const subjects = needs.flatMap(({ system, key, pattern }): Subject[] => {
    if (key !== undefined) return [namedSubject(systemOf(system), key, wish.inputs ?? {})];
    const keys = state.keys(system) ?? [];
    if (keys instanceof Unknown) throw unknown([[system, keys]]);
    const matching = keys.filter(addressMatcher(pattern ?? '*')).sort();
    if (pattern !== undefined && matching.length === 0)
      throw new InputError({
        kind: 'usage',
        message: `Nothing on ${host.name} matches ${system}:${pattern}.`,
        sources: [],
      });
    return matching.map((each) => found(system, each));
  });
  const holders = wish.recursive ? subjects.filter(({ system }) => systemOf(system).definition.inside) : [];
  const scripts = holders.map(({ system, key }) => ({ text: systemOf(system).definition.inside ?? '', args: [key] }));
  const inner = (await runForEach(host, scripts)).flatMap((reply, index) => {
    const holder = holders[index] as Subject;
    if ('failure' in reply) throw unknown([[`What is inside ${formatAddress(holder)}`, new Unknown(reply.failure)]]);
    const keys = reply.output.toString().split('\0').filter(Boolean).sort();
    return keys.map((key) => found(holder.system, key));
  });
  const all = new Map<string, Subject>();
  for (const subject of [...subjects, ...inner])
    if (subject.named || !all.has(formatAddress(subject))) all.set(formatAddress(subject), subject);
  if (all.size <= MOST_RESOURCES) return [...all.values()];
  const message = `That is ${all.size} resources, and the limit is ${MOST_RESOURCES}.`;
  throw new InputError({ kind: 'limit', message, hint: 'Name smaller parts.', sources: [] });
}

/** Where keys cannot be listed, `*` is only a letter, and the role would declare the pattern itself absent. */
export function refuseUnmatchedPattern(subject: Subject, { state }: Connection): void {
  const { system, label, named } = subject;
  if (!named || !isGlob(label) || state.resource(subject)?.exists !== false) return;
  throw new InputError({
    kind: 'usage',
    message: `Nothing is called ${system}:${label}, and ${system} cannot list its keys to match a pattern.`,
    hint: `Name each one${state.systems.get(system)?.definition.inside ? ', or what holds them with --recursive' : ''}.`,
    sources: [],
  });
}

export function unknown(found: readonly (readonly [what: string, why: Unknown])[]): HostFailure {
  const problems = found.map(([what, { reason }]) => ({
    kind: 'unknown_state',
    message: `${what} is unknown: ${reason}.`,
    sources: [],
  }));
  return new HostFailure('undecided', problems);
}

/** A key gets its canonical form from a goal, and absence is the goal that needs no fields. */
function namedSubject(system: System, label: string, given: NonNullable<Wish['inputs']>): Subject {
  const takes = [...system.fields.values()].filter((field) => isGivable(field) && Object.hasOwn(given, field.name));
  const inputs = Object.fromEntries(takes.map((field) => [field.name, typed(given[field.name] ?? '', field)]));
  const gone = canonicalOf(system, label, { ...inputs, exists: false });
  const goal = typeof gone === 'string' ? canonicalOf(system, label, { ...inputs, exists: true }) : gone;
  if (typeof goal !== 'string') return { system: system.name, key: goal.key, label, inputs, named: true };
  const others = [...system.fields.values()]
    .filter((field) => isGivable(field) && !field.script && field.schema.type !== 'object')
    .map(({ name }) => name);
  throw new InputError({
    kind: 'usage',
    message: `${system.name}:${label} cannot be captured. ${gone}`,
    hint: others.length > 0 ? `--with NAME=VALUE gives an input: ${others.join(', ')}.` : undefined,
    sources: [],
  });
}

/** The inputs with which a subject is first observed. */
export function firstInputs(system: System, { label, inputs }: Subject): Fields {
  const goal =
    Object.keys(inputs).length > 0 || system.definition.part_of
      ? canonicalOf(system, label, { ...inputs, exists: false })
      : '';
  return typeof goal === 'string'
    ? inputs
    : filterEntries(goal.fields, (name) => system.fields.get(name)?.input === true);
}

function isGivable({ input, readOnly, secret, schema }: Field): boolean {
  return input && !readOnly && !secret && !['x-source', 'x-template', 'x-folder'].some((key) => key in schema);
}

/** Text where the input takes text, and otherwise JSON. */
function typed(text: string, { schema }: Field): Json {
  if (conforms(schema, text) || elementsOf(schema.type).includes('string')) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
