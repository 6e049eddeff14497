import { fail } from './errors.ts';
import { allowItems, shown } from './meter.ts';
import { update } from './python/collection-methods.ts';
import { now } from './python/datetime.ts';
import { type Builtins, define, methodOf, PyFunction, variadic } from './python/functions.ts';
import { repr, str } from './python/print.ts';
import { asInteger, type Py, type PyDict, PyObject, Undefined } from './python/types.ts';

/** What an inline `if` without `else` gives: undefined, yet it prints as nothing. */
class Nothing extends PyObject {
  readonly typeName = 'undefined';
  override text = (): string => '';
  override repr = (): string => 'Undefined';
  override items = (): Py[] => [];
}

export const NOTHING: PyObject = new Nothing();

export function isUndefined(value: Py): boolean {
  return value instanceof Undefined || value === NOTHING;
}

export class Namespace extends PyObject {
  readonly typeName = 'namespace';

  constructor(readonly values: PyDict) {
    super();
  }

  override attribute(name: string): Py | undefined {
    return this.values.get(name);
  }

  override repr(): string {
    return `<Namespace ${repr(this.values)}>`;
  }
}

export class Range extends PyObject {
  readonly typeName = 'range';
  private readonly numbers: number[];

  constructor(
    private readonly start: number,
    private readonly stop: number,
    private readonly step: number,
  ) {
    super();
    const length = Math.max(0, Math.ceil((stop - start) / (step || fail('The step of a range cannot be zero.'))));
    allowItems(length);
    if (!Number.isSafeInteger(start + length * step)) fail('The numbers of the range are too large.');
    this.numbers = Array.from({ length }, (_, index) => start + index * step);
  }

  override items(): Py[] {
    return this.numbers;
  }

  override rank(): Py {
    return this.numbers;
  }

  override repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? '' : `, ${this.step}`})`;
  }
}

class Cycler extends PyObject {
  readonly typeName = 'cycler';
  private position = 0;

  constructor(private readonly choices: readonly Py[]) {
    super();
  }

  override attribute(name: string): Py | undefined {
    const at = (position: number): Py => this.choices[position % this.choices.length] ?? null;
    const reset = define('', () => {
      this.position = 0;
      return null;
    });
    return name === 'current'
      ? at(this.position)
      : methodOf({ next: define('', () => at(this.position++)), reset }, name);
  }
}

export const GLOBALS: Builtins = {
  now,
  range: define('start stop? step?', (start, stop?: Py, step = 1) =>
    stop === undefined
      ? new Range(0, asInteger(start), 1)
      : new Range(asInteger(start), asInteger(stop), asInteger(step)),
  ),
  dict: (args, named) => update(new Map(), args, named),
  namespace: (args, named) => new Namespace(update(new Map(), args, named)),
  cycler: variadic('', (items) => (items.length > 0 ? new Cycler(items) : fail('"cycler" needs items.'))),
  joiner: define('sep?', (separator = ', ') => {
    let calls = 0;
    return new PyFunction(
      'joiner',
      define('', () => (calls++ > 0 ? separator : '')),
    );
  }),
  undef: define(
    'hint?',
    (hint = null) => new Undefined(hint ? shown(str(hint)) : 'A mandatory variable has not been set.'),
  ),
};
