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
   * Release what is no longer declared, as --prune does.
   */
  prune?: boolean;
  /**
   * How many transactions each host keeps, and for how many days.
   */
  history?: {
    keep?: number;
    days?: number;
  };
}
