import { entry } from '../../core/collections.ts';
import { canonical } from '../../core/json.ts';
import { type Agenda, type Ban, isMove, type Move } from '../goals/agenda.ts';
import { type GroundRefusal, isLiteral, opsBy, writersFor } from '../ground/achievers.ts';
import { instantiate, type Misfit, type Op, opKey } from '../ground/op.ts';
import { Catalogue, type Writer } from '../ground/shapes.ts';
import { writesOf } from '../model/state.ts';
import { sameValue, type Value } from '../model/values.ts';
import { type Fact, OBSERVED, type Reader, type Slot } from '../model/world.ts';

/** Why an action that might have served does not. */
export type Obstacle = GroundRefusal | Ban;

/** One writer aimed at one fact or slot, and the steps that this has given so far. */
export interface Seed {
  readonly writer: Writer;
  readonly aim: Fact | Slot;
  readonly moves: Set<Move>;
  readonly obstacles: Obstacle[];
  /** What its arguments and `let` values were read from, where an action can change that. */
  readonly sampled: Set<Slot>;
}

/** How many combinations of sampled values are tried for one seed. */
const MOST_SAMPLES = 4096;
const MOST_RECALLED = 32;

/** Finds every step that an aim allows, where `DirectPlanner` takes the likeliest. Equal steps are the same object. */
export class Grounder {
  /** False once a limit has left steps out, after which nothing is proved. */
  complete = true;
  private readonly admitted = new Map<Op | string, Move | Ban>();
  private readonly instances = new Map<string, { reads: [Slot, Value][]; op: Op | Misfit }[]>();
  private readonly seeds = new Map<Fact | Slot, Seed[]>();

  constructor(
    private readonly agenda: Agenda,
    /** In how many states but the observed one it may yet ground a seed. */
    private samplesLeft: number,
  ) {}

  seedsOf(aim: Fact | Slot): readonly Seed[] {
    return entry(this.seeds, aim, () => {
      const context = this.agenda.context(OBSERVED, true);
      const writers = 'condition' in aim ? writersFor(context, aim.slot, aim.condition) : writersFor(context, aim);
      return writers.map((writer) => {
        const seed: Seed = { writer, aim, moves: new Set(), obstacles: [], sampled: new Set() };
        this.sow(seed, (slot) => [slot.initial]);
        return seed;
      });
    });
  }

  /** Whether some allowed step may give the slot another value. */
  mayChange(slot: Slot): boolean {
    const changes = (move: Move): boolean =>
      [move.effects, ...move.moments].some((effects) => writesOf(effects, OBSERVED).some((w) => w.slot === slot));
    const isVague = ({ sampled, writer }: Seed): boolean => {
      const { declared_only, destroys } = writer.shape.action.definition;
      if (isLiteral(writer.term) && writer.term === slot.initial) return false;
      return sampled.size > 0 && (!(declared_only || destroys) || this.agenda.declared.has(slot.thing));
    };
    return this.seedsOf(slot).some((seed) => isVague(seed) || [...seed.moves].some(changes));
  }

  /** Grounds the seed in every state that differs in what it samples. */
  sow(seed: Seed, valuesOf: (slot: Slot) => readonly Value[]): void {
    const catalogue = Catalogue.of(this.agenda.world.systems);
    const isWritable = ({ thing: { system, key }, field }: Slot): boolean =>
      catalogue.writers(system, key, field).length + catalogue.writers(system, key, 'exists').length > 0;
    const isFirst = seed.moves.size === 0 && seed.obstacles.length === 0;
    const refuse = (obstacle: Obstacle): void => {
      if (obstacle.cause === 'too_many') this.complete = false;
      else if (isFirst) seed.obstacles.push(obstacle);
    };
    const sample = (slot: Slot): readonly Value[] => {
      if (isWritable(slot)) seed.sampled.add(slot);
      return valuesOf(slot);
    };
    const limit = 1 + Math.max(0, Math.min(MOST_SAMPLES, this.samplesLeft++));
    const triedAll = forEachState(sample, limit, (state) => {
      this.samplesLeft--;
      for (const op of opsBy(seed.writer, seed.aim, {
        ...this.agenda.context(state, true),
        refuse,
        instantiate: this.recall,
      })) {
        const admitted = this.admit(op);
        if (isMove(admitted)) seed.moves.add(admitted);
        else refuse(admitted);
      }
    });
    this.complete &&= triedAll;
  }

  private admit(op: Op): Move | Ban {
    return entry(this.admitted, op, () => entry(this.admitted, opKey(op), () => this.agenda.admit(op)));
  }

  /** Many facts lead to the same step. It is spelt out again only for a state that differs in what it read. */
  private readonly recall: typeof instantiate = (world, shape, args, state, about) => {
    const known = entry(this.instances, shape.action.id + canonical(args), () => []);
    const found = known.find(({ reads }) => reads.every(([slot, value]) => sameValue(state.get(slot), value)));
    if (found) return found.op;
    const reads = new Map<Slot, Value>();
    const op = instantiate(world, shape, args, { get: (slot) => entry(reads, slot, () => state.get(slot)) }, about);
    if (known.length < MOST_RECALLED) known.push({ reads: [...reads], op });
    return op;
  };
}

/** Runs `visit` once for each way in which its reads can be answered. False if there were too many. */
function forEachState(
  valuesOf: (slot: Slot) => readonly Value[],
  limit: number,
  visit: (state: Reader) => void,
): boolean {
  const choices: { taken: number; of: number }[] = [];
  for (let run = 0; run < limit; run++) {
    const answered = new Map<Slot, Value>();
    let depth = 0;
    const choose = (slot: Slot): Value => {
      const values = valuesOf(slot);
      if (values.length < 2) return slot.initial;
      choices[depth] ??= { taken: 0, of: values.length };
      return values[choices[depth++]?.taken ?? 0] ?? null;
    };
    visit({ get: (slot) => entry(answered, slot, () => choose(slot)) });
    for (let last = choices.at(-1); last && ++last.taken === last.of; last = choices.at(-1)) choices.pop();
    if (choices.length === 0) return true;
  }
  return false;
}
