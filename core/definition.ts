import type { Json, JsonObject } from './json.ts';
import type { Script } from './script.ts';
import type { Fields, Resource, Unknown } from './state.ts';

/** JSON Schema, with Ordain's `x-` keywords. */
export type Schema = JsonObject;

/**
 * `system → key → field → value`. `$name` as a key or as a value stands for a parameter or a `let` value;
 * a key that is bound to a list stands for each of its elements. `$$` starts a text that begins with `$`.
 */
export type Contract = { readonly [system: string]: { readonly [key: string]: Fields } };

/** One step, as its body sees it. */
export interface Call {
  /** The parameters that are bound, and the `let` values. */
  readonly args: Fields;
  /** The resource that the step is about, as observed just before it. */
  readonly before: Resource;
  /** What the observer returned as that resource's `$detail`. */
  readonly detail: unknown;
  /** Why that resource is unknown, if an earlier step has made it so. */
  readonly obstacle?: string;
  /** The implementation's, where it has any. */
  readonly settings?: Fields | undefined;
}

/** A script, or a function that returns one. A `batch` action's function gets all its ready steps at once. */
export type Body = string | ((call: Call, ...others: Call[]) => Script | string);

export interface ActionDefinition {
  readonly description?: string;
  /** JSON Schema each. One marked `x-optional` that nothing binds drops its clauses. */
  readonly params?: { readonly [name: string]: Schema };
  readonly pre?: Contract;
  readonly post?: Contract;
  /** What holds for a moment while it runs, as a restart passes through not running. Invariants must allow it. */
  readonly during?: Contract;
  readonly guard?: string;
  /** What to tell the user when the guard is false. `$name` stands for a parameter or a `let` value. */
  readonly refusal?: string;
  /** jq on the state, or a function of the arguments and earlier values. Null drops the value's clauses. */
  readonly let?: { readonly [name: string]: string | ((args: Fields) => Json) };
  /** What `guard` and `let` read, as `system` or `system:key`, where their paths do not tell. */
  readonly reads?: readonly string[];
  readonly run?: Body;
  readonly steps?: readonly { readonly action: string; readonly args?: Fields }[];
  readonly save?: Body;
  readonly undo?: Body;
  /** Runs at the very end of a rollback, once every step is undone: a service then starts with its old files. */
  readonly settle?: Body;
  /** The text that the step changes, as it is and as it will be, for the plan's diff. */
  readonly preview?: (call: Call) => { readonly before: string; readonly after: string };
  /**
   * Inputs for the goal that will one day restore the subject, asked for just before Ordain first writes it.
   * `siblings` is what the ledger remembers for the other claimed parts of the same whole.
   */
  readonly remember?: (call: Call, siblings: readonly Fields[]) => Fields;
  /** For which arguments `undo` has nothing to offer. */
  readonly irreversible?: (args: Fields) => boolean;
  readonly declared_only?: boolean;
  readonly destroys?: boolean;
  /** Its `run` reboots the host. It comes after the commit, and its `timeout` is the time that the host has to return. */
  readonly reboots?: boolean;
  /** Each a system, or `system:$name` for that key and the keys under it (`KEY/...`), if it is bound. */
  readonly disturbs?: readonly string[];
  readonly batch?: boolean;
  readonly user?: string;
  readonly cwd?: string;
  readonly timeout?: string | number;
}

export interface ObserveRequest {
  /** Empty when `all` is asked for and no goal names a key. */
  readonly keys: readonly string[];
  /** Every resource of the system is wanted, beside `keys`. */
  readonly all: boolean;
  /** The `x-input` fields of the key's goal. */
  inputs(key: string): Fields;
  /** What the goal on any key of this system asks for, if it has one. An observer may skip what is not asked. */
  wanted(key: string): Fields | undefined;
  /** The implementation's, where it has any. */
  readonly settings?: Fields | undefined;
}

/** A resource's fields. `$detail` is no part of the state: it is handed to the bodies, and never shown. */
export type Observed = { readonly [field: string]: unknown };

/** Observing is one script for all keys, and a pure parser. */
export interface Observer {
  script(request: ObserveRequest): Script | string;
  /** A key that is left out is absent. Keys that were not asked for may be added, to save a round trip. */
  parse(output: Buffer, request: ObserveRequest): Iterable<readonly [string, Observed | Unknown]>;
}

/** A goal's key and its fields, inputs included. Content fields hold digests by now. */
export interface Declared {
  readonly key: string;
  readonly fields: Fields;
}

/** What an image can hold of a goal. */
export interface InImage {
  /** The fields and inputs that stand. Without them, the whole goal is left out. */
  readonly fields?: Fields;
  /** For the plan, after the goal's address: "is not started". */
  readonly omitted?: string;
  /** A program stays down that its role's checks may ask for, so they are not run. */
  readonly idle?: boolean;
}

/** One thing in a folder of the role. An `x-folder` input holds these, by relative path. */
export type FolderEntry = {
  readonly type: 'file' | 'directory' | 'link';
  /** Its permission bits on the controller. */
  readonly mode: number;
  /** A digest, fit for a content field. */
  readonly content?: string;
  readonly target?: string;
};

/** Thrown by `normalize` for a goal that the system cannot hold. */
export class GoalError extends Error {
  constructor(
    message: string,
    readonly at: { readonly field?: string; readonly hint?: string } = {},
  ) {
    super(message);
  }
}

/** Not `instanceof`: a user's system may have its `GoalError` from another copy of the package. */
export function isGoalError(error: unknown): error is GoalError {
  return error instanceof Error && 'at' in error && typeof error.at === 'object' && error.at !== null;
}

