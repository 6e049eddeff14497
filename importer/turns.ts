import type { Call } from './call.ts';
import { Usage } from './jinja.ts';
import type { Assignment, Guards, Remark } from './model.ts';
import type { Frame, Play } from './play.ts';
import { usageOf } from './usage.ts';

// In a looped include, a variable may have another value in each turn. Entries of `vars` keep only the last.

/** `guards`, with a `let` for each variable that an earlier task of the same turn sets outright. */
export function withTurnFacts(guards: Guards, frame: Frame): Guards {
  const assignments = turnAssignments(frame);
  const isOutright = ({ guards: own }: Assignment): boolean =>
    own.loops.every((loop) => frame.guards.loops.includes(loop)) &&
    own.when.every((test) => frame.guards.when.includes(test)) &&
    [...own.locals].every(([name, value]) => !guards.locals.has(name) || guards.locals.get(name) === value);
  const facts = assignments.filter(isOutright).flatMap((assignment) => {
    const own = [...(assignment.set ?? [])].filter(
      ([name, value]) => settersOf(name, assignments).length === 1 && !new Usage().addValue(value).names.has(name),
    );
    return own.length > 0 ? [...assignment.guards.locals, ...own] : [];
  });
  return facts.length > 0 ? { ...guards, locals: new Map([...guards.locals, ...facts]) } : guards;
}

/** For a task that reads such a variable, where no `let` gives it the value of its own turn. */
export function strayTurnFact(call: Call, names: ReadonlySet<string>): Remark | undefined {
  const assignments = turnAssignments(call.frame);
  const name = [...names].find((each) => {
    const others = settersOf(each, assignments).filter((setter) => !call.assignments.includes(setter));
    return others.length > (call.guards.locals.has(each) ? 1 : 0);
  });
  if (name === undefined) return undefined;
  return {
    reason: `It reads "${name}", which changes from turn to turn of an include, and would have only its last value.`,
    advice: 'Compute it in the "let" of the goal.',
  };
}

function settersOf(name: string, assignments: readonly Assignment[]): Assignment[] {
  return assignments.filter(({ defines }) => defines?.has(name));
}

/** Those within the frame's outermost loop that hang on a loop's item. */
function turnAssignments({ guards: { loops }, play }: Frame): Assignment[] {
  if (loops.length === 0) return [];
  return play.assignments.filter((each) => each.guards.loops[0] === loops[0] && hangsOnItem(each, play));
}

function hangsOnItem(assignment: Assignment, play: Play): boolean {
  const { guards } = assignment;
  const usage = usageOf({ ...assignment, guards: { ...guards, loops: guards.loops.slice(1), locals: new Map() } });
  for (const name of usage.names) usage.addValue(guards.locals.get(name) ?? play.valuesOf(name));
  return guards.loops.some(([name]) => usage.names.has(name));
}
