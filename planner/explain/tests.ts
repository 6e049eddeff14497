import { formatSource } from '../../core/diagnostics.ts';
import { flow } from '../../core/flow.ts';
import type { Goal } from '../../core/goal.ts';
import type { Json } from '../../core/json.ts';
import { formatAddress } from '../../core/state.ts';
import { type Op, settled, type Test } from '../ground/op.ts';
import type { Mention } from '../ground/shapes.ts';
import { describeSilence, isSilence } from '../model/probe.ts';
import { Open } from '../model/values.ts';
import { OBSERVED, type Slot } from '../model/world.ts';
import { type Setting, witnessOf } from '../search/witness.ts';
import { listText, observedText, sentence, valueText } from './phrases.ts';
import type { Remedies, Remedy } from './remedies.ts';

export interface TestStory {
  /** As a clause: "its guard is false". */
  readonly verdict: string;
  /** The verdict is the action's own `refusal`. */
  readonly isOwn?: boolean;
  readonly details: readonly string[];
  /** Changes to the host that would make it true. */
  readonly witness: readonly Setting[];
}

/** Why a guard or a `let` stops a step in the observed state. */
export function testStory(move: Op, test: Test): TestStory {
  const { probe, gives, shape } = test;
  const answer = probe.ask(OBSERVED);
  const what = gives ? `its value "${gives.name}"` : 'its guard';
  if (isSilence(answer)) {
    const { id, source } = shape.action;
    const place = source && answer.cause === 'error' ? [`${id} is written at ${formatSource(source)}.`] : [];
    return {
      verdict: `${what} has no answer: ${describeSilence(answer)}`,
      details: [queryLine(test), ...place],
      witness: [],
    };
  }
  const found = witnessOf(
    test,
    probe.footprint().sort((a, b) => Number(isFlag(b)) - Number(isFlag(a))),
    otherValues,
  );
  const witness = found.some(({ slot }) => isBeyondReach(slot)) ? [] : found;
  const blame = found.flatMap(({ slot }) => slotsToShow(slot, test)).map(observedText);
  const inTheWay = blame.length > 0 ? [sentence(`In the way: ${listText(blame)}`)] : [];
  const whole = settled(move, OBSERVED);
  const { derived } = whole.parts?.find((part) => part.shape === shape) ?? whole;
  const values = { ...derived, ...probe.variables };
  const refusal = gives
    ? undefined
    : shape.action.definition.refusal?.replace(
        /\$([A-Za-z_]\w*)/g,
        (text, name: string) => plainText(test, name, values[name]) ?? text,
      );
  if (refusal) return { verdict: refusal, isOwn: true, details: witness.length > 0 ? inTheWay : [], witness };
  return {
    verdict: `${what} ${gives ? 'is out of date' : 'is false'}`,
    details: [queryLine(test), ...inTheWay],
    witness,
  };
}

/** "Guard: all(.app[]; .port != $port), with $port = 80" */
export function queryLine(test: Test): string {
  const { text, variables } = test.probe.query;
  const values = variables.map((name) => `$${name} = ${variableText(test, name)}`);
  const query = `${test.gives?.name ?? 'Guard'}: ${text.trim().replace(/\s+/g, ' ')}`;
  return values.length > 0 ? `${query}, with ${listText(values)}` : query;
}

/** What is only ever observed: no role can declare it, and it follows from something else. */
export function isBeyondReach({ field, column, thing: { table } }: Slot): boolean {
  if (field !== 'exists') return column.traits?.readOnly ?? false;
  return table.fields.length > 0 && table.fields.every((each) => table.column(each).traits?.readOnly);
}

/** Turning something off or on is the likeliest cure, so those slots are tried first. */
function isFlag({ initial }: Slot): boolean {
  return typeof initial === 'boolean';
}

/** What to try in a slot to see whether it is to blame. */
function otherValues({ initial, field }: Slot): Json[] {
  if (initial instanceof Open || (field === 'exists' && initial === false)) return [];
  return typeof initial === 'boolean' ? [!initial] : initial === null ? [] : [null];
}

function slotsToShow(slot: Slot, { probe }: Test): Slot[] {
  const named = slot.thing.slots.filter((each) => each !== slot && each.field !== 'exists' && probe.names(each));
  return slot.field === 'exists' && named.length > 0 ? named : [slot];
}

export function changesOf(witness: readonly Setting[]): Remedy[] {
  return witness.map(({ slot: { thing, field }, value }) => ({
    change: { system: thing.system, key: thing.key, fields: { [field]: value } },
  }));
}

export function witnessText(witness: readonly Setting[]): string {
  return listText(
    witness.map(({ slot, value }) => {
      const address = formatAddress(slot.thing);
      if (slot.field === 'exists') return `remove ${address}`;
      return value === null
        ? `change the ${slot.field} of ${address}`
        : `set ${slot.field} = ${valueText(value)} on ${address}`;
    }),
  );
}

/** Advises an `x-spare`, if with one there is a plan for these goals. */
export function spareHint(move: Op, test: Test, goals: readonly Goal[], remedies: Remedies): string | undefined {
  const { action, usages } = test.shape;
  for (const { param, sets } of usages) {
    const isGuarded = sets.length > 0 && test.probe.query.variables.includes(param.name) && !isSecret(test, param.name);
    const spare = isGuarded ? unusedValue(move.args[param.name], test) : undefined;
    const result = spare !== undefined && param.accepts(spare) && remedies.check([{ spare, action, param }], goals);
    if (result)
      return `Give "${param.name}" of ${action.id} a free value to move through, as in \`x-spare: ${flow([...param.spares, spare])}\`. ${result}`;
  }
  return undefined;
}

function unusedValue(like: Json | undefined, { probe }: Test): Json | undefined {
  if (typeof like === 'string') return `${like}-spare`;
  if (typeof like !== 'number') return undefined;
  const used = new Set(
    probe.footprint().flatMap((slot) => [slot.initial, ...slot.facts.map((fact) => fact.condition)]),
  );
  let value = like;
  while (used.has(value)) value++;
  return value;
}

function isSecret({ shape, probe }: Test, name: string): boolean {
  const usage = shape.usages.find(({ param }) => param.name === name);
  const isSecretField = ({ system, field }: Mention): boolean =>
    probe.world.table(system).column(field).traits?.secret ?? false;
  return usage?.param.schema['x-secret'] === true || (usage?.sets.some(isSecretField) ?? false);
}

function variableText(test: Test, name: string): string {
  return isSecret(test, name) ? '(secret)' : valueText(test.probe.variables[name] ?? null);
}

function plainText(test: Test, name: string, value: Json | undefined): string | undefined {
  if (value === undefined) return undefined;
  if (isSecret(test, name)) return '(secret)';
  return typeof value === 'string' ? value : Array.isArray(value) ? listText(value.map(String)) : valueText(value);
}
