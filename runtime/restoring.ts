import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import type { Verdict } from '../core/plan.ts';
import { formatAddress, Unknown } from '../core/state.ts';
import type { Aim, Host, Restoration } from './intent.ts';
import type { HostReport } from './report.ts';

/** How far a run has come with what it takes back: which attempt each restoration is at, and which are given up. */
export class Restoring {
  /** Restorations that an earlier stage carried out. A later step may undo them: a package takes its files along. */
  readonly restored = new Set<string>();
  /** Restorations that cannot hold together with the declared goals, but may before them. */
  private readonly early = new Set<string>();
  private failures = new Map<string, string[]>();
  /** The failures of the stage before. */
  private earlier: ReadonlyMap<string, string[]> = new Map();
  /** Restorations for which an earlier stage carried out a lesser attempt. */
  private readonly madeDo = new Set<string>();

  constructor(private readonly host: Host) {}

  /** Each stage starts again from the most thorough attempts. */
  beginStage(): void {
    this.earlier = this.failures;
    this.failures = new Map();
  }

  carriedOut(address: string): void {
    (this.failures.has(address) ? this.madeDo : this.restored).add(address);
  }

  goesFirst({ address, first }: Restoration): boolean {
    return first === true || this.early.has(address);
  }

  /** What could not be taken back, and why. */
  kept(aim: Aim): HostReport['kept'] {
    const failed = [...this.failures].map(([what, [why = '']]) => ({
      what,
      why: why.replace(/^.*? cannot be met: /, ''),
    }));
    return [...aim.kept, ...failed];
  }

  /** An observer would go on defending what goes back early against the removal that follows it. */
  async setAside({ restorations, goals }: Aim): Promise<void> {
    if (this.early.size === 0) return;
    const { state } = this.host;
    const early = restorations.filter(({ address }) => this.early.has(address)).flatMap(({ attempts }) => attempts);
    state.takeInterest(early.map((goal) => ({ ...goal, fields: {} })));
    await state.refresh(goals.filter(({ fields }) => fields.exists === false));
  }

  goalsOf(restorations: readonly Restoration[]): Goal[] {
    const goals = restorations.flatMap(({ address, attempts }) =>
      this.restored.has(address) ? [] : (attempts[this.failures.get(address)?.length ?? 0] ?? []),
    );
    const present = new Set(goals.map(formatAddress));
    return goals.map((goal) => ({
      ...goal,
      requires: goal.requires.filter((required) => present.has(formatAddress(required))),
    }));
  }

  /** Moves the restorations that have no plan on to their next attempt. */
  relax(aim: Aim, verdict: Verdict): boolean {
    if (!('problems' in verdict)) return false;
    if (verdict.status === 'undecided' && !verdict.problems.some(({ kind }) => kind === 'unknown_state')) return false;
    const blamed = new Map<string, Problem>();
    for (const problem of verdict.problems) for (const address of problem.goals ?? []) blamed.set(address, problem);
    const failing = this.goalsOf(aim.restorations).filter((goal) => blamed.has(formatAddress(goal)));
    if (this.bringForward(aim, blamed)) return true;
    // One that only waits for another that fails may be fine without it.
    const atFault = failing.filter((goal) => !goal.requires.some((required) => blamed.has(formatAddress(required))));
    for (const address of new Set((atFault.length > 0 ? atFault : failing).map(formatAddress))) {
      this.failures.set(address, [...(this.failures.get(address) ?? []), blamed.get(address)?.message ?? '']);
    }
    this.keepWhatTheKeptUse(aim.restorations);
    return failing.length > 0;
  }

  /** A file in a folder that is now declared absent goes back first, so that the folder is saved as it once was. */
  private bringForward(aim: Aim, blamed: ReadonlyMap<string, Problem>): boolean {
    const blocked = aim.goals.filter((goal) => goal.fields.exists === false && blamed.has(formatAddress(goal)));
    const inTheWay = this.goalsOf(aim.restorations)
      .filter(({ system, fields }) => fields.exists === true && blocked.some((goal) => goal.system === system))
      .map(formatAddress)
      .filter((address) => !this.early.has(address));
    for (const address of inTheWay) this.early.add(address);
    return inTheWay.length > 0;
  }

  /** A database that is kept stays so once its server has been stopped: that is not started again to ask once more. */
  leaveKept(restorations: readonly Restoration[]): void {
    const { earlier } = this;
    for (const { address, attempts } of earlier.size > 0 ? restorations : []) {
      const [goal] = attempts;
      const [reasons, seen] = [earlier.get(address), goal && this.host.state.get(goal.system, goal.key)];
      if (!reasons || !(seen instanceof Unknown) || seen.cause !== 'needs') continue;
      this.failures.set(address, this.madeDo.has(address) ? attempts.map((_, at) => reasons[at] ?? '') : reasons);
    }
  }

  /** A service that cannot be stopped keeps its unit file and its user. */
  private keepWhatTheKeptUse(restorations: readonly Restoration[]): void {
    const removals = new Map(
      restorations.filter(({ attempts }) => attempts[0]?.fields.exists === false).map((r) => [r.address, r]),
    );
    for (const { address, attempts } of restorations) {
      if ((this.failures.get(address)?.length ?? 0) < attempts.length) continue;
      for (const [used, how] of Object.entries(this.host.ledger.entries.get(address)?.relies ?? {})) {
        const removal = how === 'seen' ? removals.get(used) : undefined;
        if (removal)
          this.failures.set(
            used,
            removal.attempts.map(() => `${address} stays, and uses it`),
          );
      }
    }
  }
}
