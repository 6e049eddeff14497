import { filterEntries } from '../../core/collections.ts';
import { elementsOf } from '../../core/conditions.ts';
import type { Example } from '../../core/definition.ts';
import { InputError } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import { canonical, isObject, type Json } from '../../core/json.ts';
import { ABSENT, type Fields, formatAddress } from '../../core/state.ts';
import type { Action, System } from '../../core/system.ts';
import type { Host, OpenTransaction } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import { isPresent } from '../observe/state.ts';
import { Savepoint } from '../transaction/savepoint.ts';
import { Bench, type Obstacle, WEIGHTS } from './bench.ts';
import { Sweep } from './sweep.ts';
import type { Tally } from './tally.ts';
import { keysIn, madeUpKeys } from './values.ts';

type Goals = () => Promise<readonly Goal[]>;

/** An example, ready to be planned. */
interface Route {
  readonly keys: readonly string[];
  readonly given: readonly Goals[];
  readonly states: readonly { readonly written: Fields; readonly goals: Goals }[];
}

export interface CourseOptions {
  readonly keys?: readonly string[];
  readonly irreversible?: boolean;
}

const MOST_KEYS = 2;

/** All that is done to verify one system on one host. */
export class Course {
  private readonly routes: readonly Route[];
  /** Nobody has said what to try it on. */
  private readonly improvises: boolean;
  private readonly examined = new Set<string>();
  private readonly inputs = new Map<string, Fields>();

  constructor(
    private readonly host: Host,
    private readonly declarer: Declarer,
    private readonly system: System,
    readonly actions: readonly Action[],
    private readonly options: CourseOptions,
  ) {
    const { examples = [] } = system.definition;
    const { systems } = host.state;
    const stated = options.keys?.length ? options.keys : examples.length > 0 ? [] : keysIn(system, systems);
    this.improvises = stated.length + examples.length === 0 && system.source !== undefined;
    const keys = this.improvises ? madeUpKeys(system, systems) : stated.slice(0, options.keys?.length || MOST_KEYS);
    this.routes = [...examples.map((example) => this.routeOf(example)), ...(keys.length > 0 ? [bareRoute(keys)] : [])];
  }

  get resources(): string[] {
    return this.routes.flatMap(({ keys }) => keys.map((key) => formatAddress({ system: this.system.name, key })));
  }

  /** The addresses that the examples set up. Throws `InputError` for one that no role could hold. */
  async given(): Promise<string[]> {
    const addresses: string[] = [];
    for (const route of this.routes) {
      await goalsAlong(route);
      for (const goals of route.given) addresses.push(...(await goals()).map(formatAddress));
    }
    return addresses;
  }

  /** The keys of the host's own resources that stand in where there is no example. */
  async borrowable(): Promise<string[]> {
    const { state } = this.host;
    if (!this.improvises || !this.system.enumerable || this.actions.length === 0) return [];
    await state.observe([{ system: this.system.name }]);
    const keys = state.keys(this.system.name);
    return Array.isArray(keys) ? keys.toSorted().slice(0, MOST_KEYS) : [];
  }

  async run(transaction: OpenTransaction, tally: Tally, borrowed: readonly string[]): Promise<void> {
    const { system, actions, options } = this;
    await this.findInputs();
    const onBench = async (route: Route, borrows: boolean, work: (bench: Bench) => Promise<Obstacle | undefined>) => {
      const rules = { system, actions, irreversible: options.irreversible ?? false, borrows };
      const bench = new Bench(transaction, rules, tally, this.examined);
      const obstacle = (await this.setUp(bench, route)) ?? (await work(bench));
      await bench.tidy();
      if (obstacle === undefined) return;
      const message = `The example ${system.name}:${route.keys.join(', ')} stopped short: ${obstacle}.`;
      if (!tally.warnings.some((warning) => warning.message === message))
        tally.warnings.push({ kind: 'example_stopped', message, sources: system.source ? [system.source] : [] });
      for (const action of actions) tally.excuse(action, obstacle, WEIGHTS.example);
    };
    const hasUntried = (): boolean => actions.some((action) => tally.trialsOf(action) === 0);
    for (const route of this.routes.length > 0 ? this.routes : [bareRoute([])]) {
      await onBench(route, false, (bench) =>
        route.states.length > 0 ? walk(bench, route) : this.buildUp(bench, route),
      );
    }
    // Only now: arguments that an author wrote for an action come before those that are put together for it.
    for (const route of this.routes.filter(({ states }) => states.length > 0)) {
      if (hasUntried()) await onBench(route, false, (bench) => this.tryTheRest(bench, route, hasUntried));
    }
    const rest = bareRoute(borrowed);
    if (borrowed.length > 0 && hasUntried()) await onBench(rest, true, (bench) => this.buildUp(bench, rest));
  }

  /** A resource that the user names is the one that a role declares or has claimed, as at the same service's address. */
  private async findInputs(): Promise<void> {
    const { host, system, options } = this;
    const isPlain = (name: string): boolean => {
      const field = system.fields.get(name);
      return field?.schema['x-input'] === true && !field.readOnly;
    };
    if (!system.source || !options.keys?.length || ![...system.fields.keys()].some(isPlain)) return;
    const { goals } = await this.declarer.declare(host);
    for (const known of [...host.ledger.entries.values(), ...goals]) {
      if (known.system === system.name && options.keys.includes(known.key))
        this.inputs.set(known.key, filterEntries(known.inputs, isPlain));
    }
  }

