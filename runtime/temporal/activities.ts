import { InputError, messageOf, type Problem } from '../../core/diagnostics.ts';
import { maskProblem, Secrets } from '../../core/secrets.ts';
import type { Site } from '../../core/site.ts';
import type { HostReport } from '../report.ts';
import { whoAmI } from '../stamp.ts';
import { Assignment, type Terms } from './assignment.ts';
import { type Edition, type Key, keysOf, partsOf } from './key.ts';
import {
  type Activities,
  type Answer,
  type Call,
  type Objection,
  type Orders,
  openReport,
  openSummary,
  refusalOf,
  type Tidings,
} from './protocol.ts';

/** Temporal takes payloads of 2 MB. */
const LARGEST_TIDINGS = 1_500_000;
const KEPT_ASSIGNMENTS = 4;

/** What the orders of a rollout hold. */
export interface Commission<Request> extends Terms {
  readonly request: Request;
}

/** A worker's own checkout. */
export interface Replica<Request> {
  /** As its files are now. */
  edition(): Edition;
  /** Gives the parts in which it is not the starter's, or else the project. */
  open(request: Request, secrets: Secrets): Promise<{ differs: string[] } | { site: Site; isDelegating: boolean }>;
}

export interface Surroundings {
  /** Runs a task with heartbeats. The signal aborts when the rollout is interrupted. */
  attend<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  log(line: string): void;
}

/** No error leaves an activity, since Temporal would write its text into the history. */
export function activitiesOf<Request>(replica: Replica<Request>, { attend, log }: Surroundings): Activities {
  const assignments = new Map<string, Promise<Assignment | Objection>>();
  const objection = (error: unknown, key: Key, secrets: Secrets): Objection => {
    const problems = problemsIn(error).map((problem) => maskProblem(problem, secrets));
    for (const { message } of problems) log(message);
    return { problems: key.seal(problems) };
  };
  const refusal = (differs: readonly string[]): Objection => {
    const refusal = { worker: whoAmI(), differs };
    log(refusalOf(refusal).message);
    return { refusal };
  };
  const accept = async ({ parts, sealed }: Orders): Promise<Assignment | Objection> => {
    const edition = replica.edition();
    const own = partsOf(edition);
    const differs = Object.keys({ ...parts, ...own }).filter((part) => parts[part] !== own[part]);
    for (const key of differs.length > 0 ? [] : keysOf(edition)) {
      const commission = key.open<Commission<Request>>(sealed);
      if (!commission) continue;
      const secrets = new Secrets();
      try {
        const opened = await replica.open(commission.request, secrets);
        return 'differs' in opened
          ? refusal(opened.differs)
          : new Assignment(opened.site, key, commission, opened.isDelegating);
      } catch (error) {
        return objection(error, key, secrets);
      }
    }
    return refusal(differs);
  };
  const assignmentFor = async ({ orders }: Call): Promise<Assignment | Objection> => {
    const accepted =
      assignments.get(orders.sealed) ??
      accept(orders).catch((error: unknown) => {
        log(messageOf(error));
        return refusal(['files or passwords that it cannot read']);
      });
    assignments.delete(orders.sealed);
    assignments.set(orders.sealed, accepted);
    for (const old of [...assignments.keys()].slice(0, -KEPT_ASSIGNMENTS)) assignments.delete(old);
    // The checkout may be mended before the next task.
    if (!((await accepted) instanceof Assignment)) assignments.delete(orders.sealed);
    return accepted;
  };
  const activity =
    <T>(work: (assignment: Assignment, call: Call, signal: AbortSignal) => Promise<[T, Tidings]>) =>
    (call: Call): Promise<Answer<T>> =>
      attend(async (signal) => {
        const assignment = await assignmentFor(call);
        if (!(assignment instanceof Assignment)) return assignment;
        try {
          const [value, tidings] = await work(assignment, call, signal);
          return { value, tidings: sealWithin(tidings, assignment.key) };
        } catch (error) {
          return objection(error, assignment.key, assignment.site.secrets);
        }
      });

  return {
    plan: activity(async (assignment, call, signal) => {
      const plans = await assignment.plan(call, signal);
      log(`planned ${plans.length === 1 ? call.hosts[0] : `${plans.length} hosts`}`);
      const open = plans.map(({ summary, report, fingerprint }) => ({
        summary: openSummary(summary),
        report: openReport(report),
        ...(fingerprint !== undefined && { fingerprint: assignment.key.tag(fingerprint) }),
      }));
      return [open, { plans }];
    }),
    look: activity(async (assignment, call) => {
      const summaries = await assignment.look(call);
      return [summaries.map(openSummary), { summaries }];
    }),
    run: activity(async (assignment, call, signal) => {
      const [host = ''] = call.hosts;
      log(`${host}: running${call.again ? ' again' : ''}`);
      const { report, helps } = await assignment.run(call, signal);
      log(`${host}: ${report.status}`);
      return [{ report: openReport(report), helps }, { run: [host, report] }];
    }),
    undo: activity(async (assignment, call) => {
      const [host = ''] = call.hosts;
      const { report, helps, isWhole } = await assignment.undo(call);
      log(`${host}: ${isWhole ? 'undone' : 'not undone'}`);
      const open = openReport({ ...report, status: isWhole ? 'changed' : 'damaged' });
      return [{ report: open, helps }, { undo: [host, report] }];
    }),
  };
}

function problemsIn(error: unknown): readonly Problem[] {
  if (error instanceof InputError) return error.problems;
  return [{ kind: 'internal', message: `A worker failed unexpectedly: ${messageOf(error)}`, sources: [] }];
}

/** Diffs give way first. An outcome can do without its steps, which the host's history has; a plan cannot. */
function sealWithin(tidings: Tidings, key: Key): string {
  const hidden = { hidden: 'it is too large to pass through Temporal' };
  const withoutDiffs = (steps: HostReport['steps']): HostReport['steps'] =>
    steps.map((step) => (step.diff ? { ...step, diff: hidden } : step));
  for (const cut of [(steps: HostReport['steps']) => steps, withoutDiffs, ...(tidings.plans ? [] : [() => []])]) {
    const less = (report: HostReport): HostReport => ({
      ...report,
      steps: cut(report.steps),
      forecast: cut(report.forecast),
    });
    const { plans, run, undo } = tidings;
    const sealed = key.seal({
      ...tidings,
      plans: plans?.map((plan) => ({ ...plan, report: less(plan.report) })),
      run: run && [run[0], less(run[1])],
      undo: undo && [undo[0], less(undo[1])],
    });
    if (sealed.length <= LARGEST_TIDINGS) return sealed;
  }
  const hint = 'With a lower -f, fewer plans travel together.';
  throw new InputError({ kind: 'too_large', message: 'These plans are too large for Temporal.', hint, sources: [] });
}
