import type { Problem } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import { hostReport } from '../describe.ts';
import { HostFailure, problemsOf } from '../failure.ts';
import type { DelegatedReport, HostReport, HostStatus } from '../report.ts';
import type { Declarant } from './declarant.ts';
import { type Mission, type Tie, tiesOf } from './ties.ts';

/** All that one host's run does on its delegates, as it is planned. */
export class Commission {
  readonly ties: readonly Tie[];
  readonly awaits: string[] = [];
  readonly warnings: Problem[] = [];
  /** Plans with nothing to commit that still have something to say. */
  readonly remarks: DelegatedReport[] = [];
  private readonly obstacles: HostFailure[] = [];

  constructor(
    private readonly site: Site,
    readonly declarant: () => Declarant,
    /** The host's own plan. */
    readonly own: HostReport,
  ) {
    this.ties = tiesOf(site, declarant);
    this.warnings.push(...declarant().warnings);
  }

  /** The host has a plan of its own, if an empty one. */
  get isViable(): boolean {
    return isSuccess(this.own.status);
  }

  get hasSteps(): boolean {
    return this.own.steps.length + this.own.deferred.length > 0;
  }

  /** The host may not be changed. */
  get blocks(): boolean {
    return !this.isViable || this.obstacles.length > 0;
  }

  /** There is something to do on a delegate, or in the host's list of them. */
  get acts(): boolean {
    return this.ties.some((tie) => tie.lasting || tie.during || tie.leftover || tie.isNoted !== tie.holds);
  }

  get report(): HostReport {
    const { own, obstacles, site } = this;
    const left = this.ties.filter(({ leftover }) => leftover);
    if (this.blocks) {
      const withdrawn = this.isViable
        ? { steps: [], deferred: [], forecast: [], released: [], kept: [], notes: [] }
        : {};
      const status = this.isViable ? (obstacles[0]?.status ?? own.status) : own.status;
      return hostReport(status, site.secrets, {
        ...{ ...own, ...withdrawn, status },
        problems: [...own.problems, ...obstacles.flatMap(({ problems }) => problems)],
        warnings: [...own.warnings, ...this.warnings, ...left.map(stillSet)],
      });
    }
    const lasting = this.ties.flatMap((tie) => tie.lasting ?? []);
    const returning = this.ties.filter((tie) => tie.leftover || tie.during);
    const delegated = [
      ...this.ties.flatMap((tie) => tie.during ?? []),
      ...lasting.filter(({ when }) => when === 'before'),
      ...lasting.filter(({ when }) => when === 'after'),
      ...returning.map((tie) => delegatedReport(tie.putBackMission(), hostReport('planned', site.secrets))),
    ];
    const status = delegated.some((each) => each.status === 'planned') ? 'planned' : own.status;
    return this.amend({ ...own, status, warnings: [...own.warnings, ...left.map(notPutBack)] }, delegated);
  }

  refuse(delegate: string, error: unknown): void {
    this.obstacles.push(failureOn(delegate, error));
  }

  /** A report of the host's own, with what there is to say of its delegates. */
  amend(report: HostReport, reports: readonly DelegatedReport[] = []): HostReport {
    const delegated = [...reports.filter(isTelling), ...this.remarks.filter(isTelling)];
    return hostReport(report.status, this.site.secrets, {
      ...report,
      warnings: [...report.warnings, ...this.warnings],
      ...(delegated.length > 0 && { delegated }),
    });
  }
}

export function isSuccess(status: HostStatus): boolean {
  return status === 'planned' || status === 'changed' || status === 'unchanged';
}

export function delegatedReport({ delegate, kind, when }: Mission, report: HostReport): DelegatedReport {
  const { status, steps, deferred, kept, released, undeclared, transaction } = report;
  const rest = { steps, deferred, kept, released: kind === 'lasting' ? released : [], undeclared };
  return { host: delegate, kind, when, status, ...rest, ...(transaction && { transaction }) };
}

export function onDelegate(delegate: string, problems: readonly Problem[]): Problem[] {
  // A lack is for the host whose report has it.
  return problems.map(({ lacks: _, ...problem }) => ({ ...problem, message: `On ${delegate}: ${problem.message}` }));
}

export function failureOn(delegate: string, error: unknown): HostFailure {
  const status = error instanceof HostFailure ? error.status : 'impossible';
  return new HostFailure(status, onDelegate(delegate, problemsOf(error)));
}

export function stillSet({ host, delegate }: Tie): Problem {
  return {
    kind: 'still_set',
    message: `What is set on ${delegate} while ${host} changes stays set.`,
    hint: `It is put back by the next apply that succeeds, or by ordain recover -l ${host}; for a host that was left damaged, with --accept.`,
    sources: [],
  };
}

function notPutBack({ host, delegate }: Tie): Problem {
  const message = `An earlier run has not put back what it set on ${delegate} while ${host} changed.`;
  return { kind: 'not_put_back', message, sources: [] };
}

function isTelling({ kind, status, kept, undeclared }: DelegatedReport): boolean {
  return kind !== 'lasting' || status !== 'unchanged' || kept.length + undeclared.length > 0;
}
