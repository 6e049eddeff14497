// Generated from schemas/role.schema.json by `npm run generate`. Do not edit.

/**
 * A Jinja test, or a list that must all hold.
 */
export type When = boolean | string | unknown[];
/**
 * A list, or a Jinja expression that gives one; or a map from names to such lists, for nested loops.
 */
export type ForEach =
  | string
  | unknown[]
  | {
      [k: string]: unknown;
    };
/**
 * Goals, by system and key.
 */
export type State = {
  [k: string]: {
    [k: string]: Goal | Goal[];
  } | null;
} | null;
export type Goal = ('present' | 'absent') | Template | Fields;
export type Template = string;
/**
 * Goals, by system and key.
 */
export type State1 = {
  [k: string]: {
    [k: string]: Goal | Goal[];
  } | null;
} | null;
/**
 * Goals, by system and key.
 */
export type State2 = {
  [k: string]: {
    [k: string]: Goal | Goal[];
  } | null;
} | null;

/**
 * A role: roles/NAME/role.yaml, or one file anywhere that has a name.
 */
export interface RoleFile {
  /**
   * Use letters, digits, "_", "." and "-".
   */
  name?: string;
  description?: string;
  /**
   * A JSON Schema for each parameter. One without a default is required.
   */
  params?: {
    [k: string]: {
      [k: string]: unknown;
    } | null;
  } | null;
  /**
   * Variables that the inventory may override.
   */
  defaults?: {
    [k: string]: unknown;
  } | null;
  /**
   * Variables that outrank the inventory. Each entry sees those before it.
   */
  vars?: Vars[] | null;
  /**
   * Other roles, as NAME or NAME/INSTANCE, with their arguments.
   */
  roles?: {
    [k: string]:
      | {
          [k: string]: unknown;
        }
      | boolean
      | string
      | null;
  } | null;
  state?: State;
  /**
   * Goals on other hosts, by host pattern. Templates see this host, and the other's name as delegate_host.
   */
  delegate?: {
    [k: string]: {
      state?: State1;
      while_changing?: State2;
    } | null;
  } | null;
  /**
   * jq tests that hold in every state on the way.
   */
  always?: {
    [k: string]: string;
  } | null;
  /**
   * Run after the last step. A failure rolls the transaction back.
   */
  checks?: {
    [k: string]: string | unknown[] | Check;
  } | null;
  /**
   * How a change of the role spreads over its hosts. Flags win over it, and nothing in it is rendered.
   */
  rollout?: {
    /**
     * How many of its hosts change at once, after a canary: a number, or a share such as 25%.
     */
    serial?: number | string;
    /**
     * How many of its hosts may fail before the rollout halts: a number, or a share such as 10%.
     */
    max_fail?: number | string;
    /**
     * Undo the finished hosts if the rollout does not finish.
     */
    atomic?: boolean;
    /**
     * The names of the roles whose hosts change first.
     */
    requires?: string | string[];
  };
  /**
   * Where to log in once the run is done, if the role moves sshd's port or user.
   */
  login?: {
    port?: number | Template;
    /**
     * A user's name does not begin with "-".
     */
    user?: string;
  };
}
export interface Vars {
  /**
   * Variables, rendered with the entries before this one.
   */
  set?: {
    [k: string]: unknown;
  };
  /**
   * A file of variables in vars/. Of a list, the first that exists.
   */
  file?: string | string[];
  /**
   * The one variable that holds all of the file's.
   */
  into?: string;
  /**
   * The file may be missing.
   */
  optional?: boolean;
  when?: When;
  for_each?: ForEach;
  let?: Let;
}
/**
 * Variables that only this entry and its templates see.
 */
export interface Let {
  [k: string]: unknown;
}
/**
 * The fields of the system, and these keys.
 */
export interface Fields {
  when?: When;
  for_each?: ForEach;
  let?: Let;
  /**
   * A second key, for watch and requires, that stands for every goal of this entry. Use letters, digits and "_./-".
   */
  known_as?: string;
  /**
   * Where the goal is switched on, there is no plan, and this says why.
   */
  refuse?: string;
  /**
   * Addresses whose goals are met first.
   */
  requires?: string | string[];
  priority?: number | Template;
  /**
   * "keep", or a state to end in.
   */
  on_revoke?:
    | string
    | {
        [k: string]: unknown;
      };
  [k: string]: unknown;
}
export interface Check {
  /**
   * A TCP port that must take a connection from the host.
   */
  port?: number | Template;
  /**
   * Whose port it is: a name or an address. By default localhost.
   */
  host?: Template;
  /**
   * false demands that the port take no connection.
   */
  open?: boolean | Template;
  /**
   * A URL that must answer a GET from the host.
   */
  http?: string;
  /**
   * The statuses that pass. By default any from 200 to 399.
   */
  status?: (number | number[]) | Template;
  /**
   * One line of text that the body must hold.
   */
  contains?: string;
  headers?: {
    /**
     * A header is one line.
     */
    [k: string]: string;
  };
  validate_certs?: boolean | Template;
  /**
   * A script, or an argument vector.
   *
   * @minItems 1
   */
  run?: string | (string | number)[];
  env?: {
    [k: string]: string | number | boolean;
  };
  user?: string;
  cwd?: string;
  /**
   * Seconds, or text such as 30s or 5m.
   */
  timeout?: string | number;
  /**
   * How long a failing check is tried again.
   */
  within?: string | number;
}
