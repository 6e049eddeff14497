import { entry, groupBy } from '../../core/collections.ts';
import { Unobserved } from '../../core/state.ts';
import { asText, type Py, truthy } from '../jinja/python/types.ts';
import type { Layers, Resolver } from '../scope/resolver.ts';
import { evaluate, load, RoleVars, render, type Supply, type VarsEntry } from '../scope/role-vars.ts';
import type { Value } from '../values.ts';
import { attempt, fileNamesIn, type Outcome, oneOf } from './outcomes.ts';
import type { Privacy } from './privacy.ts';
import type { TemplateSurveyor } from './surveyor.ts';
import { refuse, Undecided } from './undecided.ts';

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
    const items = new Map<string, Value>();
    const resolver = (): Resolver => this.resolverWith({ depth, items: new Map(items), locals: each.locals });
    const doubts: Outcome[] = [];
    for (const [name, list] of each.loops) {
      const element = Undecided.of([
        new Undecided(['a loop of "vars"']),
        oneOf([attempt(() => evaluate(list, resolver()))], []),
      ]);
      items.set(name, this.surveyor.placeholder(element));
      doubts.push(element);
    }
    for (const test of each.when) {
      const isOn = attempt(() => truthy(evaluate(test, resolver())));
      if (isOn === false) return new Map();
      doubts.push(isOn);
    }
    const options = this.privacy.under(Undecided.of(doubts), () => this.options(each, resolver(), doubts));
    const doubt = Undecided.of(doubts);
    const supplies = [...groupBy(options, ([name]) => name)].map(([name, given]): [string, Supply] => {
      const earlier = (): Py => this.resolverWith({ depth }).get(name) ?? '';
      const values = (): Outcome[] => given.map(([, value]) => attempt(value));
      const survey = (): Undecided =>
        oneOf([this.privacy.under(doubt, () => oneOf(values(), [])), attempt(earlier)], [doubt]);
      return [name, { value: () => this.surveyor.raise(survey()) }];
    });
    return new Map(supplies);
  }

  /** It adds to `doubts` what the names of the files hang on. */
  private options(each: VarsEntry, resolver: Resolver, doubts: Outcome[]): (readonly [string, () => Py])[] {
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
