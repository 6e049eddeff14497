// Generated from schemas/system.schema.json by `npm run generate`. Do not edit.

/**
 * What guard and let read, where their paths do not tell.
 */
export type Names = string[];
/**
 * Systems that it may change beyond its contract.
 */
export type Names1 = string[];
/**
 * Systems whose resources come after this one's, and go before them.
 */
export type Names2 = string[];
/**
 * The fields of the whole that a part edits.
 */
export type Names3 = string[];

/**
 * A kind of thing on a host: its state, how to observe it, and the actions that change it.
 */
export interface SystemFile {
  /**
   * A system's name is in lower case, and starts with a letter.
   */
  system: string;
  description?: string;
  /**
   * JSON Schema of one resource. Its properties are the fields. In an implementation: the goals that each resource is made of.
   */
  state?: {
    [k: string]: unknown;
  };
  /**
   * Beside an implementation's state: checks, as in a role.
   */
  checks?: {
    [k: string]: unknown;
  };
  /**
   * A script that gets keys (none means all) and prints {key: state} as JSON.
   */
  observe?: string;
  /**
   * A script that prints the bytes of the content field of the key in $1, for diffs.
   */
  content?: string;
  /**
   * A script that prints the keys that lie inside the key in $1, each ended by NUL, for capture.
   */
  inside?: string;
  /**
   * It serves other systems' contracts: lists leave it out.
   */
  internal?: boolean;
  /**
   * jq from a goal, {key, fields}, to its canonical form; or to {refusal, field}.
   */
  normalize?: string;
  /**
   * Words that a role may write for a whole goal, each with its fields.
   */
  shorthands?: {
    [k: string]: {
      [k: string]: unknown;
    };
  };
  /**
   * Named jq programs.
   */
  queries?: {
    [k: string]: string | Query;
  };
  actions?: {
    [k: string]: Action;
  };
  /**
   * Resources on which ordain verify tries the actions.
   */
  examples?: Example[];
  needs?: Contract1;
  precedes?: Names2;
  part_of?: {
    /**
     * The system of the whole.
     */
    system: string;
    /**
     * The input that holds the key of the whole.
     */
    key: string;
    fields?: Names3;
    /**
     * The whole of a resource whose goal lacks the input key.
     */
    otherwise?: {
      system: string;
      key: string;
    };
  };
  /**
   * False if the observer cannot list all keys.
   */
  enumerable?: boolean;
  /**
   * Where its observer and bodies run. The journal and the ledger are on the host either way.
   */
  runs_on?: 'host' | 'controller';
  /**
   * Its one resource, self, holds the host's facts.
   */
  facts?: boolean;
  /**
   * A jq test on the facts: where its own observer and bodies work.
   */
  only_on?: string;
  /**
   * JSON Schema of what the inventory may set when it chooses this implementation.
   */
  settings?: {
    [k: string]: unknown;
  };
  /**
   * A system: this implementation is used wherever that one's of the same name is.
   */
  follows?: string;
  /**
   * What to tell the user when no action can bring about $key.
   */
  advice?: string;
  /**
   * The system to which it adds actions, queries and shorthands; with implements, the implementation.
   */
  extends?: string;
  /**
   * The abstract system to which it gives an observer and bodies.
   */
  implements?: string;
  /**
   * A jq test on the facts: where this implementation is used.
   */
  platform?: string;
}
export interface Query {
  description?: string;
  /**
   * What the query means.
   */
  jq: string;
  /**
   * A script that prints what jq would give, only faster.
   */
  run?: string;
}
export interface Action {
  description?: string;
  /**
   * The JSON Schema of each parameter.
   */
  params?: {
    [k: string]: unknown;
  };
  pre?: Contract;
  post?: Contract;
  during?: Contract;
  /**
   * A jq test for what pre cannot say.
   */
  guard?: string;
  /**
   * What to tell the user when the guard is false.
   */
  refusal?: string;
  /**
   * Derived values, in jq.
   */
  let?: {
    [k: string]: string;
  };
  reads?: Names;
  run?: string;
  /**
   * @minItems 1
   */
  steps?: {
    action: string;
    args?: {
      [k: string]: unknown;
    };
  }[];
  save?: string;
  undo?: string;
  /**
   * A script for the end of a rollback, once every step is undone.
   */
  settle?: string;
  /**
   * Used only for a goal, never to meet a precondition.
   */
  declared_only?: boolean;
  /**
   * Loses data: used only for an absence that a user declared.
   */
  destroys?: boolean;
  /**
   * Its script reboots the host, after the commit.
   */
  reboots?: boolean;
  disturbs?: Names1;
  /**
   * Its ready steps run as one call.
   */
  batch?: boolean;
  user?: string;
  cwd?: string;
  /**
   * Seconds, or text such as 90s, 5m or 1h.
   */
  timeout?: string | number;
}
/**
 * system, then key, then field, then value.
 */
export interface Contract {
  [k: string]: {
    [k: string]: {
      [k: string]: unknown;
    };
  };
}
export interface Example {
  key: string;
  /**
   * What is set up first, written as a role's state; or several such, in turn.
   */
  given?:
    | {
        [k: string]: {
          [k: string]: unknown;
        };
      }
    | {
        [k: string]: {
          [k: string]: unknown;
        };
      }[];
  /**
   * Goals on the key, in order, each as a role would write it.
   */
  states?: (
    | {
        [k: string]: unknown;
      }
    | ('present' | 'absent')
  )[];
}
/**
 * system, then key, then field, then value.
 */
export interface Contract1 {
  [k: string]: {
    [k: string]: {
      [k: string]: unknown;
    };
  };
}
