import type { Contents } from './contents.ts';
import type { Source } from './diagnostics.ts';
import type { Declaration, Goal, RoleInstance } from './goal.ts';
import type { Json } from './json.ts';
import type { FleetRules } from './rollout.ts';
import type { Secrets } from './secrets.ts';
import type { Resource, Unknown, View } from './state.ts';
import type { Choices, Systems } from './system.ts';
import type { Target } from './target.ts';

/** What rendering sees of the world. Reading past it throws `Unobserved`. */
export interface Outlook {
  readonly view: View;
  /** With this host's implementations chosen. */
  readonly systems: Systems;
  /** Another inventory host's facts; undefined until they are gathered. */
  factsOf(host: string): Resource | Unknown | undefined;
}

/** What users wrote, as the runtime sees it. */
export interface Site {
  /** Whose claims these are: `project:NAME`, or `file:ROLE` for a role that is applied as a file. */
  readonly owner: string;
  /** The folder of the project or of the role file. */
  readonly root: string;
  /** `prune: true` in `ordain.yaml`. */
  readonly prune: boolean;
  /** How many transactions each host keeps in its history, and for how many days. */
  readonly history: { readonly keep: number; readonly days: number };
  /** The hosts that `-l` names. */
  readonly hosts: readonly string[];
  readonly fleet: FleetRules;
  readonly systems: Systems;
  readonly secrets: Secrets;
  /** Grows as hosts are declared. */
  readonly contents: Contents;
  /** For any host of the inventory. */
  target(host: string): Target;
  /** The implementations that the inventory picks for a host. */
  choices(host: string): Choices;
  /** Checks a jq program or a query's name, and gives what runs it on a host. That may throw `Unobserved`. */
  query(text: string): (host: string, outlook: Outlook) => readonly Json[];
  /** Of the roles that the project and its packages have. It reads no role file. */
  roleNames(): readonly string[];
  /** The roles that the inventory assigns to a host. It reads no role file. */
  assignments(host: string): readonly Pick<RoleInstance, 'id' | 'name' | 'assignedAt'>[];
  /** Throws `InputError` with every problem at once, or `Unobserved` with every need at once. */
  declare(host: string, outlook: Outlook): Declaration;
  /** Reads goals that are written as a role's `state`, at `source`, and gives what declares them as `declare` does. */
  goalsIn(state: Json, source: Source, host: string): (outlook: Outlook) => readonly Goal[];
}
