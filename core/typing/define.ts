import type {
  ActionDefinition,
  Call,
  Composed,
  ObserveRequest,
  Parts,
  Schema,
  SystemDefinition,
  WrittenSystem,
} from '../definition.ts';
import type { Json } from '../json.ts';
import type { Script } from '../script.ts';
import type { Fields, Unknown } from '../state.ts';
import type { ContractFor } from './contracts.ts';
import type { ArgsOf, Empty, Flat, GoalOf, Part, StateOf } from './values.ts';

/** The types that all parts of one definition share. */
interface Subject {
  readonly name: string;
  readonly state: object;
  readonly goal: object;
  readonly where?: 'host' | 'controller';
}

/** An implementation or an extension is about another system; any other definition, about itself. */
type SubjectOf<Name extends string, State, Other extends string, Where> = {
  name: [Other] extends [never] ? Name : Other;
  state: ([Other] extends [never] ? StateOf<State> : Part<Ordain.States, Other, Fields>) & object;
  goal: ([Other] extends [never] ? GoalOf<State> : Part<Ordain.Goals, Other, Fields>) & object;
  where: Where;
};

type StatesFor<S extends Subject> = Omit<Ordain.States, S['name']> & { [Name in S['name']]: S['state'] };

type Resource<S extends Subject> = Flat<S['state'] & { readonly exists: boolean }>;

type Operators<Value> = {
  readonly $not?: Value | null | Operators<Value>;
  readonly $in?: readonly (Value | null)[];
} & { readonly [Operator in '$min' | '$max' | '$with' | '$without' | '$exact']?: Value };

/** A role may write a condition, such as `{$min: 2}`, for any field that is state. */
type Wanted<S extends Subject> = {
  readonly [Field in keyof S['goal']]: Field extends Exclude<keyof S['state'], 'exists'>
    ? S['goal'][Field] | Operators<NonNullable<S['goal'][Field]>>
    : S['goal'][Field];
};

interface Declared<S extends Subject> {
  readonly key: string;
  readonly fields: Wanted<S>;
}

interface Request<S extends Subject> extends Omit<ObserveRequest, 'inputs' | 'wanted'> {
  inputs(key: string): Flat<Omit<S['goal'], keyof S['state']>>;
  wanted(key: string): Wanted<S> | undefined;
}

/** The compiler lets a function return keys that nobody expects, so they are looked for here. */
type Without<Keys, Allowed> = [Exclude<Keys, keyof Allowed>] extends [never]
  ? unknown
  : `It returns the unknown field "${Exclude<Keys, keyof Allowed> & string}".`;

/** None of a map that may have any key. */
type KeysOf<Value> = Value extends Unknown ? never : string extends keyof Value ? never : keyof Value;

type Sighting<S extends Subject> = { readonly [Field in keyof S['state']]?: S['state'][Field] | null | undefined } & {
  readonly $detail?: unknown;
};

type Sightings<S extends Subject> = Iterable<readonly [string, Sighting<S> | Unknown]>;

type SightedKeys<Parsed> = Parsed extends Iterable<readonly [string, infer Seen]> ? KeysOf<Seen> : never;

type TypedCall<S extends Subject, Args> = Omit<Call, 'args' | 'before'> & {
  readonly args: Args;
  readonly before: Resource<S>;
};

/** On the controller a function does the work itself. The signal tells it that its time is up. */
type Signalled<Given> = Given & { readonly signal: AbortSignal };

type TypedBody<S extends Subject, Args> = S extends { where: 'controller' }
  ? string | ((call: Signalled<TypedCall<S, Args>>) => unknown)
  : string | ((call: TypedCall<S, Args>, ...others: TypedCall<S, Args>[]) => Script | string);

type Found<S extends Subject> = { readonly [key: string]: Sighting<S> | null };

type Performer<S extends Subject> = S extends { where: 'controller' }
  ? (request: Signalled<Request<S>>) => Found<S> | Promise<Found<S>>
  : never;

/** Of a `let` that holds only functions the compiler sees no names in time, so then any name will do. */
type Derived<Written> = 'let' extends keyof Written
  ? unknown extends Written['let' & keyof Written]
    ? Fields
    : { readonly [Name in keyof Written['let' & keyof Written]]?: Json }
  : Empty;

type ArgsFor<S extends Subject, Name, Written> = Flat<
  Part<Ordain.Actions, `${S['name']}.${Name & string}`, Empty> &
    ArgsOf<Part<Written, 'params', Empty>> &
    Derived<Written>
>;

type Contracts = 'pre' | 'post' | 'during';