/** A query that the host can answer faster than it can be observed. `jq` says what it means. */
export interface NamedQuery {
  readonly description?: string;
  readonly jq: string;
  /** A script that prints what `jq` would give, as JSON. It gets the query's variables. */
  readonly run?: string;
  /** Gives the answer from what `run` printed, where that is not JSON. */
  readonly parse?: (output: string, variables: Fields) => Json;
}

type Given = { readonly [system: string]: { readonly [key: string]: Json } };

/** One resource's way through some states, along which `ordain verify` tries the actions. */
export interface Example {
  readonly key: string;
  /** What is set up first, written as a role's `state`; or several such, in turn. */
  readonly given?: Given | readonly Given[];
  /** Goals on the key, in order, each as a role would write it: fields and inputs, `present` or `absent`. */
  readonly states?: readonly (Fields | 'present' | 'absent')[];
}

/** A resource, as an implementation that gives goals sees it. */
export interface Composed extends Declared {
  readonly settings: Fields;
  readonly facts: Fields;
  /** Every resource of the system that is declared for the host, this one among them. */
  readonly all: readonly Declared[];
}

/** As in a role, except that no text in it is rendered. A key whose value is undefined is left out. */
export interface Parts {
  readonly state: { readonly [system: string]: { readonly [key: string]: unknown } };
  readonly checks?: { readonly [name: string]: unknown };
}

export interface SystemDefinition {
  readonly system: string;
  readonly description?: string;
  /** In an implementation, the goals on other systems that each resource is made of, as in a role. */
  readonly state?: Schema;
  /** Beside an implementation's `state`, as in a role. */
  readonly checks?: JsonObject;
  /** In place of an implementation's `state` and `checks`. The fields have their defaults. It may throw `GoalError`. */
  readonly compose?: (resource: Composed) => Parts;
  readonly observe?: string | Observer;
  /** Gives a goal its canonical key and fields, or throws `GoalError`. */
  readonly normalize?: (goal: Declared) => Declared;
  /** The goals that a normalised one stands for, on any system. It stays a goal itself only if it is among them. */
  readonly expand?: (goal: Declared) => readonly (Declared & { readonly system: string })[];
  /** Takes from a normalised goal what only a host that has booted can hold. */
  readonly inImage?: (goal: Declared) => InImage;
  /** A script that prints the bytes of a resource's content field, for diffs. It gets the key as `$1`. */
  readonly content?: string;
  /** For `capture --recursive`: a script that prints the keys that lie inside the key in `$1`, each ended by NUL. */
  readonly inside?: string;
  /** Whether the host keeps a key's content from its users, so that `capture` takes it for a secret. */
  readonly confidential?: (key: string, observed: (key: string) => Fields | undefined) => boolean;
  /** It serves other systems' contracts, and is not for roles: lists and completions leave it out. */
  readonly internal?: boolean;
  /** What a resource that Ordain made goes back to, in a field that no role claims any more. Else the schema's defaults. */
  readonly unclaimed?: (resource: Resource, facts: Fields) => Fields;
  /** What sort of thing these fields describe, where a key can hold several. A thing of another kind is another thing. */
  readonly kindOf?: (fields: Fields) => Json | undefined;
  /** Tells a part from the others of its whole, where several keys can lead to the same one. */
  readonly identify?: (fields: Fields) => Json | undefined;
  /** Words that a role may write for a whole goal, as it may `present`. */
  readonly shorthands?: { readonly [word: string]: Fields };
  readonly queries?: { readonly [name: string]: string | NamedQuery };
  readonly actions?: { readonly [name: string]: ActionDefinition };
  readonly examples?: readonly Example[];
  readonly needs?: Contract;
  /** Systems whose resources come after this one's, and go before them, without a role saying so. */
  readonly precedes?: readonly string[];
  /** The system of the whole, the input that holds its key, and the fields of the whole that a part edits. */
  readonly part_of?: {
    readonly system: string;
    readonly key: string;
    readonly fields?: readonly string[];
    /** The whole of a resource whose goal lacks the input `key`. */
    readonly otherwise?: { readonly system: string; readonly key: string };
  };
  readonly enumerable?: boolean;
  /** On the controller, its observer and bodies may be async functions that do the work themselves. */
  readonly runs_on?: 'host' | 'controller';
  /** Its one resource holds the host's facts. */
  readonly facts?: boolean;
  /** The system to which it adds actions, queries and shorthands; with `implements`, the implementation. */
  readonly extends?: string;
  readonly implements?: string;
  /** A jq test on the facts. */
  readonly platform?: string;
  /** A jq test on the facts. Where it fails, the system's own observer and bodies are not used. */
  readonly only_on?: string;
  /** JSON Schema of what the inventory may set when it chooses this implementation. Scripts get `setting_NAME`. */
  readonly settings?: Schema;
  /** A system: this implementation is used wherever that one's of the same name is, and with its settings. */
  readonly follows?: string;
  /** What to tell the user when a resource is needed and no action can bring it about. `$key` stands for its key. */
  readonly advice?: string;
}

/** A definition as its file has it, where `normalize` may be jq. */
export type WrittenSystem = Omit<SystemDefinition, 'normalize'> & {
  readonly normalize?: SystemDefinition['normalize'] | string;
};

/** For the built-in systems, which are put together from shared parts. Users get the one in `typing/`. */
export function defineSystem<const Definition extends SystemDefinition>(definition: Definition): Definition {
  return definition;
}
