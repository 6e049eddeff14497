import type { Pace, Quorum, Requirement, RoleRollout } from '../../core/rollout.ts';
import type { HostReport, HostStatus } from '../report.ts';

// All of this is plain JSON with its secrets masked, so that a rollout can be steered from afar.

/** What is known of a rollout before any host is asked. */
export interface Brief {
  /** Those that may be changed. */
  readonly hosts: readonly string[];
  /** Those that are only looked at: they count for an invariant, or have a required role. */
  readonly outsiders: readonly string[];
  readonly forks: number;
  /** From the command line. Each part wins over what roles say. */
  readonly pace: Pace;
  readonly tiers: boolean;
  /** It applies roles, as against taking something back. */
  readonly declares: boolean;
  readonly requirements: readonly Requirement[];
  readonly invariants: readonly Quorum[];
}

/** Whether a host helps an invariant: for `at_least` it passes the test, for `at_most` it is known to fail it. */
export interface Standing {
  readonly before: boolean;
  /** In every state on the way, the first and the last included. */
  readonly during: boolean;
  readonly after: boolean;
  /** It was planned as helping, and can no longer be asked. It does not count, and yet its change may cost a host. */
  readonly unsure?: boolean;
  /** Why it may not help on the way, or does not now: "step 2, app.stop on app:a". */
  readonly because?: string;
}

export interface RolePart {
  readonly name: string;
  /** What the run does with it. `leaving` covers an undo of its last change; `held` is left as it is. */
  readonly part: 'applied' | 'leaving' | 'held';
  /** The plan has steps for it. */
  readonly changes?: boolean;
  /** It leaves, and the inventory gives it to no host. */
  readonly last?: boolean;
  /** Of the last: a role that the inventory still assigns, and that requires it, as "shop on web1". */
  readonly wantedBy?: string;
  readonly rollout?: RoleRollout;
}

export interface HostSummary {
  readonly name: string;
  /** `claims` changes only the ledger. An `unfit` host cannot get its `applied` roles in this run. */
  readonly work: 'steps' | 'claims' | 'none' | 'unfit';
  /** Of an unfit host, as a clause: "cannot be reached". */
  readonly trouble?: string;
  readonly roles: readonly RolePart[];
  /** It is built as an image, which leaves out a part of its roles, so it is no canary. */
  readonly image?: boolean;
  /** The hosts on which it has goals. */
  readonly delegates: readonly string[];
  /** Those of them on which none of its lasting goals stays. */
  readonly deserted?: readonly string[];
  /** One for each of the brief's invariants; null where the host is none of that one's. */
  readonly standings: readonly (Standing | null)[];
  /** What in its plan cannot be undone. */
  readonly irreversible: readonly string[];
}

export interface HostPlan {
  readonly summary: HostSummary;
  readonly report: HostReport;
  /** Of what the plan does and relies on, where there is something to run. */
  readonly fingerprint?: string;
}

export interface HostResult {
  readonly report: HostReport;
  /** For each of the brief's invariants, whether the host was seen to help it afterwards. Null where nobody looked. */
  readonly helps?: readonly (boolean | null)[];
}

/** What a rollout does with one host. A host's trouble is told in its report, and is not thrown. */
export interface HostOperations {
  /** Throws `InputError` for bad input. */
  plan(host: string): Promise<HostPlan>;
  /** For an outsider. It takes no lock, and leaves nothing there. */
  look(host: string): Promise<HostSummary>;
  /** Asked before a host is taken out of service. It gives fresh summaries of some of these idle hosts, or of none. */
  recount?(hosts: readonly string[]): Promise<readonly HostSummary[]>;
  /** Runs the host's plan, if that still has this fingerprint. */
  run(host: string, fingerprint: string): Promise<HostResult>;
  /** Takes back a committed transaction, even after an interruption. Its report is `changed` if that was done. */
  undo(host: string, transaction: string): Promise<HostResult>;
}

/** Every host, before any is changed. */
export interface Survey {
  /** In the order of the brief's hosts. */
  readonly plans: readonly HostPlan[];
  readonly outsiders: readonly HostSummary[];
}

/** A host, as far as the order goes. It waits for every host that `gives` one of its `waits`; the two never meet. */
export interface Task extends Pick<HostSummary, 'name' | 'work' | 'standings'> {
  readonly gives: readonly string[];
  readonly waits: readonly string[];
  /** Numbers in the rollout's `windows` and `tolerances`. */
  readonly windows: readonly number[];
  readonly tolerances: readonly number[];
  /** What its change puts to the test. While one of these has not succeeded on any host, the host is a canary. */
  readonly trials: readonly string[];
}

/** A number of hosts that a role sets or, without one, a flag. */
export interface Bound {
  readonly role?: string;
  readonly hosts: number;
}

/** All that the scheduler knows. */
export interface Rollout {
  readonly forks: number;
  readonly tasks: readonly Task[];
  /** How many of their hosts change at once. */
  readonly windows: readonly Bound[];
  /** How many of their hosts may fail. */
  readonly tolerances: readonly Bound[];
  readonly atomic: boolean;
  /** For each invariant, how many hosts must help it. */
  readonly needs: readonly number[];
}

export interface Attempt extends Pick<HostResult, 'helps'> {
  readonly host: string;
  readonly status: HostStatus | 'running';
  /** It was changed, and then seen not to help an invariant as planned. That counts as a failure. */
  readonly fell?: boolean;
  /** It has a transaction that can be undone. */
  readonly committed?: boolean;
}

/** What has happened so far. A host that the scheduler passed over is entered as `skipped`. */
export interface Course {
  readonly runs: readonly Attempt[];
  readonly undos: readonly Attempt[];
  readonly interrupted: boolean;
}

export type Reason =
  | { readonly kind: 'interrupted' }
  /** More hosts failed than this tolerance allows. */
  | { readonly kind: 'halted'; readonly tolerance: number; readonly failed: readonly string[] }
  | { readonly kind: 'held_back'; readonly tag: string; readonly by: string }
  /** The host would take this invariant below its need; `helping` hosts help it. */
  | { readonly kind: 'invariant'; readonly invariant: number; readonly helping: number }
  | { readonly kind: 'circle'; readonly tag: string; readonly by: string };

export interface Passed {
  readonly host: string;
  readonly reason: Reason;
}

/** What to do now. With nothing to do and no host running, the rollout is over. */
export interface Moves {
  readonly start: readonly string[];
  readonly skip: readonly Passed[];
  readonly undo: readonly string[];
  /** Hosts that an atomic rollout would undo, and must leave changed. */
  readonly leave: readonly Passed[];
}
