import type { Problem } from '../../core/diagnostics.ts';
import { type HostReport, type HostStatus, REPORT_FORMAT, type Report, type RolloutReport } from '../report.ts';
import { arrange } from './arrange.ts';
import { Explainer, named } from './explain.ts';
import type { Brief, HostSummary, Rollout, Survey } from './model.ts';
import { type Forecast, forecastOf } from './schedule.ts';

/** A rollout before it begins. */
export interface Outline {
  readonly rollout: Rollout;
  readonly explainer: Explainer;
  /** The plans, and the order. */
  readonly report: Report;
  /** The hosts that have a plan and may not run it. Their reports say why. */
  readonly barred: ReadonlySet<string>;
}

interface Objection {
  readonly status: HostStatus;
  readonly problem: Problem;
}

type Objections = Map<string, Objection>;

export function outlineOf(brief: Brief, { plans, outsiders }: Survey): Outline {
  const summaries = [...plans.map(({ summary }) => summary), ...outsiders];
  const rollout = arrange(brief, summaries);
  const explainer = new Explainer(brief, rollout, summaries);
  const pending = summaries.filter(({ work }) => work === 'steps' || work === 'claims');
  const forecast = forecastOf(rollout);
  const objections: Objections = new Map();
  const troubles = new Map(forecast.heldBack.map(({ host }) => [host, 'is held back itself']));
  for (const passed of forecast.heldBack) {
    const isOutside = 'by' in passed.reason && brief.outsiders.includes(passed.reason.by);
    objections.set(passed.host, {
      status: isOutside ? 'impossible' : 'skipped',
      problem: explainer.skipped(passed, troubles),
    });
  }
  const refusals: Objections = new Map([
    ...withoutOrder(forecast, explainer),
    ...(rollout.atomic ? irreversible(pending) : []),
    ...(brief.tiers ? stillRequired(pending, summaries) : []),
  ]);
  const unfit = plans.filter(({ summary }) => summary.work === 'unfit').map(({ summary }) => summary.name);
  const missing = rollout.atomic ? [...unfit, ...objections.keys()] : [];
  const blamed = [...refusals].filter(([, { status }]) => status !== 'skipped').map(([host]) => host);
  const cause =
    blamed.length > 0
      ? `the rollout cannot be carried out on ${named(blamed)}`
      : missing.length > 0 && `the rollout is atomic, and ${named(missing)} cannot take part`;
  for (const [host, refusal] of refusals) objections.set(host, refusal);
  for (const { name } of cause ? pending.filter(({ name }) => !objections.has(name)) : []) {
    const problem = { kind: 'not_started', message: `No host is changed, as ${cause}.`, sources: [] };
    objections.set(name, { status: 'skipped', problem });
  }
  const hosts = plans.map(({ summary: { name }, report }) => {
    const objection = objections.get(name);
    return [name, objection ? notRun(report, objection.status, objection.problem) : report] as const;
  });
  const described = describe(brief, rollout, cause ? { turns: [], canaries: [] } : forecast, explainer);
  const report = { format: REPORT_FORMAT, hosts: Object.fromEntries(hosts), ...described } as const;
  return { rollout, explainer, report, barred: new Set(objections.keys()) };
}

/** The report of a host whose plan is not run. */
export function notRun(plan: HostReport, status: HostStatus, problem: Problem): HostReport {
  const { reboot: _, delegated: __, ...rest } = plan;
  return {
    ...rest,
    status,
    problems: [problem],
    steps: [],
    deferred: [],
    forecast: [],
    notes: [],
    kept: [],
    released: [],
  };
}

function withoutOrder({ verdict, stuck }: Forecast, explainer: Explainer): Objections {
  const gaveUp = (problem: Problem): Problem => ({
    ...problem,
    kind: 'gave_up',
    message: 'The search for an order of the hosts that keeps every invariant gave up.',
    hint: 'Change fewer hosts in one run, with -l.',
  });
  return new Map(
    stuck.map((passed): [string, Objection] => {
      const problem = explainer.skipped(passed);
      if (passed.reason.kind === 'held_back') return [passed.host, { status: 'skipped', problem }];
      const isProved = verdict !== 'undecided';
      return [
        passed.host,
        isProved ? { status: 'impossible', problem } : { status: verdict, problem: gaveUp(problem) },
      ];
    }),
  );
}

function irreversible(pending: readonly HostSummary[]): Objections {
  return refusing(pending, ({ irreversible: details }) =>
    details.length === 0
      ? undefined
      : {
          kind: 'not_atomic',
          message: 'The rollout is atomic, and the change of this host could not be undone.',
          sources: [],
          details,
          hint: 'Give such a step an undo, or run with --no-atomic.',
        },
  );
}

/** A role does not leave its last host while a role that stays requires it. */
function stillRequired(pending: readonly HostSummary[], all: readonly HostSummary[]): Objections {
  const users = new Map<string, string>();
  for (const { name: host, roles } of all) {
    for (const { name, rollout } of roles.filter(({ part }) => part !== 'leaving'))
      for (const required of rollout?.requires ?? []) users.set(required, `${name} on ${host}`);
  }
  return refusing(pending, ({ roles }) => {
    const role = roles.find(({ name, last, wantedBy }) => last && (wantedBy ?? users.get(name)));
    if (!role) return undefined;
    return {
      kind: 'still_required',
      message: `No host would be left with the role ${role.name}, and the role ${role.wantedBy ?? users.get(role.name)} requires it.`,
      sources: [],
      hint: 'Revoke that role first, or pass --no-tiers.',
    };
  });
}

function refusing(hosts: readonly HostSummary[], problemOf: (host: HostSummary) => Problem | undefined): Objections {
  return new Map(
    hosts.flatMap((host) => {
      const problem = problemOf(host);
      return problem ? [[host.name, { status: 'impossible', problem }] as const] : [];
    }),
  );
}

/** Nothing, where the hosts simply run side by side. */
function describe(
  brief: Brief,
  { windows, tolerances, atomic }: Rollout,
  { turns, canaries }: Pick<Forecast, 'turns' | 'canaries'>,
  explainer: Explainer,
): { rollout?: RolloutReport } {
  if (turns.length < 2 && windows.length + tolerances.length + brief.invariants.length === 0) return {};
  const invariants = brief.invariants.map(({ name, source, bound, limit, hosts }, at) => {
    const against = explainer.unhelpful(at);
    const count = bound === 'at_least' ? hosts.length - against.length : against.length;
    return { name, source, bound, limit, hosts: hosts.length, count, against, doubts: explainer.doubts(at) };
  });
  return { rollout: { order: turns, canaries, serial: windows, maxFail: tolerances, atomic, invariants } };
}
