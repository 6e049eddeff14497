import { isGoalError } from '../../core/definition.ts';
import type { Goal } from '../../core/goal.ts';
import { ABSENT, formatAddress } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import type { Written } from '../written.ts';
import type { Draft } from './links.ts';
import { splitInputs } from './state.ts';

/** The goals that one stands for, where its system has `expand`. Its address then names them all. */
export function withMembers(draft: Draft, systems: Systems, written: Written): Draft[] {
  const { goal: whole } = draft;
  const expand = systems.get(whole.system)?.definition.expand;
  if (!expand || whole.unrendered) return [draft];
  const { label, onRevoke, ...common } = whole;
  const within = [...new Set([...(draft.within ?? []), formatAddress(whole), `${whole.system}:${label ?? whole.key}`])];
  // Any other state to end in is the whole's own.
  const ending = typeof onRevoke === 'object' && onRevoke.exists === false ? ABSENT : onRevoke === 'keep' && onRevoke;
  try {
    return expand({ key: whole.key, fields: { ...whole.fields, ...whole.inputs } }).map((member) => {
      const system = systems.get(member.system);
      if (!system) throw written.error('unknown_system', `There is no system "${member.system}".`, undefined, 'key');
      const isWhole = formatAddress(member) === formatAddress(whole);
      const { key, fields } = (!isWhole && system.definition.normalize?.(member)) || member;
      const own = { system: system.name, key, ...splitInputs(system, fields) };
      const goal: Goal = isWhole ? { ...whole, ...own } : { ...common, ...own, ...(ending && { onRevoke: ending }) };
      return { ...draft, goal, within };
    });
  } catch (error) {
    throw isGoalError(error) ? written.error('invalid_goal', error.message, error.at.hint, 'key') : error;
  }
}
