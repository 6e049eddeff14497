import { mapValues } from '../core/collections.ts';
import { elementsOf, operatorsOf } from '../core/conditions.ts';
import type { Problem } from '../core/diagnostics.ts';
import type { Goal } from '../core/goal.ts';
import { equal, type Json } from '../core/json.ts';
import { provesNothing, renumbered, type Step } from '../core/plan.ts';
import { maskProblem, type Secrets } from '../core/secrets.ts';
import { type Address, type Fields, formatAddress, Unknown } from '../core/state.ts';
import type { Host } from './intent.ts';
import type { DeferredReport, FieldChange, HostReport, HostStatus, StepReport } from './report.ts';
import { planOf, type Stage } from './stages.ts';
import { setsOnlyWatches } from './transaction/wave-script.ts';
import { scriptsOf } from './transaction/waves.ts';

export type Diffs = ReadonlyMap<Step, StepReport['diff']>;

/** Puts one stage into the words of the report, with its secrets masked. */
export class StageDescription {
  readonly steps: ReadonlyMap<Step, StepReport>;
  readonly forecast: readonly StepReport[];
  readonly deferred: readonly DeferredReport[];
  private readonly goals: ReadonlyMap<string, Goal>;
  private readonly predicted = new Map<string, Fields>();

  /** `offset` is the number of steps in earlier stages. */
  constructor(
    private readonly host: Host,
    private readonly stage: Stage,
    private readonly diffs: Diffs,
    private readonly offset = 0,
  ) {
    const { steps, forecast, deferred } = planOf(stage);
    this.goals = new Map([...stage.task.goals, ...stage.goals].map((goal) => [formatAddress(goal), goal]));
    this.steps = new Map(steps.map((step) => [step, this.describe(step)]));
    this.forecast = forecast.map((step) => this.describe(step));
    this.deferred = deferred.map(({ goal, after, reason, irreversible }) => ({
      address: this.nameOf(goal),
      after: after + offset,
      reason: host.site.secrets.mask(reason),
      irreversible,
      holds:
        host.state.unmet(this.goals.get(formatAddress(goal)) ?? goal)?.length === 0 &&
        !stage.staleBecause.has(formatAddress(goal)),
    }));
  }

  sourcesOf(step: Step): Problem['sources'] {
    const goal = [step.subject, ...step.serves].map((address) => this.goals.get(formatAddress(address))).find(Boolean);
    return goal ? [goal.source] : [];
  }

  private nameOf(address: Address): string {
    const label = this.goals.get(formatAddress(address))?.label;
    return `${address.system}:${this.host.site.secrets.mask(label ?? address.key)}`;
  }

  private describe(step: Step): StepReport {
    const { secrets } = this.host.site;
    const acts = step.post.some(({ system, fields }) =>
      Object.keys(fields).some((name) => this.field(system, name)?.watch),
    );
    const stale = acts ? (this.stage.staleBecause.get(formatAddress(step.subject)) ?? []) : [];
    const more = stale.length > 3 ? ` and ${stale.length - 3} more` : '';
    const watching = stale.length > 0 ? [`it watches ${stale.slice(0, 3).join(', ')}${more}`] : [];
    const diff = this.diffs.get(step);
    return {
      id: step.id + this.offset,
      action: step.action.id,
      args: mapValues(step.args, (value) => secrets.maskJson(value)),
      address: this.nameOf(step.subject),
      because: [...step.because.map((text) => renumbered(text, this.offset)), ...watching].map((text) =>
        secrets.mask(text),
      ),
      after: step.after.map((id) => id + this.offset),
      changes: this.changesOf(step),
      ...(diff && { diff }),
      irreversible: isIrreversible(step, this.host),
    };
  }

  private field(
    system: string,
    name: string,
  ): { watch: boolean; set: boolean; volatile: boolean; readOnly: boolean } | undefined {
    return this.host.state.systems.get(system)?.fields.get(name);
  }

  private changesOf(step: Step): FieldChange[] {
    const { secrets } = this.host.site;
    return step.post.flatMap((clause) => {
      const seen = this.stage.task.view.get(clause.system, clause.key);
      const before = this.predicted.get(formatAddress(clause)) ?? (seen instanceof Unknown ? {} : (seen ?? {}));
      const set = (name: string): boolean => this.field(clause.system, name)?.set ?? false;
      const after = mapValues(clause.fields, (value, name) => (set(name) ? setAfter(before[name], value) : value));
      this.predicted.set(formatAddress(clause), after.exists === false ? after : { ...before, ...after });
      return Object.entries(after).flatMap(([field, to]) => {
        const from = before[field] ?? null;
        const { watch, readOnly } = this.field(clause.system, field) ?? {};
        if (equal(from, to) || watch || readOnly) return [];
        // The old value of a field that gets a secret is a secret too, though this run has not met it.
        const masked = secrets.has(to) && from !== null ? secrets.maskJson(to) : secrets.maskJson(from);
        return [{ address: this.nameOf(clause), field, from: masked, to: secrets.maskJson(to) }];
      });
    });
  }
}

export function setAfter(before: Json | undefined, condition: Json): Json {
  const { $exact, $with, $without } = operatorsOf(condition, true) ?? {};
  const without = (list: readonly Json[], others: Json | undefined): Json[] =>
    list.filter((a) => !elementsOf(others).some((b) => equal(a, b)));
  return $exact ?? [...without(elementsOf(before), $without), ...without(elementsOf($with), before)];
}

export function isIrreversible(step: Step, { state }: Host): boolean {
  if (step.action.definition.reboots) return true;
  return scriptsOf(step).some(
    (part) => part.undo === 'none' && !(setsOnlyWatches(part, state) && !part.action.definition.undo),
  );
}

/** Steps come masked from their description; the rest is masked here. */
export function hostReport(status: HostStatus, secrets: Secrets, parts: Partial<HostReport> = {}): HostReport {
  const mask = (text: string): string => secrets.mask(text);
  const releases = (list: HostReport['released'] = []): HostReport['released'] =>
    list.map(({ role, address }) => ({ role, ...(address && { address: mask(address) }) }));
  const kept = new Map(
    (parts.kept ?? []).map(({ what, why }) => [`${what} ${why}`, { what: mask(what), why: mask(why) }]),
  );
  return {
    status,
    steps: [],
    deferred: [],
    forecast: [],
    ...parts,
    problems: (parts.problems ?? []).map((problem) => ({
      ...maskProblem(problem, secrets),
      ...(status === 'impossible' && provesNothing(problem) && { unproved: true }),
    })),
    warnings: (parts.warnings ?? []).map((problem) => maskProblem(problem, secrets)),
    notes: [...new Set(parts.notes)].map(mask),
    restored: (parts.restored ?? []).map(mask),
    kept: [...kept.values()],
    released: releases(parts.released),
    undeclared: releases(parts.undeclared),
  };
}
