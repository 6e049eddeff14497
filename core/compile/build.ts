import { entry, groupBy } from '../collections.ts';
import { elementsOf } from '../conditions.ts';
import type { ActionDefinition, Schema, SystemDefinition } from '../definition.ts';
import { deferQuery } from '../jq/index.ts';
import { conforms } from '../schema/index.ts';
import type { Action, Implementation, Param, System } from '../system.ts';
import { actionIn, type Catalogue, type Entry } from './catalogue.ts';
import { actionId } from './check-action.ts';
import { referenceIn } from './check-contract.ts';
import type { Draft } from './draft.ts';
import { fieldsOf, holdsDigest } from './fields.ts';
import { implemented, mergeContracts } from './merge.ts';
import { jqOf } from './shortcuts.ts';

/** The system that each implementation makes of its abstract one. It is built when a host first needs it. */
export const boundSystems = new WeakMap<Implementation, () => System>();

const partsByWhole = new WeakMap<Catalogue, Map<string | undefined, Entry[]>>();

/** For a definition that has passed its checks. */
export function buildSystem(
  { definition, draft, fields = fieldsOf(definition) }: Entry,
  drafts: readonly Draft[],
  catalogue: Catalogue,
): System {
  const name = definition.system;
  const actionsOf = ({ actions = {}, needs }: SystemDefinition, implementer?: Draft): System['actions'] =>
    new Map(
      Object.entries(actions).map(([action, written]) => {
        const isOwn = implementer && actionIn(implementer.definition, action);
        const { place } = isOwn ? implementer : draft;
        // What a system cannot be observed without, its actions cannot run without.
        const whole = needs ? { ...written, pre: mergeContracts(needs, written.pre) } : written;
        return [
          action,
          { ...buildAction(name, action, whole, catalogue), source: place.at('actions', action).key.source },
        ];
      }),
    );
  const implementations: Implementation[] = [];
  const system: System = {
    name,
    definition,
    written: [draft, ...drafts.filter((each) => each.definition.implements === name)].flatMap((each) => each.written),
    fields,
    actions: actionsOf(definition),
    queries: new Map(
      Object.entries(definition.queries ?? {}).map(([query, written]) => [
        query,
        Object.assign(deferQuery(jqOf(written)), { source: draft.place.at('queries', query).key.source }),
      ]),
    ),
    enumerable: definition.enumerable ?? true,
    ...(definition.only_on !== undefined && { onlyOn: deferQuery(definition.only_on) }),
    implementations,
    source: draft.place.at('system').source,
  };
  for (const implementer of drafts.filter((each) => each.definition.implements === name)) {
    const implementation = buildImplementation(implementer);
    const build = (): System => {
      const merged = implemented(definition, implementer.definition);
      return {
        ...system,
        enumerable: merged.enumerable ?? true,
        definition: merged,
        actions: actionsOf(merged, implementer),
        implementation: implementation.name,
      };
    };
    let bound: System | undefined;
    implementations.push(implementation);
    boundSystems.set(implementation, () => {
      bound ??= build();
      return bound;
    });
  }
  return system;
}

function buildImplementation({ definition, place }: Draft): Implementation {
  const platform = definition.platform === undefined ? undefined : deferQuery(definition.platform);
  const locate: Implementation['locate'] = (path, part) =>
    (part === 'key' ? place.at(...path).key : place.at(...path)).source;
  return { name: definition.system, definition, platform, locate, source: locate(['system']) };
}

function buildAction(system: string, name: string, written: ActionDefinition, catalogue: Catalogue): Action {
  const { params = {}, pre = {}, post = {}, during = {}, guard, run } = written;
  const steps = written.steps?.map((step) => ({ ...step, action: actionId(step.action, system) }));
  const digests = digestParams(written, catalogue);
  const lets = Object.entries(written.let ?? {});
  return {
    id: `${system}.${name}`,
    system,
    name,
    definition: steps ? { ...written, steps } : written,
    params: new Map(
      Object.entries(params).map(([param, schema]) => [param, buildParam(param, schema, digests.has(param))]),
    ),
    pre,
    post,
    during,
    guard: guard === undefined ? undefined : deferQuery(guard),
    lets: new Map(lets.map(([key, value]) => [key, typeof value === 'string' ? deferQuery(value) : value])),
    disturbs: withParts(written.disturbs ?? [], catalogue),
    abstract: run === undefined && steps === undefined,
  };
}

function buildParam(name: string, schema: Schema, takesDigest: boolean): Param {
  return {
    name,
    schema,
    optional: schema['x-optional'] === true,
    ...(schema.default === undefined ? {} : { default: schema.default }),
    spares: elementsOf(schema['x-spare']),
    accepts: (value) => (takesDigest && typeof value === 'string') || conforms(schema, value),
  };
}

function digestParams({ params, pre, post }: ActionDefinition, catalogue: Catalogue): Set<string | undefined> {
  const names = new Set<string | undefined>();
  for (const [system, clauses] of params ? [pre, post].flatMap((contract) => Object.entries(contract ?? {})) : []) {
    for (const [field, value] of Object.values(clauses).flatMap((fields) => Object.entries(fields))) {
      if (holdsDigest(catalogue.get(system)?.fields?.get(field))) names.add(referenceIn(value));
    }
  }
  return names;
}

function withParts(systems: readonly string[], catalogue: Catalogue): string[] {
  const parts = entry(partsByWhole, catalogue, () =>
    groupBy([...catalogue.values()], ({ definition }) => definition.part_of?.system),
  );
  const all = new Set(systems.map((text) => text.replace(/:.*/s, '')));
  for (const whole of all) for (const { definition } of parts.get(whole) ?? []) all.add(definition.system);
  return [...all];
}
