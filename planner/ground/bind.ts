import type { Condition } from '../../core/conditions.ts';
import { distinct, equal, type Json } from '../../core/json.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import type { Param } from '../../core/system.ts';
import { compareText, meets, Open } from '../model/values.ts';
import type { Reader, Slot, Thing, World } from '../model/world.ts';
import { isSameField, type Mention, type Shape, type Usage, type Writer } from './shapes.ts';
import { isPlain, keysOf, own, unify, variableOf } from './terms.ts';
import { observedValue, offered, valuesMeeting } from './values.ts';

/** What is asked of one resource. */
export interface Wish {
  readonly fields: Fields;
  readonly inputs: Fields;
}

export interface BindContext {
  readonly world: World;
  readonly state: Reader;
  /** Try every value that a parameter may take, and not only the likeliest. */
  readonly broad: boolean;
  wishOf(thing: Thing): Wish | undefined;
  /** Told why a binding came to nothing. */
  refuse?(refusal: BindRefusal): void;
}

export type BindRefusal = { readonly shape: Shape } & (
  | { readonly cause: 'rejected'; readonly param: Param; readonly value: Json }
  | { readonly cause: 'unbound'; readonly param: Param }
  | { readonly cause: 'too_many' }
);

/** How many bindings of one action are tried for one condition. */
const MOST_BINDINGS = 5000;

/** The arguments with which the writer may make the slot meet `wanted`; without that, with which it sets it at all. */
export function bindingsFor(writer: Writer, slot: Slot, wanted: Condition | undefined, context: BindContext): Fields[] {
  const seed = keySeed(writer, slot.thing, context);
  return seed ? new Binder(writer.shape, context, { writer, slot, wanted }).all(seed) : [];
}

function keySeed({ shape, key: term }: Writer, { key }: Thing, context: BindContext): Fields | undefined {
  const param = shape.action.params.get(variableOf(term) ?? '');
  if (!param) return {};
  const value = keyValue(param, key);
  if (value !== undefined) return { [param.name]: value };
  context.refuse?.({ shape, cause: 'rejected', param, value: key });
  return undefined;
}

function keyValue(param: Param, key: string): Json | undefined {
  if (param.accepts(key)) return key;
  return [[key], ...(String(Number(key)) === key ? [Number(key)] : [])].find((value) => param.accepts(value));
}

interface Aim {
  readonly writer: Writer;
  readonly slot: Slot;
  readonly wanted: Condition | undefined;
}

class Binder {
  private readonly found: Fields[] = [];
  /** That of the resource aimed at, which nearly every parameter asks for. */
  private readonly wish: Wish | undefined;

  constructor(
    private readonly shape: Shape,
    private readonly context: BindContext,
    private readonly aim: Aim,
  ) {
    this.wish = context.wishOf(aim.slot.thing);
  }

  all(seed: Fields): Fields[] {
    this.extend(Object.assign({}, seed), 0);
    return this.found;
  }

  private extend(args: Record<string, Json>, from: number): void {
    const { shape, context } = this;
    for (let place = from; place < shape.usages.length; place++) {
      const usage = shape.usages[place];
      if (!usage) continue;
      const values = this.accepted(usage, args);
      if (!values) return;
      const { name } = usage.param;
      if (values.length > 1) {
        for (const value of values) {
          if (this.found.length < MOST_BINDINGS) this.extend({ ...args, [name]: value }, place + 1);
          else context.refuse?.({ shape, cause: 'too_many' });
        }
        return;
      }
      if (values[0] !== undefined) args[name] = values[0];
    }
    this.found.push(args);
  }

  /** None for an optional parameter that stays unbound; undefined if the action does not apply. */
  private accepted(usage: Usage, args: Fields): readonly Json[] | undefined {
    const { shape, context } = this;
    const { param } = usage;
    const seeded = own(args, param.name);
    if (seeded !== undefined) return equal(this.input(param, args) ?? seeded, seeded) ? [seeded] : undefined;
    const values = this.choices(usage, args);
    if (!values && param.optional) return [];
    const accepted = values?.every(param.accepts) ? values : (values?.filter(param.accepts) ?? []);
    if (accepted.length > 0) return usage.matters ? accepted : accepted.slice(0, 1);
    const value = values?.[0];
    context.refuse?.(
      value === undefined ? { shape, cause: 'unbound', param } : { shape, cause: 'rejected', param, value },
    );
    return undefined;
  }

