import { group as groupBy } from 'd3-array';
import type { HostReport, StepReport } from '../../index.ts';

/** The most boxes across and down. A larger plan has several steps in a box. */
const ROOM = { columns: 24, rows: 8 };

export interface GraphStep {
  readonly step: StepReport;
  readonly tentative: boolean;
}

export interface Box {
  readonly steps: readonly GraphStep[];
  readonly column: number;
  readonly row: number;
  /** The boxes just before it; not those that follow from these. */
  readonly after: readonly Box[];
}

/** A host's steps in columns, each to the right of all that it waits for. */
export function layoutOf(host: HostReport): Box[] {
  const decidedAfter = new Map(host.deferred.map(({ address, after }) => [address, after]));
  const before = ({ step, tentative }: GraphStep): readonly number[] => {
    const deciding = tentative ? (decidedAfter.get(step.address) ?? host.deferred[0]?.after) : undefined;
    return deciding === undefined ? step.after : [...step.after, deciding];
  };
  const steps = [
    ...host.steps.map((step) => ({ step, tentative: false })),
    ...host.forecast.map((step) => ({ step, tentative: true })),
  ];
  const boxOf = new Map<number, Box>();
  const ancestors = new Map<Box, ReadonlySet<Box>>();
  return columnsOf(steps, before).flatMap((members, column) => {
    const unplaced = boxesOf(members).map((inside) => {
      const all = [...new Set(inside.flatMap(before).flatMap((id) => boxOf.get(id) ?? []))];
      const implied = new Set(all.flatMap((box) => [...(ancestors.get(box) ?? [])]));
      const after = all.filter((box) => !implied.has(box));
      const height = after.reduce((sum, box) => sum + box.row, 0) / Math.max(1, after.length);
      return { inside, after, height, reach: new Set([...all, ...implied]) };
    });
    // Level with what it follows, as far as there is room: that keeps the lines from crossing.
    let free = 0;
    return unplaced
      .sort((a, b) => a.height - b.height)
      .map(({ inside, after, height, reach }, place) => {
        const row = Math.max(free, Math.min(Math.floor(height), ROOM.rows - unplaced.length + place));
        const box = { steps: inside, column, row, after };
        free = row + 1;
        ancestors.set(box, reach);
        for (const { step } of inside) boxOf.set(step.id, box);
        return box;
      });
  });
}

/** The steps come in an order that can be run, so one pass finds each one's depth. */
function columnsOf(steps: readonly GraphStep[], before: (step: GraphStep) => readonly number[]): GraphStep[][] {
  const depths = new Map<number, number>();
  let deepest = 0;
  for (const each of steps) {
    const depth = before(each).reduce((most, id) => Math.max(most, (depths.get(id) ?? -1) + 1), 0);
    depths.set(each.step.id, depth);
    deepest = Math.max(deepest, depth);
  }
  const perColumn = Math.ceil((deepest + 1) / ROOM.columns);
  const columns = groupBy(steps, ({ step }) => Math.floor((depths.get(step.id) ?? 0) / perColumn));
  return [...columns].sort(([a], [b]) => a - b).map(([, members]) => members);
}

/** A box for each step; failing that, for each action; and then one for all that are left. */
function boxesOf(steps: readonly GraphStep[]): (readonly GraphStep[])[] {
  const ids = new Set(steps.map(({ step }) => step.id));
  const isChain = steps.some(({ step }) => step.after.some((id) => ids.has(id)));
  if (isChain) return [steps];
  if (steps.length <= ROOM.rows) return steps.map((each) => [each]);
  const kinds = groupBy(steps, ({ step, tentative }) =>
    [step.action, step.irreversible, step.outcome, tentative].join(),
  );
  const boxes = [...kinds.values()];
  return boxes.length <= ROOM.rows ? boxes : [...boxes.slice(0, ROOM.rows - 1), boxes.slice(ROOM.rows - 1).flat()];
}
