import type { Json } from '../json.ts';
import type { Part } from './values.ts';

// A contract is checked against itself as it was written: only so can `$nmae` be told from any other text.
// Where a name is unknown, the type that is expected is a sentence, and the compiler's message quotes it.

/** What `Written` must be, where `States` are the systems that it may name and `Args` what `$name` may stand for. */
export type ContractFor<Written, States, Args> = {
  readonly [System in keyof Written]: System extends keyof States
    ? {
        readonly [Key in keyof Written[System]]: IsStray<Key, Args> extends true
          ? `There is no parameter ${Key & string}.`
          : ClauseFor<Written[System][Key], Part<States, System>, Args, System & string>;
      }
    : `There is no system "${System & string}". If it is in this project, run "ordain types".`;
};

type ClauseFor<Written, State, Args, System extends string> = {
  readonly [Field in keyof Written]: Field extends keyof State
    ? ConditionFor<Written[Field], NonNullable<State[Field]>, Args>
    : `${System} has no field "${Field & string}".`;
};

type ConditionFor<Written, Value, Args> = keyof Written extends `$${string}`
  ? [keyof Written] extends [never]
    ? TermFor<Written, Value, Args>
    : { readonly [Operator in keyof Written]: OperandFor<Operator, Written[Operator], Value, Args> }
  : TermFor<Written, Value, Args>;

type OperandFor<Operator, Written, Value, Args> = Operator extends '$not'
  ? ConditionFor<Written, Value, Args>
  : Operator extends '$in'
    ? TermFor<Written, readonly (Value | null)[], Args>
    : Operator extends '$min' | '$max' | '$with' | '$without' | '$exact'
      ? TermFor<Written, Value, Args>
      : `There is no operator ${Operator & string}.`;

/** A value, or a `$name` that stands for one. For a list, it may stand for one element too. */
type TermFor<Written, Value, Args> = Written extends `$$${string}`
  ? Value
  : Written extends `$${infer Name}`
    ? Name extends keyof Args
      ? Overlaps<Args[Name], Value | ElementOf<Value>> extends true
        ? Written
        : `${Written} is of another type than this field.`
      : `There is no parameter ${Written}.`
    : Written extends readonly unknown[]
      ? [ElementOf<Value>] extends [never]
        ? Value
        : { readonly [Index in keyof Written]: TermFor<Written[Index], ElementOf<Value>, Args> }
      : string extends Written
        ? string
        : Written extends { readonly [key: string]: Json }
          ? [Extract<Value, object>] extends [never]
            ? Value
            : Written
          : Value | ElementOf<Value> | null;

type ElementOf<Value> = Value extends readonly (infer Element)[] ? Element : never;

type Overlaps<A, B> = [Extract<A, B> | Extract<B, A>] extends [never] ? false : true;

type IsStray<Key, Args> = Key extends `$$${string}`
  ? false
  : Key extends `$${infer Name}`
    ? Name extends keyof Args
      ? false
      : true
    : false;
