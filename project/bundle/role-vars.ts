import { entry, groupBy } from '../../core/collections.ts';
import { Unobserved } from '../../core/state.ts';
import { asText, itemsOf, type Py, truthy } from '../jinja/python/types.ts';
import type { Layers, Resolver } from '../scope/resolver.ts';
import { evaluate, type Loop, load, RoleVars, render, type Supply, type VarsEntry } from '../scope/role-vars.ts';
import type { Value } from '../values.ts';
import { attempt, FAILED, fileNamesIn, type Outcome, oneOf, partsOf } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import type { TemplateSurveyor } from './surveyor.ts';
import { refuse, Undecided } from './undecided.ts';

const LOOP = new Undecided(['a loop of "vars"']);

type Option = readonly [name: string, value: () => Outcome];

/** The survey of one entry, so far. */
interface Walk {
  readonly each: VarsEntry;
  readonly depth: number;
  /** The elements of its loops that are known. */
  readonly given: Map<string, Py>;
  /** Placeholders: for the other elements, and for what earlier turns may have set. */
  readonly items: Map<string, Value>;
  readonly doubts: Outcome[];
}

/** A role's `vars`, where an entry that hangs on the host gives each name every value that it may get. */
export class SurveyedVars extends RoleVars {
  private readonly possible = new Map<VarsEntry, ReadonlyMap<string, Supply>>();

  constructor(
    entries: readonly VarsEntry[],
    resolverWith: (layers: Layers) => Resolver,
    private readonly surveyor: TemplateSurveyor,
    private readonly privacy: Privacy,
  ) {
    super(entries, resolverWith);
  }

  protected override suppliesOf(each: VarsEntry, depth: number): ReadonlyMap<string, Supply> {
    try {
      if (!this.possible.has(each)) return super.suppliesOf(each, depth);
    } catch (error) {
      if (!(error instanceof Unobserved)) throw error;
    }
    return entry(this.possible, each, () => this.survey(each, depth));
  }

  private survey(each: VarsEntry, depth: number): Map<string, Supply> {
    const walk: Walk = { each, depth, given: new Map(), items: new Map(), doubts: [] };
    const options = this.turns(walk, each.loops);
    const doubt = Undecided.of(walk.doubts);
    const supplies = [...groupBy(options, ([name]) => name)].map(([name, given]): [string, Supply] => {
      const earlier = (): Py => this.resolverWith({ depth }).get(name) ?? '';
      const values = (): Outcome[] => given.map(([, value]) => attempt(value));
      const survey = (): Undecided =>
        oneOf([this.privacy.under(doubt, () => oneOf(values(), [])), attempt(earlier)], [doubt]);
      return [name, { value: () => this.surveyor.raise(survey()) }];
    });
    return new Map(supplies);
  }

  private turns(walk: Walk, [loop, ...inner]: readonly Loop[]): Option[] {
    const { each, depth, given, items, doubts } = walk;
    const resolver = this.resolverWith({ depth, given: new Map(given), items: new Map(items), locals: each.locals });
    if (!loop) return this.turnOptions(walk, resolver);
    const [name, written] = loop;
    const list = attempt(() => [...itemsOf(evaluate(written, resolver))]);
    if (list === FAILED) return [];
    return (list instanceof Undecided ? [list] : partsOf(list)).flatMap((element) => {
      for (const layer of [given, items]) layer.delete(name);
      if (element instanceof Undecided) {
        doubts.push(LOOP, element);
        // It stands for any number of turns, so each may come after another.
        for (const known of [name, ...each.set.keys()])
          items.set(known, this.surveyor.placeholder(Undecided.of([LOOP, element])));
      } else given.set(name, element);
      return this.turns(walk, inner);
    });
  }

  private turnOptions({ each, items, doubts }: Walk, resolver: Resolver): Option[] {
    for (const test of each.when) {
      const isOn = attempt(() => truthy(evaluate(test, resolver)));
      if (isOn === false) return [];
      doubts.push(isOn);
    }
    return this.privacy.under(Undecided.of(doubts), () => {
      const options = this.options(each, resolver, doubts);
      if (each.file || each.loops.length === 0) return options;
      // A loop works out all that it sets, whether or not that is read.
      return options.map(([name, value]) => {
        const outcome = oneOf([attempt(value)], []);
        items.set(name, this.surveyor.placeholder(Undecided.of([LOOP, outcome])));
        return [name, () => outcome];
      });
    });
  }

  /** It adds to `doubts` what the names of the files hang on. */
  private options(each: VarsEntry, resolver: Resolver, doubts: Outcome[]): Option[] {
    const { file, set } = each;
    if (!file) {
      return [...set].map(([key, variable]) => {
        const name = attempt(() => asText(resolver.renderText(key, () => variable.source)));
        if (name instanceof Undecided) refuse(`The name of this variable hangs on ${name.reason}.`);
        return [name, () => resolver.expand(name, variable)];
      });
    }
    const names = fileNamesIn(attempt(() => render(file, resolver)));
    const supplies: [string, Supply][] = [];
    this.privacy.eachFile(names, resolver.folders('vars'), (name) =>
      supplies.push(...load({ ...each, optional: true }, file, resolver, [name])),
    );
    doubts.push(...names);
    const reader = this.resolverWith({});
    return supplies.map(([name, supply]) => [
      name,
      () => ('variable' in supply ? reader.expand(name, supply.variable) : supply.value()),
    ]);
  }
}
