// Generated from schemas/role.schema.json by `npm run generate`. Do not edit.

export type Goal = ('present' | 'absent') | Template | Fields;
export type Template = string;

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
  /**
   * Goals, by system and key.
   */
  state?: {
    [k: string]: {
      [k: string]: Goal | Goal[];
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
/**
 * The fields of the system, and these keys.
 */
export interface Fields {
  /**
   * A Jinja test, or a list that must all hold.
   */
  when?: boolean | string | unknown[];
  /**
   * A list, or a Jinja expression that gives one.
   */
  for_each?: string | unknown[];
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
