import type { Problem } from '../core/diagnostics.ts';
import type { Json } from '../core/json.ts';
import type { Pace, Quorum } from '../core/rollout.ts';
import type { Fields } from '../core/state.ts';

// Everything here is plain data with its secrets masked; `--json` prints it as it is.

export const REPORT_FORMAT = 1;

export type HostStatus =
  | 'unchanged'
  | 'planned'
  | 'changed'
  | 'impossible'
  | 'undecided'
  | 'failed'
  | 'rolled_back'
  | 'damaged'
  | 'unreachable'
  | 'locked'
  | 'unknown'
  | 'skipped';

export interface FieldChange {
  readonly address: string;
  readonly field: string;
  /** Null where the resource or the field is absent. A content field holds digests. */
  readonly from: Json;
  readonly to: Json;
}

export interface StepReport {
  readonly id: number;
  readonly action: string;
  readonly args: Fields;
  /** The resource that it is about, under the key that the role wrote. */
  readonly address: string;
  readonly because: readonly string[];
  readonly after: readonly number[];
  readonly changes: readonly FieldChange[];
  /** Unified hunks without a header; or why there are none: a secret, binary data, or its size. */
  readonly diff?: { readonly hunks: string } | { readonly hidden: string };
  readonly irreversible: boolean;
  /** Set once a run has reached it. */
  readonly outcome?: 'done' | 'failed' | 'undone' | 'not_undone';
  /** What a step that was called directly printed. */
  readonly output?: string;
}

/** A goal that is decided only after a step has run. */
export interface DeferredReport {
  readonly address: string;
  readonly after: number;
  readonly reason: string;
  readonly irreversible: boolean;
  /** The host shows it as met now. */
  readonly holds: boolean;
}

/** Claims that are no longer declared: a whole role's, or one goal's. */
export interface ReleaseReport {
  readonly role: string;
  readonly address?: string;
}

/** What a host's run does on another host, its delegate. */
export interface DelegatedReport
  extends Pick<HostReport, 'status' | 'steps' | 'deferred' | 'kept' | 'released' | 'undeclared' | 'transaction'> {
  readonly host: string;
  /** `put_back` takes back what is `while_changing`. Its steps are known only once those goals are set. */
  readonly kind: 'lasting' | 'while_changing' | 'put_back';
  /** Before or after the declaring host's own steps. */
  readonly when: 'before' | 'after';
  /** It can be planned only once the delegate's own plan has run; this says why. */
  readonly waits?: string;
}

export interface HostReport {
  readonly status: HostStatus;
  /** In an order that can be run. After a run: the steps of every stage. */
  readonly steps: readonly StepReport[];
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  readonly deferred: readonly DeferredReport[];
  /** What the deferred goals would take if nothing else changed. */
  readonly forecast: readonly StepReport[];
  /** The account that acts on the host, and where its journal and ledger live. */
  readonly user?: string;
  readonly stateDir?: string;
  readonly transaction?: string;
  /** In a plan, a reboot is `planned`, or `possible` once the steps have run. One that is owed and not done is `pending`. */
  readonly reboot?: 'planned' | 'possible' | 'pending' | 'done';
  /** What the steps had to say, such as that a file was written in place. */
  readonly notes: readonly string[];
  /** After a failure: the addresses that were put back, and verified. */
  readonly restored: readonly string[];
  /** What stays on the host although a rollback or a revocation passed over it, and why. */
  readonly kept: readonly { readonly what: string; readonly why: string }[];
  /** What this run releases; and what it would release with `--prune`. */
  readonly released: readonly ReleaseReport[];
  readonly undeclared: readonly ReleaseReport[];
  /** In the order in which they run. Left out where the host has nothing to do on others. */
  readonly delegated?: readonly DelegatedReport[];
}

/** A host's report before the parts that it has nothing to say in are filled in, and before it is masked. */
export type Outcome = Partial<HostReport> & Pick<HostReport, 'status'>;

/** How the hosts take turns. */
export interface RolloutReport {
  /** The hosts that would start together if all took equally long. Empty where the rollout is refused. */
  readonly order: readonly (readonly string[])[];
  readonly canaries: readonly string[];
  /** How many hosts change at once, and how many may fail: of those with `role` or, without it, of the rest. */
  readonly serial: readonly { readonly role?: string; readonly hosts: number }[];
  readonly maxFail: readonly { readonly role?: string; readonly hosts: number }[];
  readonly atomic: boolean;
  /** Before any change: `count` of its `hosts` count, and those `against` it are down or, for `at_most`, counted. */
  readonly invariants: readonly (Omit<Quorum, 'hosts'> & {
    readonly hosts: number;
    readonly count: number;
    readonly against: readonly string[];
    /** For those of them that the test has not decided, a clause: "cannot be reached". */
    readonly doubts: { readonly [host: string]: string };
  })[];
  /** Why it did not finish, as a clause. */
  readonly halted?: string;
}

export interface Report {
  readonly format: typeof REPORT_FORMAT;
  /** Left out where the hosts simply change side by side. */
  readonly rollout?: RolloutReport;
  readonly hosts: { readonly [name: string]: HostReport };
}

/** A report that says more of each host that could be asked. */
export interface ReportWith<Extra> extends Omit<Report, 'hosts'> {
  readonly hosts: { readonly [name: string]: HostReport & Partial<Extra> };
}

export type Progress = { readonly host: string } & (
  | { readonly type: 'phase'; readonly phase: Phase }
  /** The steps of a later stage are known. */
  | { readonly type: 'stage'; readonly steps: readonly StepReport[] }
  | { readonly type: 'step'; readonly step: StepReport; readonly state: 'started' | 'done' | 'failed' }
  /** Whole lines that a long step has printed since the last such event. */
  | { readonly type: 'output'; readonly step: StepReport; readonly text: string }
  | { readonly type: 'check'; readonly name: string; readonly passed: boolean }
  | { readonly type: 'waiting'; readonly holder: string }
  | { readonly type: 'trace'; readonly direction: 'sent' | 'received'; readonly text: string }
  /** It has a plan to run, and waits for its turn. */
  | { readonly type: 'planned' }
  | { readonly type: 'finished'; readonly report: HostReport }
);

export type Phase =
  | 'connecting'
  | 'recovering'
  | 'planning'
  | 'running'
  | 'checking'
  | 'committing'
  | 'rebooting'
  | 'rolling_back'
  /** On the host's delegates. */
  | 'delegating'
  | 'putting_back';

export interface RunOptions extends Pick<Pace, 'atomic'> {
  /** How many hosts change at once, after a canary; and how many may fail. Each is a number, or text: "5", "25%". */
  readonly serial?: number | string;
  readonly maxFail?: number | string;
  /** False ignores what roles require on other hosts. */
  readonly tiers?: boolean;
  /** Each host is taken by itself, with no tiers and no invariants across hosts. */
  readonly alone?: boolean;
  /** How many hosts are worked on at once. */
  readonly forks?: number;
  /** How many states the search may expand. */
  readonly budget?: number;
  /** Fetch the old contents of files, to show diffs. */
  readonly diffs?: boolean;
  /** Emit `trace` events. */
  readonly trace?: boolean;
  /** Seconds to wait for another run's lock. */
  readonly lockWait?: number;
  /** Aborting rolls back the hosts that are being changed, and skips the rest. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: Progress) => void;
  /** Asked once with every host's plan, if any would change. Without it the plans run. Declined hosts stay `planned`. */
  readonly confirm?: (plans: Report) => Promise<boolean>;
}
