import { entry } from '../../core/collections.ts';
import type { Contract } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import { parseAddress } from '../../core/state.ts';
import type { Action, Param, Systems } from '../../core/system.ts';
import { keysOf, variableOf, variablesOf } from './terms.ts';

/** One field of one clause of a contract, with its variables still in it. */
export interface Mention {
  readonly system: string;
  readonly key: string;
  readonly field: string;
  readonly term: Json;
}

/** A parameter, and where the contract uses it. */
export interface Usage {
  readonly param: Param;
  readonly sets: readonly Mention[];
  readonly tests: readonly Mention[];
  /** The system whose key it is. */
  readonly keyOf: string | undefined;
  /** A contract, a guard or a `let` can tell its values apart. */
  readonly matters: boolean;
}

/** What binding needs to know of an action, worked out once. */
export interface Shape {
  readonly action: Action;
  /** Its place among all actions, which breaks ties. */
  readonly rank: number;
  readonly subject: Mention | undefined;
  readonly pre: readonly Mention[];
  readonly post: readonly Mention[];
  /** Each after those that say which resource it is read from. */
  readonly usages: readonly Usage[];
  /** The `let` queries that only its bodies and its refusal use. They are worked out once a step has its place. */
  readonly lateLets: ReadonlySet<string>;
}

/** An action's way of setting a field. */
export interface Writer extends Mention {
  readonly shape: Shape;
  /** What the action's `pre` asks of the same field. */
  readonly before: Json | undefined;
}

/** By field and literal key; a variable key is filed under undefined. */
type Index = Map<string, Map<string | undefined, Writer[]>>;

/** The actions of a host, indexed by what their postconditions set. Most runs ask about few systems, so each waits. */
export class Catalogue {
  private static readonly made = new WeakMap<Systems, Catalogue>();
  private readonly actions: ReadonlyMap<string, { readonly action: Action; readonly rank: number }>;
  private readonly shapes = new Map<string, Shape>();
  private readonly indexes = new Map<string, Index>();

  static of(systems: Systems): Catalogue {
    const catalogue = Catalogue.made.get(systems) ?? new Catalogue(systems);
    Catalogue.made.set(systems, catalogue);
    return catalogue;
  }

  private constructor(systems: Systems) {
    const actions = [...systems.values()].flatMap((system) => [...system.actions.values()]);
    this.actions = new Map(actions.map((action, rank) => [action.id, { action, rank }]));
  }

  shape(id: string): Shape | undefined {
    const found = this.actions.get(id);
    return found && entry(this.shapes, id, () => shapeOf(found.action, found.rank));
  }

  writers(system: string, key: string, field: string): readonly Writer[] {
    const byKey = entry(this.indexes, system, () => this.indexOf(system)).get(field);
    const [literal, variable] = [byKey?.get(key), byKey?.get(undefined)];
    return literal && variable ? [...literal, ...variable] : (literal ?? variable ?? []);
  }

  private indexOf(written: string): Index {
    const index: Index = new Map();
    for (const [id, { action }] of this.actions) {
      const shape = Object.hasOwn(action.post, written) && this.shape(id);
      if (!shape) continue;
      for (const mention of shape.post.filter(({ system }) => system === written)) {
        const { system, key, field, term } = mention;
        const before = shape.pre.find((other) => isSameField(other, mention))?.term;
        const byKey = entry(index, field, () => new Map<string | undefined, Writer[]>());
        entry(byKey, keysOf(key, {})[0], () => []).push({ system, key, field, term, shape, before });
      }
    }
    return index;
  }
}

export function isSameField(a: Mention, b: Mention): boolean {
  return a.field === b.field && a.key === b.key && a.system === b.system;
}

/** Any field implies `exists`, so that is mentioned once for every clause. */
function mentionsOf(contract: Contract): Mention[] {
  return Object.entries(contract).flatMap(([system, resources]) =>
    Object.entries(resources).flatMap(([key, fields]) =>
      Object.entries({ exists: true, ...fields }).map(([field, term]) => ({ system, key, field, term })),
    ),
  );
}

function shapeOf(action: Action, rank: number): Shape {
  const [pre, post] = [mentionsOf(action.pre), mentionsOf(action.post)];
  const subject = post.find((mention) => mention.system === action.system) ?? post[0];
  const all = [...post, ...pre, ...mentionsOf(action.during)];
  const computes = action.lets.size > 0 || action.definition.steps !== undefined;
  const usages = [...action.params.values()].map((param): Usage => {
    const uses = (mention: Mention): boolean => variablesOf(mention.term).includes(param.name);
    const keyOf = all.find((mention) => variableOf(mention.key) === param.name)?.system;
    const matters =
      computes || keyOf !== undefined || all.some(uses) || (action.guard?.variables.includes(param.name) ?? false);
    return { param, sets: post.filter(uses), tests: pre.filter(uses), keyOf, matters };
  });
  return {
    action,
    rank,
    subject,
    pre,
    post,
    usages: inBindingOrder(usages, variableOf(subject?.key)),
    lateLets: lateLetsOf(action, all),
  };
}

function lateLetsOf({ lets, guard, definition }: Action, mentions: readonly Mention[]): Set<string> {
  const used = new Set([
    ...mentions.flatMap(({ key, term }) => variablesOf([key, term])),
    ...(definition.steps ?? []).flatMap(({ args }) => variablesOf(args)),
    ...(definition.disturbs ?? []).flatMap((text) => variablesOf(parseAddress(text)?.key)),
    ...(guard?.variables ?? []),
  ]);
  const late = new Set<string>();
  for (const [name, source] of [...lets].reverse()) {
    if (typeof source === 'function') break;
    if (!used.has(name)) late.add(name);
    for (const variable of source.variables) used.add(variable);
  }
  return late;
}

function inBindingOrder(usages: readonly Usage[], subjectKey: string | undefined): Usage[] {
  const ordered = new Set<Usage>();
  const begun = new Set<Usage>();
  const visit = (name: string | undefined): void => {
    const usage = usages.find(({ param }) => param.name === name);
    if (!usage || begun.has(usage)) return;
    begun.add(usage);
    for (const mention of [...usage.sets, ...usage.tests]) visit(variableOf(mention.key));
    ordered.add(usage);
  };
  for (const name of [subjectKey, ...usages.map(({ param }) => param.name)]) visit(name);
  return [...ordered];
}
