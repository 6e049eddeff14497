import { didYouMean } from '../../../core/diagnostics.ts';
import { fail } from '../errors.ts';
import { allowItems, allowScan, shown } from '../meter.ts';
import { type Named, orUndefined, type Py, PyObject, Undefined } from './types.ts';

/** A filter, a test, a method or a global function. A filter's input, or a method's object, is its first argument. */
export interface Builtin {
  (args: readonly Py[], named: Named, name: string): Py;
  /** It is called even when an argument is undefined; the others then give that argument back. */
  readonly takesUndefined?: boolean;
}

export type Builtins = Readonly<Record<string, Builtin>>;

export const NO_NAMES: Named = new Map();

/**
 * Binds arguments as Python does. `signature` names the parameters, with `?` after each optional one;
 * `run` gets `undefined` for those that were not given, so that its own defaults apply.
 */
export function define(signature: string, run: (...args: Py[]) => Py): Builtin {
  let params: readonly string[] | undefined;
  return (args, named, name) => {
    params ??= signature === '' ? [] : signature.split(' ');
    if (args.length > params.length) fail(`"${name}" was given too many arguments.`);
    const bound = [...args];
    for (const [key, value] of named) {
      const names = params.map((param) => param.replace('?', ''));
      const index = names.indexOf(key);
      if (index < 0) fail(`"${name}" has no argument "${shown(key)}".`, didYouMean(key, names));
      if (index < args.length) fail(`"${name}" was given "${key}" twice.`);
      bound[index] = value;
    }
    const missing = params.find((param, index) => bound[index] === undefined && !param.endsWith('?'));
    return missing ? fail(`"${name}" needs the argument "${missing}".`) : run(...bound);
  };
}

/** For any number of arguments without names, and the named ones of `signature`. */
export function variadic(signature: string, run: (args: readonly Py[], ...options: Py[]) => Py): Builtin {
  return (args, named, name) => define(signature, (...options) => run(args, ...options))([], named, name);
}

export function takingUndefined(builtin: Builtin): Builtin {
  return Object.assign(builtin, { takesUndefined: true });
}

export function invoke(builtin: Builtin, name: string, args: readonly Py[], named: Named): Py {
  if (!builtin.takesUndefined) {
    for (const arg of args) if (arg instanceof Undefined) return arg;
    for (const arg of named.values()) if (arg instanceof Undefined) return arg;
  }
  for (const arg of args) account(arg);
  return account(orUndefined(() => builtin(args, named, name)));
}

/** Most work is in proportion to the size of what goes in and comes out. */
function account(value: Py): Py {
  if (typeof value === 'string') allowScan(value);
  else if (Array.isArray(value)) allowItems(value.length);
  return value;
}

export function builtinNamed(table: Builtins, name: string): Builtin | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** A function as a value. */
export class PyFunction extends PyObject {
  readonly typeName = 'function';

  constructor(
    readonly name: string,
    private readonly builtin: Builtin,
    private readonly receiver?: Py,
  ) {
    super();
  }

  override call(args: readonly Py[], named: Named): Py {
    const { builtin, name, receiver } = this;
    if (receiver === undefined) return invoke(builtin, name, args, named);
    const bound: Builtin = (rest) => builtin([receiver, ...rest], named, name);
    // Appending to a long list is not work in proportion to its length.
    if (typeof receiver === 'string') account(receiver);
    return invoke(builtin.takesUndefined ? takingUndefined(bound) : bound, name, args, named);
  }

  override repr(): string {
    const hint = `Call it, as in ${this.name}(), or write ['${this.name}'] for a key of that name.`;
    return fail(`"${this.name}" is a function, which cannot be printed.`, hint);
  }
}

export function methodOf(table: Builtins, name: string, receiver?: Py): PyFunction | undefined {
  const builtin = builtinNamed(table, name);
  return builtin && new PyFunction(name, builtin, receiver);
}
