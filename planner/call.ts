import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import type { Step, Task, Verdict } from '../core/plan.ts';
import { type Address, type Clause, type Fields, formatAddress, Unknown, Unobserved } from '../core/state.ts';
import type { Action, Systems } from '../core/system.ts';
import { observedText, opText, sentence, toBe } from './explain/phrases.ts';
import { testStory } from './explain/tests.ts';
import { actionsOf, instantiate, Misfit, type Op, passes } from './ground/op.ts';
import { Catalogue, type Shape } from './ground/shapes.ts';
import { holds, OBSERVED } from './model/world.ts';
import { sceneOf } from './stages/scene.ts';
import { draftsOf } from './steps/draft.ts';
import { stepsOf } from './steps/steps.ts';

export type { Shape, Usage } from './ground/shapes.ts';
export { clausesOf, variableOf } from './ground/terms.ts';

/** An action that is asked for by name, and not found by the planner. */
export interface DirectCall {
  readonly action: Action;
  readonly args: Fields;
  /** What its observer and an inferred undo are told about the resource. */
  readonly goal: Goal;
}

export type Grounding =
  /** `changes` is false where all that it promises holds already. */
  | { readonly step: Step; readonly changes: boolean }
  /** `lacking` is its whole precondition, if that is what is in the way. */
  | { readonly problems: readonly Problem[]; readonly lacking?: readonly Clause[] };

type Setting = Pick<Task, 'systems' | 'view' | 'pulse'>;

/** Where an action's contract uses each parameter. */
export function shapeOf(action: Action, systems: Systems): Shape {
  return Catalogue.of(systems).shape(action.id) as Shape;
}

/** A plan of that one step. Nothing is done to meet its precondition. */
export function planCall(setting: Setting, call: DirectCall): Verdict {
  try {
    const grounding = groundCall(setting, call);
    return 'step' in grounding
      ? { status: 'planned', plan: { steps: [grounding.step], deferred: [], forecast: [], warnings: [] } }
      : { status: 'impossible', problems: grounding.problems };
  } catch (error) {
    if (error instanceof Unobserved) return { status: 'unobserved', needs: error.needs };
    throw error;
  }
}

/** Holds a call against its contract in the observed state, and finds its undo. Throws `Unobserved`. */
export function groundCall(setting: Setting, { action, args, goal }: DirectCall): Grounding {
  const agenda = sceneOf({ ...setting, goals: [goal], invariants: [] }).agenda.wanting([]);
  const { world } = agenda;
  const op = instantiate(world, shapeOf(action, world.systems), args, OBSERVED, world.thing(goal));
  const refusal = op instanceof Misfit ? undefined : refusalOf(op);
  world.requireObserved();
  if (op instanceof Misfit) return { problems: [problem(action, 'bad_call', `${action.id} cannot run: ${op.reason}`)] };
  if (refusal) return refusal;

  const drafts = draftsOf(agenda, [{ ...op, achieves: [] }]);
  world.requireObserved();
  const [step] = stepsOf(new Map(), drafts, new Map(drafts.map((draft) => [draft, 1]))) as [Step];
  // With nothing promised, there is nothing from which to infer the way back.
  const undo = op.post.length === 0 && step.undo !== 'own' ? 'none' : step.undo;
  const changes = op.post.length === 0 || drafts.some(({ writes }) => writes.length > 0);
  return { step: { ...step, undo, because: ['it is called directly'] }, changes };
}

function refusalOf(op: Op): Grounding | undefined {
  const { action } = op.shape;
  const refuse = (kind: string, why: string, details?: readonly string[]): Problem => ({
    ...problem(action, kind, `${opText(op)} cannot run: ${why}`),
    details,
  });
  const bodiless = actionsOf(op).find((each) => each.abstract);
  if (bodiless) return { problems: [refuse('no_implementation', `${bodiless.id} has no body on this host`)] };

  const things = new Set([...op.needs, ...op.effects].map(({ slot }) => slot.thing));
  const unknown = [...things].flatMap((thing) =>
    thing.observed instanceof Unknown
      ? [refuse('unknown_state', `${formatAddress(thing)} is unknown: ${thing.observed.reason}`)]
      : [],
  );
  if (unknown.length > 0) return { problems: unknown };

  const unmet = op.needs.filter((fact) => !holds(fact, OBSERVED));
  // Of a resource that is missing, that is all there is to say.
  const telling = unmet.filter(({ slot }) => slot.field === 'exists' || slot.thing.seen?.exists);
  const stories = op.tests.filter((test) => !passes(test, OBSERVED)).map((test) => testStory(op, test));
  if (unmet.length > 0) {
    return {
      problems: telling.map((fact) => refuse('precondition', `it needs ${toBe(fact)}, and ${observedText(fact.slot)}`)),
      lacking: [...op.pre, ...unmet.map(({ slot, condition }) => clauseOn(slot.thing, { [slot.field]: condition }))],
    };
  }
  return stories.length > 0
    ? { problems: stories.map(({ verdict, details }) => refuse('guard', verdict, details)) }
    : undefined;
}

function clauseOn({ system, key }: Address, fields: Fields): Clause {
  return { system, key, fields };
}

function problem({ source }: Action, kind: string, clause: string): Problem {
  return { kind, message: sentence(clause), sources: source ? [source] : [] };
}
