import { entry } from '../../core/collections.ts';
import { type Address, type Need, parseAddress } from '../../core/state.ts';
import { wholeOf } from '../../core/system.ts';
import type { Agenda } from '../goals/agenda.ts';
import type { Op } from '../ground/op.ts';
import { keysOf } from '../ground/terms.ts';
import type { Thing } from '../model/world.ts';
import type { Draft } from './draft.ts';

/** What the step may change beyond its contract: whole systems, or a key with the keys under it. */
export function disturbancesOf(op: Op): Need[] {
  if (!op.parts && op.shape.action.disturbs.length === 0) return [];
  return [op, ...(op.parts ?? [])].flatMap(({ shape, args, derived }) =>
    (shape.action.definition.disturbs ?? []).flatMap((text): Need[] => {
      const { system = text, key } = parseAddress(text) ?? {};
      return key === undefined
        ? [{ system }]
        : keysOf(key, { ...args, ...derived }).map((each) => ({ system, key: each }));
    }),
  );
}

/** The resource of which `thing` is a part, going by its goal or else by the step's arguments. */
export function wholeOfStep(agenda: Agenda, op: Op, thing: Thing): Thing | undefined {
  const { system } = thing.table;
  if (!system?.definition.part_of) return undefined;
  const whole = wholeOf(system, op.args);
  return agenda.declared.get(thing)?.whole ?? (whole && agenda.world.thing(whole));
}

/** Which steps disturb what. */
export class Disturbances {
  readonly steps: Draft[] = [];
  private readonly index = new Map<string, Map<string | undefined, Draft[]>>();

  constructor(
    private readonly agenda: Agenda,
    drafts: readonly Draft[],
  ) {
    for (const draft of drafts) {
      const disturbed = disturbancesOf(draft.move);
      if (disturbed.length > 0) this.steps.push(draft);
      for (const { system, key } of disturbed) {
        const byKey = entry(this.index, system, () => new Map<string | undefined, Draft[]>());
        entry(byKey, key, () => []).push(draft);
      }
    }
  }

  /** The first step that passes `test`, of those that disturb the resource, its whole, or any of the system. */
  find(need: Need, test: (draft: Draft) => boolean = () => true): Draft | undefined {
    const { system, key } = need;
    const byKey = this.index.get(system);
    const keys = key === undefined ? (byKey?.keys() ?? []) : [undefined, ...(byKey ? enclosing(key) : [])];
    for (const each of keys) {
      const found = byKey?.get(each)?.find(test);
      if (found) return found;
    }
    const whole = this.wholeOf(need);
    return whole && this.find(whole, test);
  }

  private wholeOf({ system, key }: Need): Address | Need | undefined {
    const table = this.agenda.world.table(system);
    const partOf = table.system?.definition.part_of;
    const thing = partOf && key !== undefined ? table.things.get(key) : undefined;
    return (thing && this.agenda.declared.get(thing)?.whole) ?? (partOf && { system: partOf.system });
  }
}

function enclosing(key: string): string[] {
  const keys = [key];
  for (let end = key.lastIndexOf('/'); end >= 0; end = end > 0 ? key.lastIndexOf('/', end - 1) : -1) {
    keys.push(key.slice(0, end || 1));
  }
  return keys;
}
