import { elementsOf } from '../conditions.ts';
import { isObject } from '../json.ts';
import { type Field, givesGoals } from '../system.ts';
import { actionIn, type Catalogue, checkJq, lookUp } from './catalogue.ts';
import { checkAction } from './check-action.ts';
import { checkContract } from './check-contract.ts';
import { checkController } from './controller.ts';
import type { Draft } from './draft.ts';
import { fieldsOf } from './fields.ts';
import type { Place } from './place.ts';
import { jqOf } from './shortcuts.ts';
import { checkSpellings } from './spellings.ts';

/** A goal carries these beside its fields. */
const GOAL_KEYS = ['when', 'for_each', 'in_order', 'requires', 'priority', 'on_revoke', 'let', 'known_as', 'refuse'];

/** What every implementation of a system shares, so that a role means the same on each platform. */
const ABSTRACT_KEYS = ['only_on', 'shorthands', 'queries', 'part_of', 'precedes', 'enumerable', 'facts'] as const;

/** What says where an implementation is used, and how. */
const CHOOSING_KEYS = ['platform', 'settings', 'follows'] as const;

export function checkSystem(draft: Draft, catalogue: Catalogue): void {
  const { definition, place } = draft;
  const system = definition.implements ?? definition.system;
  if (definition.implements === undefined) checkOwnState(draft, catalogue);
  else checkImplementation(draft, catalogue);
  checkController(draft);

  checkContract(definition.needs, { catalogue, names: new Map(), isEffect: false }, place.at('needs'));
  for (const [name, query] of Object.entries(definition.queries ?? {})) {
    checkJq(jqOf(query), { systems: catalogue }, place.at('queries', name));
  }
  const abstract = definition.implements === undefined ? undefined : catalogue.get(system);
  for (const [name, action] of Object.entries(definition.actions ?? {})) {
    const base = abstract && actionIn(abstract.definition, name);
    const isOrphan = definition.implements !== undefined && !base && !action.post;
    const isDamaged = [draft, abstract?.draft].some(
      (each) => each?.isDamaged('actions', name) || each?.isDamaged('actions', name, 'let'),
    );
    if (isOrphan && abstract) {
      place
        .at('actions', name)
        .unknown('action', name, Object.keys(abstract.definition.actions ?? {}), ` of ${system}`);
    }
    if (base?.guard !== undefined && action.guard !== undefined) {
      place
        .at('actions', name, 'guard')
        .fault('invalid_action', `${system}.${name} has a guard already.`, 'Add to its "pre" instead.');
    }
    checkAction(action, { catalogue, system, base, isDamaged: isDamaged || isOrphan }, place.at('actions', name));
  }
}

function checkImplementation({ definition, place }: Draft, catalogue: Catalogue): void {
  const abstract = lookUp(catalogue, definition.implements ?? '', place.at('implements'));
  if (abstract?.definition.facts) {
    place.at('implements').fault('invalid_system', 'The facts choose the implementations, so they cannot have one.');
  }
  for (const key of ABSTRACT_KEYS.filter((each) => definition[each] !== undefined)) {
    const message = `An implementation gives an observer and bodies; "${key}" belongs to ${definition.implements}.`;
    place.at(key).fault('invalid_system', message, 'Leave it out.');
  }
  if (definition.platform !== undefined) checkJq(definition.platform, { variables: [] }, place.at('platform'));
  checkGoalGiving(definition, place);
  const { settings, follows } = definition;
  for (const name of Object.keys(isObject(settings?.properties) ? settings.properties : {})) {
    if (/^(?!use$|replaces$)\w+$/.test(name)) continue;
    const hint = 'Use letters, digits and _; "use" and "replaces" are taken.';
    place.at('settings', 'properties', name).key.fault('invalid_system', `"${name}" cannot name a setting.`, hint);
  }
  if (follows === undefined) return;
  lookUp(catalogue, follows, place.at('follows'));
  for (const key of CHOOSING_KEYS.filter((each) => each !== 'follows' && definition[each] !== undefined))
    place.at(key).fault('invalid_system', `It follows ${follows}, and so has no "${key}" of its own.`, 'Leave it out.');
}