  private async setUp(bench: Bench, route: Route): Promise<Obstacle | undefined> {
    const { state } = this.host;
    const goals = await goalsAlong(route);
    const own = goals.filter(({ system }) => system === this.system.name);
    const named = route.states.length > 0 ? [] : route.keys.map((key) => ({ system: this.system.name, key }));
    state.takeInterest(goals.toReversed().map((goal) => ({ ...goal, fields: {} })));
    for (const address of named) {
      const inputs = this.inputs.get(address.key);
      if (inputs) state.takeInterest([{ ...address, fields: {}, inputs }]);
    }
    bench.lookout.note([...goals, ...named]);
    await bench.lookout.look();
    for (const given of route.given) {
      const obstacle = await bench.reach(given);
      if (obstacle) return `its set-up cannot be made: ${obstacle}`;
    }
    const isSound = await bench.examiner.examineObserver([...named, ...own].at(-1)?.key);
    return isSound ? undefined : 'the observer fails';
  }

  private async buildUp(bench: Bench, { keys }: Route): Promise<undefined> {
    // The earlier ones stay, so that a step which strays to another resource has one to hit.
    for (const key of keys) await this.sweepOf(bench, key, []).buildUp(key === keys.at(-1));
  }

  private async tryTheRest(bench: Bench, route: Route, hasUntried: () => boolean): Promise<Obstacle | undefined> {
    const all = route.states.map(({ written }) => written);
    for (const { written, goals } of route.states) {
      const obstacle = await bench.reach(goals);
      if (obstacle) return obstacle;
      for (const key of route.keys) await this.sweepOf(bench, key, [written, ...all]).tryTheRest();
      if (hasUntried()) await this.tryRevoking(bench, await goals());
      if (!hasUntried()) break;
    }
    return undefined;
  }

  /** Some actions serve only revocation, whose goals no role could write. */
  private async tryRevoking(bench: Bench, goals: readonly Goal[]): Promise<void> {
    const made = goals.filter((goal) => goal.system === this.system.name && bench.lookout.isOurs(goal));
    const savepoint = new Savepoint(bench.transaction);
    await bench.reach(async () => made.map((goal) => ({ ...bench.goalOn(goal, ABSENT), inputs: goal.inputs })));
    await savepoint.rollBack();
  }

  private sweepOf(bench: Bench, key: string, states: readonly Fields[]): Sweep {
    const { state } = this.host;
    const held = [...state.addresses()].filter(({ system }) => system === this.system.name);
    const examples = elementsOf(this.system.definition.state?.examples).filter(isObject);
    const seen = [...examples, ...held.map((address) => state.resource(address)).filter(isPresent)];
    return new Sweep(bench, this.declarer, key, {
      states,
      seen,
      inputs: states.length > 0 ? undefined : this.inputs.get(key),
    });
  }

  private routeOf({ key, given: written = [], states = [] }: Example): Route {
    const givens = [written].flat();
    const given = givens.at(-1) ?? {};
    const { name } = this.system;
    const setUp = this.declaring(given, key);
    const identity = (goal: Goal): string => canonical([formatAddress(goal), goal.fields, goal.inputs]);
    const stops = states.map((state) => {
      // It may watch or require what is given. That is no goal any more, though: a line edits a file that was given.
      const all = this.declaring({ ...given, [name]: { ...given[name], [key]: state } }, key);
      const goals: Goals = async () => {
        const past = new Set((await setUp()).map(identity));
        const isOwn = (goal: Goal): boolean => goal.system === name && (goal.label ?? goal.key) === key;
        return (await all()).filter((goal) => isOwn(goal) || !past.has(identity(goal)));
      };
      return { written: typeof state === 'string' ? {} : state, goals };
    });
    return { keys: [key], given: givens.map((each) => this.declaring(each, key)), states: stops };
  }

  private declaring(written: Json, key: string): Goals {
    const { host, declarer, system } = this;
    const declare = host.site.goalsIn(written, system.source ?? { file: system.name, line: 0 }, host.name);
    return async () => {
      const outlook = { view: host.state, systems: host.state.systems, factsOf: declarer.factsOf };
      try {
        return await declarer.observing(host.state, () => declare(outlook));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const where = `In the example ${system.name}:${key}`;
        throw new InputError(
          error.problems.map((problem) => ({ ...problem, message: `${where}: ${problem.message}` })),
        );
      }
    };
  }
}

function bareRoute(keys: readonly string[]): Route {
  return { keys, given: [], states: [] };
}

async function goalsAlong({ given, states }: Route): Promise<Goal[]> {
  const goals: Goal[] = [];
  for (const each of [...given, ...states.map((state) => state.goals)]) goals.push(...(await each()));
  return goals;
}

async function walk(bench: Bench, { states }: Route): Promise<Obstacle | undefined> {
  let first: Obstacle | undefined;
  // A state that is out of reach need not keep the later ones from being tried.
  for (const { goals } of states) {
    const obstacle = await bench.reach(goals);
    first ??= obstacle;
  }
  return first;
}
