// Generated from schemas/project.schema.json by `npm run generate`. Do not edit.

/**
 * ordain.yaml, which marks the root of a project.
 */
export interface ProjectFile {
  /**
   * Use letters, digits, "_", "." and "-". Hosts record their claims under this name.
   */
  name: string;
  /**
   * Inventory files or folders, relative to this file.
   */
  inventory?: string | string[];
  /**
   * Installed npm packages whose systems and roles the project uses.
   */
  packages?: string[];
  /**
   * Release what is no longer declared, as --prune does.
   */
  prune?: boolean;
  /**
   * Further ways to reach a host, by the name that ansible_connection gives.
   */
  channels?: {
    [k: string]: {
      /**
       * A program and its arguments, rendered for each host. The command to run there follows them.
       *
       * @minItems 1
       */
      command: string[];
      /**
       * Variables for that program, rendered for each host. Secrets go here.
       */
      env?: {
        [k: string]: string;
      };
      /**
       * The program takes the command as one line for a shell, as ssh does.
       */
      joins?: boolean;
    };
  };
  /**
   * Invariants across hosts, by name. Hosts change in an order that keeps them.
   */
  always?: {
    [k: string]: {
      /**
       * A host pattern, as for -l.
       */
      hosts: string;
      /**
       * Write a number of hosts, without quotes, or a share such as 50%.
       */
      at_least?: number | string;
      /**
       * Write a number of hosts, without quotes, or a share such as 50%.
       */
      at_most?: number | string;
      /**
       * A jq test on one host's state, or the name of a system's query.
       */
      where: string;
    };
  };
  /**
   * How many transactions each host keeps, and for how many days.
   */
  history?: {
    keep?: number;
    days?: number;
  };
}
