import { filterEntries, mapValues } from '../collections.ts';
import type { ActionDefinition, Contract, SystemDefinition } from '../definition.ts';
import { givesGoals } from '../system.ts';

/** An abstract system as it is on the platform of one implementation. */
export function implemented(abstract: SystemDefinition, implementation: SystemDefinition): SystemDefinition {
  const { observe = abstract.observe, content = abstract.content, normalize } = implementation;
  const general = abstract.normalize;
  return {
    ...abstract,
    observe,
    content,
    ...(observe === undefined && givesGoals({ definition: implementation }) && { enumerable: false }),
    runs_on: implementation.runs_on ?? abstract.runs_on,
    unclaimed: implementation.unclaimed ?? abstract.unclaimed,
    inImage: implementation.inImage ?? abstract.inImage,
    inside: implementation.inside ?? abstract.inside,
    confidential: implementation.confidential ?? abstract.confidential,
    kindOf: implementation.kindOf ?? abstract.kindOf,
    identify: implementation.identify ?? abstract.identify,
    normalize: general && normalize ? (goal) => normalize(general(goal)) : (normalize ?? general),
    examples: [...(abstract.examples ?? []), ...(implementation.examples ?? [])],
    needs: mergeContracts(abstract.needs, implementation.needs),
    actions: mergeRecords(abstract.actions, implementation.actions, mergeActions),
  };
}

export function mergeActions(base: ActionDefinition, own: ActionDefinition): ActionDefinition {
  const hasBody = own.run !== undefined || own.steps !== undefined;
  const { run, steps } = hasBody ? own : base;
  return {
    ...base,
    ...filterEntries({ ...own }, (_, value) => value !== undefined),
    run,
    steps,
    params: { ...base.params, ...own.params },
    let: { ...base.let, ...own.let },
    pre: mergeContracts(base.pre, own.pre),
    post: mergeContracts(base.post, own.post),
    during: mergeContracts(base.during, own.during),
    reads: union(base.reads, own.reads),
    disturbs: union(base.disturbs, own.disturbs),
  };
}

export function mergeContracts(base: Contract | undefined, own: Contract | undefined): Contract | undefined {
  if (!base || !own) return base ?? own;
  return mergeRecords(base, own, (clauses, more) =>
    mergeRecords(clauses, more, (fields, others) => ({ ...fields, ...others })),
  );
}

type Table<T> = Readonly<Record<string, T>>;

function mergeRecords<T>(
  base: Table<T> | undefined,
  own: Table<T> | undefined,
  merge: (base: T, own: T) => T,
): Table<T> {
  const inherited = new Map(Object.entries(base ?? {}));
  const merged = mapValues(own ?? {}, (value, key) => {
    const earlier = inherited.get(key);
    return earlier === undefined ? value : merge(earlier, value);
  });
  return { ...base, ...merged };
}

function union(base: readonly string[] | undefined, own: readonly string[] | undefined): readonly string[] | undefined {
  return base && own ? [...new Set([...base, ...own])] : (base ?? own);
}