interface RefinedAction<S extends Subject, Args> {
  readonly let?: { readonly [name: string]: string | ((args: Args) => Json | undefined) };
  readonly run?: TypedBody<S, Args>;
  readonly save?: TypedBody<S, Args>;
  readonly undo?: TypedBody<S, Args>;
  readonly settle?: TypedBody<S, Args>;
  readonly preview?: (call: TypedCall<S, Args>) => { readonly before: string; readonly after: string };
  readonly remember?: (call: TypedCall<S, Args>, siblings: readonly Fields[]) => Fields;
  readonly irreversible?: (args: Args) => boolean;
}

type TypedAction<S extends Subject, Written, Args> = Omit<ActionDefinition, keyof RefinedAction<S, Args> | Contracts> &
  RefinedAction<S, Args> & {
    readonly [Key in keyof Written as Exclude<Key, Exclude<keyof ActionDefinition, Contracts>>]: Key extends Contracts
      ? ContractFor<Written[Key], StatesFor<S>, Args>
      : `An action has no key "${Key & string}".`;
  };

/** A goal with no conditions in it. */
interface Plain<S extends Subject> {
  readonly key: string;
  readonly fields: S['goal'];
}

interface Refined<S extends Subject> {
  readonly shorthands?: { readonly [word: string]: S['goal'] };
  readonly unclaimed?: (resource: Resource<S>, facts: Fields) => S['state'];
  readonly kindOf?: (fields: S['state']) => Json | undefined;
  readonly identify?: (fields: S['state']) => Json | undefined;
  readonly compose?: (resource: Omit<Composed, 'fields' | 'all'> & Plain<S> & { readonly all: Plain<S>[] }) => Parts;
}

/** Through these, the compiler infers the data in the actions before it types the functions among them. */
type ActionsSeen<Actions> = { readonly [Name in keyof Actions]: ActionSeen<Actions[Name]> };
type ActionSeen<Action> = { readonly [Key in keyof Action]: Key extends 'let' ? LetsSeen<Action[Key]> : Action[Key] };
type LetsSeen<Lets> = { readonly [Name in keyof Lets]: Lets[Name] };

type InheritedNames<S extends Subject, Id = keyof Ordain.Actions> = Id extends `${S['name']}.${infer Name}`
  ? Name
  : never;

type TypedActions<S extends Subject, Actions> = {
  readonly [Name in keyof Actions | InheritedNames<S>]?: TypedAction<
    S,
    Part<Actions, Name>,
    ArgsFor<S, Name, Part<Actions, Name>>
  >;
};

/** A value that is inferred as `Seen` and then held to `Expected` alone, so that messages quote only that. */
type Held<Pending, Seen, Expected> = [Pending] extends [never] ? Seen : NoInfer<Expected>;

type OwnKeys =
  'system' | 'state' | 'implements' | 'extends' | 'needs' | 'actions' | 'observe' | 'normalize' | 'runs_on';

/**
 * Declares a system in TypeScript, with the same keys as in YAML. The types of its state, its parameters and its
 * contracts are inferred from its schemas.
 */
export function defineSystem<
  const Name extends string,
  const State extends Schema = Empty,
  const Actions = Empty,
  const Needs = Empty,
  const Abstract extends string = never,
  const Extended extends string = never,
  const Where extends 'host' | 'controller' = 'host',
  S extends Subject = SubjectOf<Name, State, [Abstract] extends [never] ? Extended : Abstract, Where>,
  Parsed extends Sightings<S> = Sightings<S>,
  Normal extends Declared<S> = Declared<S>,
>(
  definition: Omit<SystemDefinition, OwnKeys | keyof Refined<Subject>> &
    NoInfer<Refined<S>> & {
      readonly system: Name;
      readonly state?: State;
      readonly implements?: Abstract;
      readonly extends?: Extended;
      readonly runs_on?: Where;
      readonly needs?: Held<Name, Needs, ContractFor<Needs, StatesFor<S>, Empty>>;
      readonly actions?: Held<Name, ActionsSeen<Actions>, TypedActions<S, Actions>>;
      readonly observe?:
        | string
        | NoInfer<Performer<S>>
        | {
            readonly script: (request: NoInfer<Request<S>>) => Script | string;
            readonly parse: ((output: Buffer, request: NoInfer<Request<S>>) => Parsed) &
              NoInfer<Without<SightedKeys<Parsed>, Sighting<S>>>;
          };
      readonly normalize?:
        | string
        | (((goal: NoInfer<Declared<S>>) => Normal) & NoInfer<Without<KeysOf<Normal['fields']>, S['goal']>>);
    },
): WrittenSystem & { readonly system: Name } {
  return definition as WrittenSystem & { readonly system: Name };
}
