import { fail } from './errors.ts';
import { equals } from './python/compare.ts';
import { methodOf, variadic } from './python/functions.ts';
import { type Py, PyObject, Undefined } from './python/types.ts';

/** The `loop` variable. It tests each item only when it must: a loop's `if` may read what the body sets. */
export class Loop extends PyObject {
  readonly typeName = 'loop';
  private readonly taken: Py[] = [];
  private tested = 0;
  private index = -1;
  private lastSeen: Py | undefined;

  constructor(
    private readonly candidates: readonly Py[],
    private readonly accepts: (item: Py) => boolean,
    private readonly depth: number,
    private readonly recurse: ((items: Py) => Py) | undefined,
  ) {
    super();
  }

  next(): Py | undefined {
    return this.at(++this.index);
  }

  private at(index: number): Py | undefined {
    while (this.taken.length <= index && this.tested < this.candidates.length) {
      const item = this.candidates[this.tested++] ?? null;
      if (this.accepts(item)) this.taken.push(item);
    }
    return this.taken[index];
  }

  private get length(): number {
    this.at(Number.POSITIVE_INFINITY);
    return this.taken.length;
  }

  override attribute(name: string): Py | undefined {
    const { index } = this;
    switch (name) {
      case 'index':
        return index + 1;
      case 'index0':
        return index;
      case 'first':
        return index === 0;
      case 'last':
        return this.at(index + 1) === undefined;
      case 'length':
        return this.length;
      case 'revindex':
        return this.length - index;
      case 'revindex0':
        return this.length - index - 1;
      case 'depth':
        return this.depth + 1;
      case 'depth0':
        return this.depth;
      case 'previtem':
      case 'nextitem': {
        const item = this.at(name === 'previtem' ? index - 1 : index + 1);
        return item === undefined ? new Undefined(`There is no "${name}" at this end of the loop.`) : item;
      }
      default: {
        const cycle = variadic('', (items) =>
          items.length > 0 ? (items[index % items.length] ?? null) : fail('"cycle" needs items.'),
        );
        return methodOf({ cycle, changed: variadic('', (values) => this.changed([...values])) }, name);
      }
    }
  }

  private changed(values: Py): boolean {
    const previous = this.lastSeen;
    this.lastSeen = values;
    return previous === undefined || !equals(previous, values);
  }

  override call([items = null]: readonly Py[]): Py {
    return this.recurse ? this.recurse(items) : fail('Only a loop that is marked "recursive" can be called.');
  }
}
