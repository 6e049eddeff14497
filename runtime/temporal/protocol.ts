import type { Problem } from '../../core/diagnostics.ts';
import type { HostReport, HostStatus, Report } from '../report.ts';
import type { Checkpoint } from '../rollout/driver.ts';
import type { Brief, HostPlan, HostResult, HostSummary } from '../rollout/model.ts';

// What a workflow's history holds. In the open stands only what the scheduler needs: the names of hosts, sites, roles
// and invariants, and how each host fares. All else is `Sealed`. The workflow's sandbox loads this file.

export const PROTOCOL_FORMAT = 1;
export const WORKFLOW = 'rollout';
export const ANSWER_SIGNAL = 'answer';
export const DEFAULT_SITE = 'default';

/** Encrypted with a key that Temporal does not have. */
export type Sealed = string;

export interface Orders {
  /** A few bits for each part of the project: enough to name one that differs, too few to test a guess at it. */
  readonly parts: { readonly [part: string]: string };
  readonly sealed: Sealed;
}

export interface RolloutState {
  readonly format: number;
  readonly project: string;
  readonly orders: Orders;
  readonly brief: Brief;
  /** The hosts and the outsiders of each site. */
  readonly sites: readonly (readonly [site: string, hosts: readonly string[]])[];
  /** How each of them counts if no worker answers for it. */
  readonly absent: readonly HostSummary[];
  /** Seconds until a worker must have taken a task, and for which one may be silent. */
  readonly patience: { readonly start: number; readonly silence: number };
  /** The plans need no answer. */
  readonly approved: boolean;
  readonly interrupted: boolean;
  readonly plans: readonly HostPlan[];
  readonly outsiders: readonly HostSummary[];
  readonly checkpoint?: Checkpoint;
}

/** In the memo, once every host is planned and one would change. */
export type Phase = 'asking' | 'running';

export interface Call {
  readonly orders: Orders;
  /** The id of the rollout's first run. */
  readonly rollout: string;
  readonly hosts: readonly string[];
  /** An earlier attempt was lost, and may have done any part of the work. */
  readonly again: boolean;
  /** For `run`, the tag of the approved fingerprint. For `undo`, the transaction. */
  readonly subject?: string;
  /** The rollout was interrupted since the lost attempt: learn how that ended, and begin nothing. */
  readonly interrupted?: boolean;
}

/** A worker's project is not the starter's in these parts. With none, it is the password that differs. */
export interface Refusal {
  readonly worker: string;
  readonly differs: readonly string[];
}

export type Objection = { readonly refusal: Refusal } | { readonly problems: Sealed };

export type Answer<T> = { readonly value: T; readonly tidings: Sealed } | Objection;

/** What an answer tells the starter. */
export interface Tidings {
  readonly plans?: readonly HostPlan[];
  readonly summaries?: readonly HostSummary[];
  readonly run?: readonly [host: string, report: HostReport];
  readonly undo?: readonly [host: string, report: HostReport];
}

export interface Activities {
  plan(call: Call): Promise<Answer<HostPlan[]>>;
  look(call: Call): Promise<Answer<HostSummary[]>>;
  run(call: Call): Promise<Answer<HostResult>>;
  undo(call: Call): Promise<Answer<HostResult>>;
}

export type Ending = { readonly report: Report; readonly expired?: boolean } | Objection;

/** Without a site, the queue of the workflow itself, which every worker serves. */
export function queueOf(project: string, site?: string): string {
  return site === undefined ? `ordain/${project}` : `ordain/${project}/${site}`;
}

/** Stands for a host's own problems. */
export const WITHHELD: Problem = { kind: 'withheld', message: '', sources: [] };

export function bareReport(status: HostStatus, problems: readonly Problem[] = []): HostReport {
  const lists = { steps: [], warnings: [], deferred: [], forecast: [], notes: [], restored: [], kept: [] };
  return { status, problems, ...lists, released: [], undeclared: [] };
}

export function openReport({ status, problems, transaction }: HostReport): HostReport {
  return { ...bareReport(status, problems.length > 0 ? [WITHHELD] : []), ...(transaction && { transaction }) };
}

/** An address may hold a value of `-e`, which nothing marks as secret. */
export function openSummary({ standings, irreversible, ...summary }: HostSummary): HostSummary {
  return {
    ...summary,
    standings: standings.map((each) => each && { before: each.before, during: each.during, after: each.after }),
    irreversible: irreversible.length > 0 ? [''] : [],
  };
}

export function noWorker(site: string, seconds: number): Problem {
  return {
    kind: 'no_worker',
    message: `No worker of the site ${site} answered within ${seconds} seconds.`,
    sources: [],
    hint: `In a checkout near its hosts, run "ordain worker --site ${site}". --worker-wait gives it longer.`,
  };
}

export function refusalOf({ worker, differs }: Refusal): Problem {
  const isProject = differs.length > 0;
  return {
    kind: 'worker_refused',
    message: isProject
      ? `The worker ${worker} refuses: its project differs from this one in ${differs.join(', ')}.`
      : `The worker ${worker} refuses: its vault password or ORDAIN_TEMPORAL_KEY is not this command's.`,
    sources: [],
    hint: isProject
      ? 'Bring both checkouts to the same commit. The worker need not be restarted.'
      : 'Give both the same.',
  };
}
