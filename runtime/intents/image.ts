import { filterEntries } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Check, Declaration, Goal } from '../../core/goal.ts';
import { type Fields, formatAddress } from '../../core/state.ts';
import type { System, Systems } from '../../core/system.ts';

/** What is declared, less what only a host that has booted can hold. The rest is named in `omitted`. */
export function forImage(declaration: Declaration, systems: Systems): Declaration {
  const adapted = declaration.goals.map((goal) => ({ goal, ...adapt(goal, systems.get(goal.system)) }));
  const kept = adapted.flatMap(({ kept }) => kept ?? []);
  const present = new Set(kept.map(formatAddress));
  const gone = new Set(declaration.goals.map(formatAddress).filter((address) => !present.has(address)));
  const reduced = adapted.filter(({ omitted }) => omitted !== undefined);
  const incomplete = new Set(adapted.filter(({ idle }) => idle).map(({ goal }) => goal.role));
  for (const role of incomplete)
    for (const includer of declaration.roles.find(({ id }) => id === role)?.includedBy ?? []) incomplete.add(includer);
  const isSkipped = (check: Check): boolean => incomplete.has(check.role);
  const details = [
    ...reduced.map(({ goal, omitted }) => `${goal.system}:${goal.label ?? goal.key} ${omitted}.`),
    ...(declaration.delegations ?? []).map(({ host }) => `Its goals on ${host} are left out.`),
    ...declaration.checks.filter(isSkipped).map(({ name }) => `The check "${name}" is not run.`),
  ];
  const message = 'No init runs here, so this is built as an image.';
  const omitted: Problem[] = [{ kind: 'image', message, details: [...new Set(details)], sources: [] }];
  return {
    ...declaration,
    goals: kept.map((goal) => ({ ...goal, requires: goal.requires.filter((each) => !gone.has(formatAddress(each))) })),
    delegations: undefined,
    checks: declaration.checks.filter((check) => !isSkipped(check)),
    ...(details.length > 0 && { omitted }),
  };
}

function adapt(goal: Goal, system: System | undefined): { kept?: Goal; omitted?: string; idle?: boolean } {
  const inImage = system?.definition.inImage;
  if (!inImage || goal.unrendered) return { kept: goal };
  const { key, inputs, onRevoke } = goal;
  const { fields, ...said } = inImage({ key, fields: { ...goal.fields, ...inputs } });
  if (!fields) return said;
  const only = (all: Fields, input: boolean): Fields =>
    filterEntries(all, (name) => (system.fields.get(name)?.input ?? false) === input);
  const ending = typeof onRevoke === 'object' && inImage({ key, fields: { ...inputs, ...onRevoke } }).fields;
  const kept = { ...goal, fields: only(fields, false), inputs: only(fields, true) };
  return { ...said, kept: ending ? { ...kept, onRevoke: only(ending, false) } : kept };
}
