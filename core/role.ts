import type { Schema } from './definition.ts';
import type { Json } from './json.ts';
import type { Amount } from './rollout.ts';
import type { Values } from './typing/values.ts';

/** What any goal may carry beside its system's fields. */
type GoalKeys = {
  readonly when?: boolean | string | readonly (boolean | string)[];
  readonly for_each?: string | readonly Json[] | { readonly [name: string]: string | readonly Json[] };
  readonly in_order?: boolean;
  readonly let?: { readonly [name: string]: Json };
  readonly known_as?: string;
  readonly refuse?: string;
  readonly requires?: string | readonly string[];
  readonly priority?: number | string;
  readonly on_revoke?: Json;
};

/** As in JSON, a key whose value is `undefined` is left out. */
type Data = Json | undefined | readonly Data[] | { readonly [key: string]: Data };

type Goal = string | (GoalKeys & { readonly [field: string]: Data });

/** Any value may be a template, or a condition such as `{$min: 2}`. */
type GoalOn<Fields> =
  | string
  | (GoalKeys & {
      readonly [Name in keyof Fields]?: Fields[Name] | string | { readonly [operator: `$${string}`]: Data } | undefined;
    });

type KnownGoals = {
  readonly [System in keyof Ordain.Goals]?:
    | { readonly [key: string]: GoalOn<Ordain.Goals[System]> | readonly GoalOn<Ordain.Goals[System]>[] | undefined }
    | undefined;
};

/** Goals, by system and key. The fields are typed for the built-in systems, and for those of `ordain types`. */
export interface RoleState extends KnownGoals {
  readonly [system: string]: { readonly [key: string]: Goal | readonly Goal[] | undefined } | undefined;
}

type Schemas = { readonly [name: string]: Schema };

/** A role, with the keys that its YAML file has. */
export interface RoleDefinition<Params extends Schemas = Schemas> {
  readonly name?: string;
  readonly description?: string;
  readonly params?: Params;
  readonly defaults?: { readonly [name: string]: Data };
  readonly vars?: readonly { readonly [key: string]: Data }[];
  readonly roles?: { readonly [id: string]: Data };
  /** What a function returns is final: its texts are no templates. */
  readonly state?: RoleState | ((params: Values<Params, never>) => RoleState);
  /** By host pattern. */
  readonly delegate?: {
    readonly [pattern: string]: { readonly state?: RoleState; readonly while_changing?: RoleState };
  };
  readonly always?: { readonly [name: string]: string };
  readonly checks?: { readonly [name: string]: Data };
  readonly rollout?: {
    readonly serial?: Amount;
    readonly max_fail?: Amount;
    readonly atomic?: boolean;
    readonly requires?: string | readonly string[];
  };
  readonly login?: { readonly port?: number | string; readonly user?: string };
}

/** Declares a role in TypeScript. A function as its `state` gets the parameters, typed from their schemas. */
export function defineRole<const Params extends Schemas = Record<never, Schema>>(
  role: RoleDefinition<Params>,
): RoleDefinition<Params> {
  return role;
}
