import type { ActionDefinition, SystemDefinition } from '../definition.ts';
import type { Field } from '../system.ts';
import { checkQuery, type QueryContext } from './check-query.ts';
import type { Draft } from './draft.ts';
import type { Place } from './place.ts';

export interface Entry {
  readonly definition: SystemDefinition;
  /** Undefined where its `state` has faults: then no field can be called unknown. */
  readonly fields?: ReadonlyMap<string, Field>;
  readonly draft: Draft;
}

/** The systems that a definition may name. Implementations are not among them. */
export type Catalogue = ReadonlyMap<string, Entry>;

export function lookUp(catalogue: Catalogue, name: string, place: Place): Entry | undefined {
  const found = catalogue.get(name);
  if (!found) place.unknown('system', name, catalogue.keys());
  return found;
}

export function actionIn({ actions = {} }: SystemDefinition, name: string): ActionDefinition | undefined {
  return Object.hasOwn(actions, name) ? actions[name] : undefined;
}

export function checkJq(text: string, context: QueryContext, place: Place): void {
  for (const { kind, message, hint } of checkQuery(text, context)) place.fault(kind, message, hint);
}