  private choices(usage: Usage, args: Fields): readonly Json[] | undefined {
    const { param } = usage;
    const { writer, slot, wanted } = this.aim;
    const declared = this.fromGoal(usage, args);
    // An action that serves only goals does not guess what they leave out, nor go against them.
    const isStrict = this.shape.action.definition.declared_only === true && usage.sets.length > 0;
    if (isStrict && declared && !slot.isSet) return declared;
    const isAimed = usage.sets.some((mention) => isSameField(mention, writer));
    if (isAimed && wanted !== undefined) {
      const values = this.forWanted(param, declared, valuesMeeting(param, writer.term, slot, wanted), wanted);
      if (values) return values;
    }
    const input = this.input(param, args);
    if (!declared && input !== undefined) return [input];
    const sampled = declared ? undefined : this.fromState(usage, args);
    if (sampled) return sampled;
    if (param.optional && !(isAimed && wanted === undefined)) {
      return declared ?? (param.default === undefined ? undefined : [param.default]);
    }
    if (declared && !this.context.broad) return declared;
    const current = this.current(usage, args);
    if (!declared && current.length > 0 && !this.context.broad) return current;
    const offers = offered(param);
    const isGuess = isStrict && param.default === undefined && offers.length > 1;
    const values = distinct([...(declared ?? []), ...current, ...(isGuess ? [] : offers)]);
    return values.length > 0 ? values : this.keys(usage);
  }

  /** What the goal declares comes first where it does the job, so that one step serves both. */
  private forWanted(
    param: Param,
    declared: readonly Json[] | undefined,
    values: readonly Json[] | undefined,
    wanted: Condition,
  ): readonly Json[] | undefined {
    const { slot } = this.aim;
    if (!values || !declared || (!slot.isSet && isPlain(wanted))) return values;
    if (!slot.isSet) return distinct([...declared.filter((value) => meets(value, wanted, false)), ...values]);
    return distinct([...declared.filter((value) => Array.isArray(value) && param.accepts(value)), ...values]);
  }

  private fromGoal({ param, sets }: Usage, args: Fields): readonly Json[] | undefined {
    for (const mention of sets) {
      const thing = this.thingOf(mention, args);
      const condition = thing && own(this.wishOf(thing)?.fields ?? {}, mention.field);
      if (!thing || condition === undefined) continue;
      const slot = thing.slot(mention.field);
      const isFree = !slot.isSet && !isPlain(condition);
      if (isFree && param.optional && meets(slot.initial, condition, false)) continue;
      const values = valuesMeeting(param, mention.term, slot, condition);
      if (values && values.length > 0) return values;
    }
    return undefined;
  }

  private input(param: Param, args: Fields): Json | undefined {
    const thing = this.shape.subject && this.thingOf(this.shape.subject, args);
    const field = thing?.table.system?.fields.get(param.name);
    if (!thing || !field?.input) return undefined;
    return own(this.wishOf(thing)?.inputs ?? {}, param.name) ?? field.schema.default;
  }

  private fromState({ param, tests }: Usage, args: Fields): readonly Json[] | undefined {
    for (const mention of tests) {
      const slot = isPlain(mention.term) ? this.thingOf(mention, args)?.slot(mention.field) : undefined;
      const value = slot && this.context.state.get(slot);
      if (value === undefined || value instanceof Open || (value === null && param.optional)) continue;
      if (slot?.isSet && Array.isArray(value) && !param.accepts(value)) return value;
      const bound = own(unify(mention.term, value, {}) ?? {}, param.name);
      if (bound !== undefined) return [bound];
    }
    return undefined;
  }

  /** A field that no goal mentions keeps its value. */
  private current({ param, sets }: Usage, args: Fields): Json[] {
    return sets.flatMap((mention) => {
      const slot = this.thingOf(mention, args)?.slot(mention.field);
      if (!slot) return [];
      const held = observedValue(slot).map((value) => (slot.isSet ? { $exact: value } : value));
      return held.flatMap((value) => valuesMeeting(param, mention.term, slot, value) ?? []);
    });
  }

  /** A key that nothing else binds may be any resource that exists or is declared. */
  private keys({ param, keyOf }: Usage): readonly Json[] | undefined {
    if (keyOf === undefined || !this.context.broad) return undefined;
    const table = this.context.world.table(keyOf);
    const listed = table.system?.enumerable && !this.removesOnlyDeclared(param) ? table.list() : undefined;
    const things = listed && !(listed instanceof Unknown) ? listed : [...table.things.values()];
    const keys = things
      .filter((thing) => (listed && thing.seen?.exists) || this.context.wishOf(thing))
      .map((thing) => thing.key)
      .sort(compareText);
    const values = keys.map((key) => keyValue(param, key)).filter((value) => value !== undefined);
    return values.length > 0 ? values : undefined;
  }

  /** Such a step is banned for any other key, and trying each could cost an observation: one of apt, for a package. */
  private removesOnlyDeclared(param: Param): boolean {
    const { action, subject, post } = this.shape;
    if (!action.definition.declared_only || !subject || variableOf(subject.key) !== param.name) return false;
    return post.some(
      ({ system, key, field, term }) =>
        system === subject.system && key === subject.key && field === 'exists' && term === false,
    );
  }

  private wishOf(thing: Thing): Wish | undefined {
    return thing === this.aim.slot.thing ? this.wish : this.context.wishOf(thing);
  }

  private thingOf(mention: Mention, args: Fields): Thing | undefined {
    const { writer, slot } = this.aim;
    if (mention.key === writer.key && mention.system === writer.system) return slot.thing;
    const [key] = keysOf(mention.key, args);
    return key === undefined ? undefined : this.context.world.table(mention.system).thing(key);
  }
}
