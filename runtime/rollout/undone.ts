import type { Problem } from '../../core/diagnostics.ts';
import type { HostReport } from '../report.ts';

// The reports of hosts that an atomic rollout had changed. `cause` says, as a clause, why it did not finish.

/** Whether an undo put back all that the run had changed. */
export function isRestored(run: HostReport, undo: HostReport): boolean {
  const changed = new Set(addressesIn(run));
  return (
    (undo.status === 'changed' || undo.status === 'unchanged') &&
    !undo.warnings.some(({ kind }) => kind === 'unknown_transaction') &&
    !undo.kept.some(({ what }) => changed.has(what))
  );
}

export function afterUndo(run: HostReport, undo: HostReport, cause: string): HostReport {
  if (!isRestored(run, undo)) {
    const causes = [...undo.problems, ...undo.warnings.filter(({ kind }) => kind === 'unknown_transaction')];
    const report = leftChanged(run, cause, undo.status === 'changed' ? 'a part of it has to stay' : 'the undo failed');
    const steps = undo.status === 'changed' ? markedBy(run, undo) : report.steps;
    return { ...report, steps, problems: [...report.problems, ...causes], kept: undo.kept };
  }
  if (run.status === 'unchanged') return run;
  return {
    ...run,
    status: 'rolled_back',
    steps: markedBy(run, undo),
    problems: [...run.problems, { kind: 'undone', message: `It was changed, and then undone: ${cause}.`, sources: [] }],
    restored: addressesIn(run),
    delegated: undo.delegated,
    notes: undo.notes,
    kept: undo.kept,
    released: [],
  };
}

export function leftChanged(run: HostReport, cause: string, obstacle: string): HostReport {
  const problem: Problem = {
    kind: 'not_undone',
    message: `It stays changed, although ${cause}: ${obstacle}.`,
    sources: [],
    hint: `Once that is mended, "ordain undo -l HOST" takes the change back.`,
  };
  const steps = run.steps.map((step) => ({ ...step, outcome: 'not_undone' as const }));
  return { ...run, status: 'damaged', steps, problems: [...run.problems, problem] };
}

function markedBy(run: HostReport, undo: HostReport): HostReport['steps'] {
  const kept = new Set(undo.kept.map(({ what }) => what));
  return run.steps.map((step) => ({ ...step, outcome: kept.has(step.address) ? 'not_undone' : 'undone' }));
}

function addressesIn({ steps }: HostReport): string[] {
  return [...new Set(steps.map(({ address }) => address))];
}
