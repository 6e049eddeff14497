import type { Json, JsonObject } from '../json.ts';

// Each of these is open: the built-in systems add their entries, and `ordain types` adds a project's.
declare global {
  namespace Ordain {
    /** By system: the fields that a resource is observed to have, and that contracts may name. */
    interface States {}
    /** By system: the fields and inputs that a role may declare. */
    interface Goals {}
    /** By `system.action`: the parameters. */
    interface Actions {}
    /** By role: the arguments of an assignment. */
    interface Roles {}
  }
}

/** The values that a JSON Schema allows, as far as a type can say that. */
export type ValueOf<Schema> = Schema extends { readonly const: infer Only }
  ? Only
  : Schema extends { readonly enum: readonly (infer Option)[] }
    ? Option
    : Schema extends { readonly type: infer Type }
      ? OfType<Type extends readonly (infer Each)[] ? Each : Type, Schema>
      : Schema extends { readonly anyOf: readonly (infer Option)[] } | { readonly oneOf: readonly (infer Option)[] }
        ? ValueOf<Option>
        : Json;

type OfType<Type, Schema> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends 'array'
    ? readonly ValueOf<Part<Schema, 'items'>>[]
    : Type extends 'object'
      ? MapOf<Schema>
      : Json;

interface Scalars {
  string: string;
  integer: number;
  number: number;
  boolean: boolean;
  null: null;
}

type MapOf<Schema> = Schema extends { readonly properties: infer Properties }
  ? Values<
      Properties,
      Exclude<keyof Properties, Schema extends { readonly required: readonly (infer R)[] } ? R : never>
    >
  : Schema extends { readonly additionalProperties: infer Each extends object }
    ? { readonly [key: string]: ValueOf<Each> }
    : JsonObject;

/** A map with a value for each of `Schemas`, of which those named by `Optional` may be left out. */
export type Values<Schemas, Optional = keyof Schemas> = Flat<
  { readonly [Name in keyof Schemas as Exclude<Name, Optional>]: ValueOf<Schemas[Name]> } & {
    readonly [Name in keyof Schemas as Extract<Name, Optional>]?: ValueOf<Schemas[Name]>;
  }
>;

/** The names of those of `Schemas` that have the keywords of `Mark`. */
export type Marked<Schemas, Mark> = {
  [Name in keyof Schemas]: Schemas[Name] extends Mark ? Name : never;
}[keyof Schemas];

export type Part<Whole, Key extends PropertyKey, Otherwise = unknown> = Key extends keyof Whole
  ? Whole[Key]
  : Otherwise;

/** The same map, as one type that an editor spells out. */
export type Flat<T> = { [Key in keyof T]: T[Key] } & {};

export type Empty = Record<never, never>;

type Inputs = { readonly 'x-input': true } | { readonly 'x-template': string } | { readonly 'x-source': string };
type FieldsIn<State> = Part<State, 'properties', Empty> & { readonly exists: { readonly type: 'boolean' } };

/** The fields of a resource of a system with this `state`. */
export type StateOf<State> = Values<Omit<FieldsIn<State>, Marked<FieldsIn<State>, Inputs>>>;

/** The fields and inputs that a role may declare for a system with this `state`. */
export type GoalOf<State> = Values<Omit<FieldsIn<State>, Marked<FieldsIn<State>, { readonly readOnly: true }>>>;

/** The arguments of an action with these `params`. */
export type ArgsOf<Params> = Values<Params, Marked<Params, { readonly 'x-optional': true }>>;
