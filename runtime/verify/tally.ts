import { entry } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Action } from '../../core/system.ts';

export type FindingKind =
  | 'run_failed'
  | 'postcondition'
  | 'outside_contract'
  | 'undo'
  | 'query'
  | 'observation_failed'
  | 'observation_schema'
  | 'observation_changes';

/** A way in which a system did not keep its word. */
export interface Finding extends Problem {
  readonly kind: FindingKind;
  readonly action?: string;
  readonly address?: string;
  readonly field?: string;
}

export interface ActionVerdict {
  readonly action: string;
  readonly verdict: 'passed' | 'failed' | 'not_exercised';
  readonly trials: number;
  /** Why it was not exercised, as a clause. */
  readonly reason?: string;
}

export interface Verification {
  /** The addresses on which the actions are tried. */
  readonly resources: readonly string[];
  /** Those that the examples set up for them. */
  readonly given: readonly string[];
  /** Those that the host has already, which are used only where the others reach no action. */
  readonly borrowed: readonly string[];
  readonly actions: readonly ActionVerdict[];
  readonly findings: readonly Finding[];
}

/** What has been learnt of one host. */
export class Tally {
  readonly warnings: Problem[] = [];
  /** What could not be put back. */
  readonly damage: Problem[] = [];
  readonly notes: string[] = [];
  private readonly found = new Map<string, Finding>();
  private readonly trials = new Map<string, number>();
  private readonly reasons = new Map<string, { reason: string; weight: number }>();

  get findings(): Finding[] {
    return [...this.found.values()];
  }

  /** One for each kind, action and field: the same fault on another resource is no news. */
  add(finding: Finding): void {
    const { kind, action, address, field } = finding;
    const by = kind.startsWith('observation') ? '' : action;
    entry(this.found, [kind, by, address?.split(':')[0], field].join(' '), () => finding);
  }

  countTrial({ id }: Action): void {
    this.trials.set(id, (this.trials.get(id) ?? 0) + 1);
  }

  trialsOf({ id }: Action): number {
    return this.trials.get(id) ?? 0;
  }

  /** The reason of the greatest weight is kept: that of the attempt which came nearest to running it. */
  excuse({ id }: Action, reason: string, weight: number): void {
    if (weight > (this.reasons.get(id)?.weight ?? -1)) this.reasons.set(id, { reason, weight });
  }

  hasFailed({ id }: Action): boolean {
    return this.findings.some(({ action }) => action === id);
  }

  /** It does not do its job, so nothing can be set up with it. */
  isBroken({ id }: Action): boolean {
    const kinds: readonly FindingKind[] = ['run_failed', 'postcondition', 'observation_failed', 'observation_schema'];
    return this.findings.some(({ action, kind }) => action === id && kinds.includes(kind));
  }

  verdictOn(action: Action): ActionVerdict {
    const trials = this.trialsOf(action);
    if (this.hasFailed(action)) return { action: action.id, verdict: 'failed', trials };
    if (trials > 0) return { action: action.id, verdict: 'passed', trials };
    const reason = this.reasons.get(action.id)?.reason ?? 'no example leads to it';
    return { action: action.id, verdict: 'not_exercised', trials, reason };
  }
}
