import type { HostReport, StepReport } from '../../index.ts';
import { alike, groups, type Like } from './alike.ts';
import { type Detail, detailOf, type ShownStep, type Version } from './steps.ts';

type Hosts = Readonly<Record<string, HostReport>>;

/** The parts of a host's report that make its plan. */
type Plan = Pick<
  HostReport,
  'status' | 'user' | 'stateDir' | 'steps' | 'forecast' | 'deferred' | 'reboot' | 'released' | 'kept' | 'delegated'
>;

/** Hosts that take the same steps for the same reasons. Where a step writes other things on some, it has `versions`. */
export function likePlans(hosts: Hosts): Like<Plan>[] {
  const plans = new Map(Object.entries(hosts).map(([name, host]) => [name, planOf(host)]));
  if (plans.size < 2) return [...plans].map(([name, value]) => ({ names: [name], value }));
  return alike([...plans].map(([name, plan]) => [name, withSteps(plan, outlineOf)])).map(({ names, value }) => {
    const members = names.map((name) => [name, stepsOf(plans.get(name) ?? value)] as const);
    let place = 0;
    const merge = (outline: StepReport): ShownStep => {
      const at = place++;
      return merged(
        outline,
        members.map(([name, steps]) => [name, detailUnder(outline.address, steps[at] ?? outline)]),
      );
    };
    return { names, value: withSteps(value, merge) };
  });
}

/** Each host with the plan of all that are like it, so that their texts are equal. */
export function withLikePlans(hosts: Hosts): Hosts {
  const plans = new Map(likePlans(hosts).flatMap(({ names, value }) => names.map((name) => [name, value])));
  return Object.fromEntries(Object.entries(hosts).map(([name, host]) => [name, { ...host, ...plans.get(name) }]));
}

function planOf(host: HostReport): Plan {
  const { status, user, stateDir, steps, forecast, deferred, reboot, released, kept } = host;
  const delegated = host.delegated?.map(({ transaction: _, ...part }) => part);
  return { status, user, stateDir, steps, forecast, deferred, reboot, released, kept, delegated };
}

export function stepsOf(plan: Plan): StepReport[] {
  return [...plan.steps, ...plan.forecast, ...(plan.delegated ?? []).flatMap(({ steps }) => steps)];
}

/** It visits the steps in the order of `stepsOf`. */
export function withSteps<T extends Plan>(plan: T, change: (step: StepReport) => StepReport): T {
  return {
    ...plan,
    steps: plan.steps.map(change),
    forecast: plan.forecast.map(change),
    delegated: plan.delegated?.map((part) => ({ ...part, steps: part.steps.map(change) })),
  };
}

/** A step without what it writes. */
export function outlineOf(step: StepReport): ShownStep {
  const changes = step.changes.filter(({ address, field }) => address === step.address && field === 'exists');
  return { ...step, args: {}, changes, diff: undefined, output: undefined, versions: undefined };
}

/** The outline's address may have lost the host's name. */
function detailUnder(address: string, step: StepReport): Detail {
  const { changes, diff } = detailOf(step);
  return {
    changes: changes.map((change) => (change.address === step.address ? { ...change, address } : change)),
    diff,
  };
}

function merged(outline: StepReport, details: readonly (readonly [string, Detail])[]): ShownStep {
  const kinds = alike(details).sort((a, b) => b.names.length - a.names.length);
  const [only] = kinds.length === 1 ? kinds : [];
  if (only) return { ...outline, changes: [...outline.changes, ...only.value.changes], diff: only.value.diff };
  const versions = groups(kinds, ({ value }) => silhouetteOf(value)).map(([first, ...others]): Version[] => [
    { names: first.names, ...first.value },
    ...oddFirst(others, first.value).map(({ names, value }) => ({
      names,
      ...differenceOf(value, first.value),
      partial: true,
    })),
  ]);
  return { ...outline, versions };
}

/** Details with one silhouette can be compared line by line. */
function silhouetteOf({ changes, diff }: Detail): string {
  const signs = diff && 'hidden' in diff ? diff.hidden : diffLinesOf(diff).map((line) => line.charAt(0));
  return JSON.stringify([changes.map(({ field }) => field), signs]);
}

/** Those that differ from `from` in other places than most do come first. */
function oddFirst(kinds: readonly Like<Detail>[], from: Detail): Like<Detail>[] {
  const partsOf = ({ changes, diff }: Detail): unknown[] => [...changes, ...diffLinesOf(diff)];
  const isUnlike = unlikeIn(partsOf(from));
  return groups(kinds, ({ value }) => partsOf(value).map(isUnlike).join())
    .sort((a, b) => a.length - b.length)
    .flat();
}

function unlikeIn(other: readonly unknown[]): (item: unknown, at: number) => boolean {
  return (item, at) => item !== other[at] && JSON.stringify(item) !== JSON.stringify(other[at]);
}

function differenceOf(detail: Detail, from: Detail): Detail {
  const unlike = <T>(own: readonly T[], other: readonly T[]): T[] => own.filter(unlikeIn(other));
  const lines = unlike(diffLinesOf(detail.diff), diffLinesOf(from.diff));
  return { changes: unlike(detail.changes, from.changes), diff: { hunks: lines.map((line) => `${line}\n`).join('') } };
}

function diffLinesOf(diff: Detail['diff']): string[] {
  return diff && 'hunks' in diff ? diff.hunks.split('\n') : [];
}
