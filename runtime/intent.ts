import type { Problem } from '../core/diagnostics.ts';
import type { Declaration, Goal } from '../core/goal.ts';
import type { Site } from '../core/site.ts';
import type { Fields } from '../core/state.ts';
import type { DirectCall } from '../planner/call.ts';
import type { Connection } from './connection.ts';
import type { Entry, Ledger } from './ledger/model.ts';
import type { HostState } from './observe/state.ts';
import type { HostReport, RunOptions, StepReport } from './report.ts';
import type { Stage } from './stages.ts';
import type { WaveRecord } from './transaction/records.ts';

/** All that planning needs of a host, be it logged in to or a snapshot. */
export interface Host {
  readonly name: string;
  readonly site: Site;
  readonly state: HostState;
  readonly ledger: Ledger;
  readonly options: RunOptions;
}

/** Goals that take one resource back, the most thorough first. Where none has a plan, the resource is kept. */
export interface Restoration {
  readonly address: string;
  readonly attempts: readonly Goal[];
  /** Someone changed a content field since Ordain wrote it: what it holds now is saved for good. */
  readonly rescue?: boolean;
  /** Declared goals are laid over it, so it goes back in a stage before theirs. */
  readonly first?: boolean;
}

/** What a command wants of a host, given the host as it is now. */
export interface Aim extends Omit<Declaration, 'roles'> {
  /** In place of the intent's, where it differs from host to host. */
  readonly why?: string;
  /** What rendering read of the host: addresses, and the names of systems that it listed. */
  readonly read?: ReadonlySet<string>;
  /** Goals that disagree with standing claims. There is no plan then, and the planner adds what else is wrong. */
  readonly conflicts?: readonly Problem[];
  /** The one step to take, in place of a search for steps. */
  readonly call?: DirectCall;
  readonly restorations: readonly Restoration[];
  /** Claims that this run does not enforce, but whose watches it honours. */
  readonly bystanders: readonly Goal[];
  /** The ledger with the new claims, before this run's writes are entered. */
  readonly ledger: Ledger;
  /** For each address, the units that leave the ledger; `all` for a whole entry. */
  readonly releasing: ReadonlyMap<string, 'all' | readonly string[]>;
  /** The roles that get this run's stamp if it changes the host. */
  readonly acting: ReadonlySet<string>;
  /** Where earlier contents lie on the host beside the ledger's own, by digest, from the state folder. */
  readonly contents?: ReadonlyMap<string, string>;
  /** In place of entering this run's writes in `ledger`. */
  readonly finalEntries?: ReadonlyMap<string, Entry>;
  readonly warnings: readonly Problem[];
  readonly kept: HostReport['kept'];
  readonly released: HostReport['released'];
  readonly undeclared: HostReport['undeclared'];
}

/** What the stages of a run have settled so far, by address. */
export interface Progress {
  /** What steps rely on, and must not be released. */
  readonly needed: ReadonlySet<string>;
  /** What an earlier stage has taken back. */
  readonly restored: ReadonlySet<string>;
  /** Resources as they were before the first step, noted by the intent for later stages. */
  readonly found: Map<string, Fields>;
}

/** A transaction that has begun, for an intent that decides its steps as it goes. */
export interface OpenTransaction {
  readonly host: Connection;
  /** All that have been sent. */
  readonly waves: readonly WaveRecord[];
  /** Runs a stage's steps. Throws `RunFailure` if one fails, or breaks its contract. */
  perform(stage: Stage): Promise<StepReport[]>;
}

/** What a command does with the goals that a host has on others. */
export interface DelegationPolicy {
  readonly does: 'declare' | 'release' | 'forget' | 'undo' | 'recover';
  readonly prune?: boolean;
  readonly purge?: boolean;
  /** What was set for a host is put back even though that host is damaged. */
  readonly accept?: boolean;
  /** For an undo: the lasting goals follow also where an earlier attempt has already undone the host itself. */
  readonly catchesUp?: boolean;
  /** The plans as they were saved, by host. */
  readonly saved?: { readonly [host: string]: HostReport };
}

export interface Intent {
  /** For the history: "apply", "revoke shop". */
  readonly why: string;
  /** For the stamps of its transactions. */
  readonly run?: string;
  /** It gives hosts the roles that are declared for them, so what those require must be there. */
  readonly declares?: boolean;
  /** It takes changes back, so tiers go in reverse. */
  readonly reverses?: boolean;
  /** Without it, other hosts are left alone. */
  readonly delegation?: DelegationPolicy;
  /** Looks at the hosts as a whole, before any is planned. */
  survey?(site: Site, options: RunOptions): Promise<void>;
  /** Sees a host's first stage, whatever its verdict, and may observe more. */
  planned?(host: Host, stage: Stage): Promise<void>;
  /** Sees a host's first stage, and may refuse it with `HostFailure`. */
  vet?(host: Host, stage: Stage): void;
  /** Sees every host's plan before any runs, and may refuse them all with `InputError`. */
  review?(plans: ReadonlyMap<string, HostReport>): void;
  /** The report has what each step printed. */
  readonly showsOutput?: boolean;
  /** Runs after the planned stages. It may discard the transaction only if nothing of it stands. */
  script?(transaction: OpenTransaction): Promise<'commit' | 'discard'>;
  /** Called for each stage. */
  aim(host: Host, progress: Progress): Promise<Aim>;
}

export function emptyAim(ledger: Ledger): Aim {
  const lists = { goals: [], invariants: [], checks: [], restorations: [], bystanders: [] };
  return {
    ...lists,
    ledger,
    releasing: new Map(),
    acting: new Set(),
    warnings: [],
    kept: [],
    released: [],
    undeclared: [],
  };
}
