import type { ActionDefinition, Contract, Schema, SystemDefinition, WrittenSystem } from './definition.ts';
import type { Source } from './diagnostics.ts';
import type { Json } from './json.ts';
import type { Query } from './query.ts';
import type { Address, Fields } from './state.ts';

/** A field of a system's state, with its `x-` keywords read. */
export interface Field {
  readonly name: string;
  readonly schema: Schema;
  readonly volatile: boolean;
  readonly restore: boolean;
  readonly set: boolean;
  readonly input: boolean;
  readonly watch: boolean;
  readonly secret: boolean;
  /** `x-content`: declared as text, and held in state, goals and arguments as its digest. */
  readonly content: boolean;
  /** `x-script`: never rendered. */
  readonly script: boolean;
  /** JSON Schema's `readOnly`: observed, and no role may declare it. */
  readonly readOnly: boolean;
}

export interface Param {
  readonly name: string;
  readonly schema: Schema;
  readonly optional: boolean;
  readonly default?: Json;
  readonly spares: readonly Json[];
  /** Whether its schema allows the value. One that fills a watch or content field takes any digest. */
  accepts(value: Json): boolean;
}

export interface Action {
  /** `system.action`. */
  readonly id: string;
  readonly system: string;
  readonly name: string;
  /** With the bodies of the host's implementation, where the system is abstract. */
  readonly definition: ActionDefinition;
  readonly params: ReadonlyMap<string, Param>;
  readonly pre: Contract;
  readonly post: Contract;
  readonly during: Contract;
  readonly guard?: Query;
  /** In order: each sees the parameters and those before it. A query's first output counts. */
  readonly lets: ReadonlyMap<string, Query | ((args: Fields) => Json)>;
  /** Every system that it disturbs, those that are `part_of` one included. */
  readonly disturbs: readonly string[];
  /** It has neither `run` nor `steps` on this host. */
  readonly abstract: boolean;
  /** Those of its system. */
  readonly settings?: Fields;
  readonly source?: Source;
}

/** A checked and compiled system. */
export interface System {
  readonly name: string;
  /** With the observer of the host's implementation, where the system is abstract. */
  readonly definition: SystemDefinition;
  /** Its own definition, its extensions and its implementations, as their files have them. */
  readonly written: readonly WrittenSystem[];
  /** `exists` is among them. */
  readonly fields: ReadonlyMap<string, Field>;
  readonly actions: ReadonlyMap<string, Action>;
  readonly queries: ReadonlyMap<string, Query & { readonly source?: Source }>;
  readonly enumerable: boolean;
  /** Where its own observer and bodies work, if not everywhere. */
  readonly onlyOn?: Query;
  /** Every implementation that there is for it, whether or not it suits the host. */
  readonly implementations: readonly Implementation[];
  /** The one chosen for the host. */
  readonly implementation?: string;
  /** That implementation's settings on this host, with their defaults. */
  readonly settings?: Fields;
  readonly source?: Source;
}

export interface Implementation {
  readonly name: string;
  readonly definition: SystemDefinition;
  readonly platform?: Query;
  readonly source?: Source;
  /** Where a part of its definition is written. */
  locate(path: readonly (string | number)[], part?: 'key' | 'value'): Source | undefined;
}

/** Whether it is made of other systems' goals, and has no bodies. */
export function givesGoals({ definition }: Pick<Implementation, 'definition'>): boolean {
  return definition.implements !== undefined && (definition.state !== undefined || definition.compose !== undefined);
}

/** An implementation that is picked by name, whatever the facts say. */
export interface Choice {
  readonly use: string;
  readonly settings: Fields;
  /** Another implementation that manages the very same things, whose claims it takes over. */
  readonly replaces?: string;
}

export type Choices = { readonly [system: string]: Choice };

/** An implementation's settings as the variables of a script. */
export function settingVariables(settings: Fields = {}): Record<string, string> {
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) =>
      value === null ? [] : [[`setting_${name}`, typeof value === 'string' ? value : JSON.stringify(value)]],
    ),
  );
}

export type Systems = ReadonlyMap<string, System>;

/** The key of the one resource of the system that holds the facts. */
export const FACTS_KEY = 'self';

/** The fact that is true where nothing is to be started. */
export const IMAGE_FACT = 'is_image';

export function factsAddress(systems: Systems): Address | undefined {
  for (const system of systems.values()) if (system.definition.facts) return { system: system.name, key: FACTS_KEY };
  return undefined;
}

/** Whether it is one of the facts that no action changes. */
export function isFixedFact(system: System | undefined, field: string | undefined): boolean {
  const fact = system?.definition.facts && field !== undefined ? system.fields.get(field) : undefined;
  return fact?.readOnly === true && !('x-follows' in fact.schema);
}

export function isSetField(system: System | undefined): (field: string) => boolean {
  return (field) => system?.fields.get(field)?.set ?? false;
}

/** The resource of which one with these inputs edits a part. */
export function wholeOf(system: System | undefined, inputs: Fields): Address | undefined {
  const partOf = system?.definition.part_of;
  const whole = partOf && !(partOf.key in inputs) ? partOf.otherwise : partOf;
  const key = whole && inputs[whole.key];
  return whole && typeof key === 'string' ? { system: whole.system, key } : undefined;
}

/** Where an implementation is chosen, in words. */
export function whereUsed({ platform, follows, system }: SystemDefinition): string {
  if (follows !== undefined) return `wherever \`${follows}\` has \`${system}\``;
  if (platform === undefined) return 'where no other suits';
  return platform === 'false' ? 'only where the inventory chooses it' : `where \`${platform}\``;
}
