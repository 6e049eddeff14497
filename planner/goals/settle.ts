import { type Condition, elementsOf, type Operators, operatorsOf, satisfies } from '../../core/conditions.ts';
import type { Goal } from '../../core/goal.ts';
import { distinct, equal, type Json } from '../../core/json.ts';
import type { Field } from '../../core/system.ts';
import { isPlain } from '../ground/terms.ts';
import { asSet, includes } from '../model/values.ts';

/** What one goal asks of a field. */
export interface Claim {
  readonly goal: Goal;
  readonly condition: Condition;
}

interface Settled {
  readonly condition: Condition;
  /** Claims of one priority that cannot all hold. */
  readonly clash?: readonly Claim[];
}

/** The one condition that the claims come to. They are given strongest first. */
export function settle(claims: readonly Claim[], field: Field | undefined): Settled {
  const [first, ...others] = claims;
  if (!first || others.length === 0) return { condition: first?.condition ?? null };
  if (field?.watch && claims.every(({ condition }) => Array.isArray(condition))) {
    return { condition: distinct(claims.flatMap(({ condition }) => elementsOf(condition))) };
  }
  if (field?.set && !field.input) return settleSet(claims);
  const peers = claims.filter(({ goal }) => goal.priority === first.goal.priority);
  const both = field?.input ? same : intersection;
  let condition = first.condition;
  for (const [place, claim] of peers.entries()) {
    const narrowed = both(condition, claim.condition);
    if (narrowed === undefined) {
      const rival = peers.find((peer) => both(peer.condition, claim.condition) === undefined);
      return { condition, clash: rival ? [rival, claim] : peers.slice(0, place + 1) };
    }
    condition = narrowed;
  }
  return { condition };
}

function same(a: Condition, b: Condition): Condition | undefined {
  return equal(a, b) ? a : undefined;
}

/** Undefined if no value meets both. */
function intersection(a: Condition, b: Condition): Condition | undefined {
  if (equal(a, b)) return a;
  if (isPlain(a)) return satisfies(a, b) ? a : undefined;
  if (isPlain(b)) return satisfies(b, a) ? b : undefined;
  const [left, right] = [operatorsOf(a) ?? {}, operatorsOf(b) ?? {}];
  const options = left.$in ?? right.$in;
  if (options !== undefined) {
    const $in = elementsOf(options).filter((option) => satisfies(option, a) && satisfies(option, b));
    return $in.length > 0 ? { $in } : undefined;
  }
  const [$min, $max] = [tighter('$min', left, right), tighter('$max', left, right)];
  const excluded = [left.$not, right.$not].filter((value) => value !== undefined);
  const $not = excluded.length > 1 ? { $in: distinct(excluded.flatMap(excludedValues)) } : excluded[0];
  const both = {
    ...($min !== undefined && { $min }),
    ...($max !== undefined && { $max }),
    ...($not !== undefined && { $not }),
  };
  const isEmpty = $min !== undefined && $max !== undefined && !satisfies($min, equal($min, $max) ? both : { $max });
  return isEmpty ? undefined : both;
}

function excludedValues(condition: Condition): readonly Json[] {
  const options = operatorsOf(condition)?.$in;
  return options === undefined ? [condition] : elementsOf(options);
}

function tighter(bound: '$min' | '$max', left: Operators, right: Operators): Json | undefined {
  const [a, b] = [left[bound], right[bound]];
  return a === undefined || b === undefined ? (a ?? b) : satisfies(a, { [bound]: b }) ? a : b;
}

/** Each element goes to the strongest claim that has a say on it. An exact set has a say on all. */
function settleSet(claims: readonly Claim[]): Settled {
  const views = claims.map((claim) => ({
    claim,
    ...(operatorsOf(claim.condition, true) ?? { $exact: asSet(claim.condition) }),
  }));
  const elements = asSet(views.flatMap((view) => [view.$with, view.$without, view.$exact].flatMap(elementsOf)));
  const within: Json[] = [];
  const outside: Json[] = [];
  let clash: Claim[] | undefined;
  for (const element of elements) {
    const says = views.flatMap(({ claim, $with, $without, $exact }) => {
      const isIn = includes([...elementsOf($with), ...elementsOf($exact)], element);
      return isIn || $exact !== undefined || includes(elementsOf($without), element) ? [{ claim, isIn }] : [];
    });
    const [first] = says;
    if (!first) continue;
    const rival = says.find(
      ({ claim, isIn }) => isIn !== first.isIn && claim.goal.priority === first.claim.goal.priority,
    );
    if (rival) clash ??= [first.claim, rival.claim];
    (first.isIn ? within : outside).push(element);
  }
  const condition: Condition = views.some((view) => view.$exact !== undefined)
    ? { $exact: within }
    : outside.length === 0
      ? within
      : { ...(within.length > 0 && { $with: within }), $without: outside };
  return { condition, ...(clash && { clash }) };
}
