import { elementsOf } from '../../core/conditions.ts';
import type { Invocation } from '../../core/plan.ts';
import { type Address, formatAddress, parseAddress } from '../../core/state.ts';
import type { System } from '../../core/system.ts';
import { clausesOf } from '../../planner/call.ts';
import { setAfter } from '../describe.ts';
import type { HostState } from '../observe/state.ts';
import { writtenBy } from './lookout.ts';
import { type Difference, sameSet } from './picture.ts';

/** Whether a step's contract accounts for a change. */
export function isWithinContract(step: Invocation, change: Difference, state: HostState): boolean {
  const { field, from, to } = change;
  const written = writtenBy(step);
  const own = written.filter((clause) => isSame(clause, change));
  const terms = own.flatMap(({ fields }) => (field.name in fields ? [fields[field.name] ?? null] : []));
  if (terms.length > 0) return !field.set || sameSet(terms.reduce(setAfter, from), to);
  const leaders = elementsOf(field.schema['x-follows']).map(String);
  if (field.readOnly || own.some(({ fields }) => leaders.some((name) => name in fields))) return true;

  if (change.system !== step.action.system && isTestOfOthers(state.systems.get(change.system))) return true;

  const whole = state.wholeOf(change);
  const isEdited = written.some((clause) => {
    const edited = state.wholeOf(clause);
    const fields = state.systems.get(clause.system)?.definition.part_of?.fields;
    if (isSame(edited, change)) return !fields || field.name === 'exists' || fields.includes(field.name);
    // Several keys can lead to one part.
    return isSame(whole, clause) || (isSame(whole, edited) && !isSame(clause, change));
  });
  return isEdited || mayDisturb(step, change) || (whole !== undefined && mayDisturb(step, whole));
}

/** Its resources have no state of their own, and exist when a script says so, as a command is done when its file is there. */
function isTestOfOthers(system: System | undefined): boolean {
  const fields = [...(system?.fields.values() ?? [])].filter(({ name }) => name !== 'exists');
  return fields.some(({ script }) => script) && fields.every(({ input, watch }) => input || watch);
}

export function mayDisturb(step: Invocation, { system, key }: Address): boolean {
  const values = { ...step.args, ...step.derived };
  const covers = (text: string): boolean => {
    const scope = parseAddress(text);
    const roots = scope?.system === system ? clausesOf({ [system]: { [scope.key]: {} } }, values) : [];
    return text === system || roots.some((root) => key === root.key || key.startsWith(`${root.key}/`));
  };
  const { disturbs = [] } = step.action.definition;
  return disturbs.some(covers) || (step.parts ?? []).some((part) => mayDisturb(part, { system, key }));
}

function isSame(a: Address | undefined, b: Address | undefined): boolean {
  return a !== undefined && b !== undefined && formatAddress(a) === formatAddress(b);
}