/** The goals themselves are checked as a role's are, when a role uses the system. */
function checkGoalGiving(definition: Draft['definition'], place: Place): void {
  const fault = (key: string, message: string): void =>
    place.at(key).key.fault('invalid_system', message, 'Leave it out.');
  const { state } = definition;
  if (state && (Object.keys(state).length === 0 || isObject(state.properties)))
    fault(
      'state',
      `An implementation's "state" gives goals on other systems; the schema of the fields belongs to ${definition.implements}.`,
    );
  else if (givesGoals({ definition })) {
    const others = (['observe', 'actions', 'needs', 'content', 'state'] as const).filter(
      (key) => key !== 'state' || definition.compose,
    );
    for (const key of others.filter((each) => definition[each] !== undefined))
      fault(key, `It gives goals on other systems, and so has no use for "${key}".`);
  }
  if (definition.checks && !definition.state) fault('checks', '"checks" goes with the goals in "state".');
}

function checkOwnState(draft: Draft, catalogue: Catalogue): void {
  const { definition, place, isDamaged } = draft;
  const fields = fieldsOf(definition);
  if (!isDamaged()) checkSpellings(draft, fields, GOAL_KEYS);
  for (const field of fields.values()) checkField(field, fields, place.at('state', 'properties', field.name));
  for (const key of CHOOSING_KEYS.filter((each) => definition[each] !== undefined && !isDamaged())) {
    const message = `"${key}" says ${key === 'settings' ? 'how' : 'where'} an implementation is used.`;
    place.at(key).fault('invalid_system', message, 'Add "implements", or leave it out.');
  }
  for (const [index, name] of (definition.precedes ?? []).entries())
    lookUp(catalogue, name, place.at('precedes', index));
  for (const key of (['checks', 'compose'] as const).filter((each) => definition[each] !== undefined))
    place
      .at(key)
      .key.fault('invalid_system', `"${key}" belongs to an implementation.`, 'Add "implements", or leave it out.');
  if (definition.only_on !== undefined) checkJq(definition.only_on, { variables: [] }, place.at('only_on'));
  const part = definition.part_of;
  if (!part) return;
  const whole = lookUp(catalogue, part.system, place.at('part_of', 'system'))?.fields;
  const inputs = [...fields.values()].filter((field) => field.input).map((field) => field.name);
  if (!inputs.includes(part.key)) place.at('part_of', 'key').unknown('input', part.key, inputs);
  if (part.otherwise) {
    const { system, key } = part.otherwise;
    lookUp(catalogue, system, place.at('part_of', 'otherwise', 'system'));
    if (!inputs.includes(key)) place.at('part_of', 'otherwise', 'key').unknown('input', key, inputs);
  }
  for (const [index, name] of (part.fields ?? []).entries()) {
    if (whole && !whole.has(name))
      place.at('part_of', 'fields', index).unknown('field', name, whole.keys(), ` of ${part.system}`);
  }
}

function checkField(field: Field, fields: ReadonlyMap<string, Field>, place: Place): void {
  const { name, schema } = field;
  const fault = (message: string, hint?: string): void => place.fault('invalid_field', message, hint);
  const lacksType = (type: string): boolean => schema.type !== undefined && !elementsOf(schema.type).includes(type);
  if (!/^[A-Za-z]\w*$/.test(name)) {
    fault(
      `"${name}" cannot name a field: scripts get it as a variable.`,
      'Use letters, digits and _, and start with a letter.',
    );
  }
  if (GOAL_KEYS.includes(name)) fault(`"${name}" cannot name a field: any goal may carry it.`, 'Give it another name.');
  if (name === 'exists' && (field.input || lacksType('boolean')))
    fault('Every resource has "exists", which is true or false.', 'Leave it out.');
  if (field.set && lacksType('array')) fault(`"${name}" is marked x-set, so its type must be array.`);
  if (field.content && lacksType('string')) fault(`"${name}" is marked x-content, so its type must be string.`);
  for (const keyword of ['x-template', 'x-source']) {
    const filled = schema[keyword];
    if (typeof filled !== 'string' || fields.get(filled)?.content) continue;
    const contents = [...fields.values()].filter((each) => each.content).map((each) => each.name);
    place.at(keyword).unknown('field', filled, contents, ' among those marked x-content');
  }
}
