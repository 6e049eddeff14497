import type { Json } from '../json.ts';
import { Meter, MOST_ITEMS, tooLarge } from './limits.ts';
import { NATIVES } from './natives.ts';
import { OPERATIONS } from './operators.ts';
import type { Fold, Node } from './tree.ts';
import {
  cannot,
  indexInto,
  isTruthy,
  itemsOf,
  JqError,
  Lazy,
  NeedsFullJq,
  objectOf,
  plain,
  slice,
  type Value,
} from './values.ts';

/** One run of a query. With every call inlined and no recursion, a variable has one value at a time. */
export class Run extends Meter {
  readonly slots: Value[] = [];
}

/** Takes an output, and returns true to ask for no more. */
type Emit = (output: Value) => boolean;

/** Gives each of its outputs to `emit`, and returns true if that asked it to stop. */
export type Filter = (input: Value, run: Run, emit: Emit) => boolean;

type Of<Type extends Node['type']> = Node & { readonly type: Type };

/** Throws `NeedsFullJq` for a tree that closures cannot run. */
export function toFilter(node: Node): Filter {
  switch (node.type) {
    case 'identity':
      return (input, _run, emit) => emit(input);
    case 'literal':
      return (_input, _run, emit) => emit(node.value);
    case 'variable':
      return (_input, run, emit) => emit(run.slots[node.slot] ?? null);
    case 'empty':
      return () => false;
    case 'index':
      return indexFilter(node);
    case 'iterate':
      return iterateFilter(node);
    case 'slice':
      return sliceFilter(node);
    case 'pipe':
    case 'comma':
    case 'alternative':
    case 'and':
    case 'or':
      return JOINS[node.type](toFilter(node.left), toFilter(node.right));
    case 'binary':
      return binaryFilter(node);
    case 'if': {
      const [test, yes, no] = [toFilter(node.test), toFilter(node.yes), toFilter(node.no)];
      return (input, run, emit) => test(input, run, (verdict) => (isTruthy(verdict) ? yes : no)(input, run, emit));
    }
    case 'try':
      return tryFilter(node);
    case 'bind':
      return bindFilter(node);
    case 'fold':
      return foldFilter(node);
    case 'array': {
      const body = toFilter(node.body);
      return (input, run, emit) => emit(collect(body, input, run));
    }
    case 'object':
      return objectFilter(node);
    case 'first':
      return firstFilter(toFilter(node.body));
    case 'range':
      return rangeFilter(toFilter(node.from), toFilter(node.to));
    case 'native':
      return nativeFilter(node);
    case 'opaque':
      throw new NeedsFullJq();
  }
}

export function collect(filter: Filter, input: Value, run: Run): Json[] {
  const outputs: Json[] = [];
  filter(input, run, (output) => {
    if (outputs.push(plain(output, run)) > MOST_ITEMS) throw tooLarge();
    return false;
  });
  return outputs;
}

const JOINS: Readonly<
  Record<'pipe' | 'comma' | 'alternative' | 'and' | 'or', (left: Filter, right: Filter) => Filter>
> = {
  pipe: (left, right) => (input, run, emit) =>
    left(input, run, (value) => {
      run.step();
      return right(value, run, emit);
    }),
  comma: (left, right) => (input, run, emit) => {
    run.step();
    return left(input, run, emit) || right(input, run, emit);
  },
  alternative: (left, right) => (input, run, emit) => {
    let found = false;
    const stopped = left(input, run, (value) => {
      found ||= isTruthy(value);
      return isTruthy(value) && emit(value);
    });
    return stopped || (!found && right(input, run, emit));
  },
  and: (left, right) => logicFilter(left, right, false),
  or: (left, right) => logicFilter(left, right, true),
};

function logicFilter(left: Filter, right: Filter, decisive: boolean): Filter {
  return (input, run, emit) =>
    left(input, run, (first) =>
      isTruthy(first) === decisive ? emit(decisive) : right(input, run, (second) => emit(isTruthy(second))),
    );
}

/** What `compute` gives, or undefined if it fails and `?` follows it. */
function unlessFailing<T>(optional: boolean, compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (optional && error instanceof JqError) return undefined;
    throw error;
  }
}

function indexFilter({ optional, ...node }: Of<'index'>): Filter {
  const [target, key] = [toFilter(node.target), toFilter(node.key)];
  const look = (container: Value, name: Value, emit: Emit): boolean => {
    const found = optional ? unlessFailing(true, () => indexInto(container, name)) : indexInto(container, name);
    return found !== undefined && emit(found);
  };
  if (node.key.type === 'literal' && node.target.type === 'identity') {
    const name = node.key.value;
    return (input, _run, emit) => look(input, name, emit);
  }
  return (input, run, emit) =>
    key(input, run, (name) => target(input, run, (container) => look(container, name, emit)));
}

function iterateFilter({ optional, ...node }: Of<'iterate'>): Filter {
  const target = toFilter(node.target);
  return (input, run, emit) =>
    target(input, run, (container) => {
      if (container instanceof Lazy) {
        const keys = container.keys();
        run.step(keys.length);
        return keys.some((key) => emit(container.get(key)));
      }
      const items = unlessFailing(optional, () => itemsOf(container)) ?? [];
      run.step(items.length);
      return items.some((item) => emit(item));
    });
}

function sliceFilter({ optional, ...node }: Of<'slice'>): Filter {
  const [target, from, to] = [toFilter(node.target), toFilter(node.from), toFilter(node.to)];
  return (input, run, emit) =>
    from(input, run, (start) =>
      to(input, run, (end) =>
        target(input, run, (whole) => {
          const part = unlessFailing(optional, () => slice(plain(whole, run), plain(start, run), plain(end, run), run));
          return part !== undefined && emit(part);
        }),
      ),
    );
}

function binaryFilter(node: Of<'binary'>): Filter {
  const [left, right, operation] = [toFilter(node.left), toFilter(node.right), OPERATIONS[node.operator]];
  return (input, run, emit) =>
    right(input, run, (second) =>
      left(input, run, (first) => emit(operation(plain(first, run), plain(second, run), run))),
    );
}

function tryFilter(node: Of<'try'>): Filter {
  // A handler sees the error's text, and only the full jq words that as jq does.
  if (node.handler) throw new NeedsFullJq();
  const body = toFilter(node.body);
  return (input, run, emit) => {
    let isDownstream = false;
    try {
      return body(input, run, (output) => {
        isDownstream = true;
        const stopped = emit(output);
        isDownstream = false;
        return stopped;
      });
    } catch (error) {
      if (isDownstream || !(error instanceof JqError)) throw error;
      return false;
    }
  };
}

function bindFilter({ slot, ...node }: Of<'bind'>): Filter {
  const [source, body] = [toFilter(node.source), toFilter(node.body)];
  return (input, run, emit) =>
    source(input, run, (value) => {
      run.slots[slot] = value;
      return body(input, run, emit);
    });
}

function foldFilter({ slot, ...node }: Fold): Filter {
  const [source, start, update] = [toFilter(node.source), toFilter(node.start), toFilter(node.update)];
  const extract = node.extract && toFilter(node.extract);
  return (input, run, emit) => {
    let starts = 0;
    return start(input, run, (initial) => {
      // jq 1.7 loses its input after the first start value.
      if (++starts > 1) throw new NeedsFullJq();
      let state = initial;
      const stopped = source(input, run, (item) => {
        const previous = state;
        run.slots[slot] = item;
        state = null;
        return update(previous, run, (next) => {
          state = next;
          return extract?.(next, run, emit) ?? false;
        });
      });
      return extract ? stopped : emit(state);
    });
  };
}

function objectFilter(node: Of<'object'>): Filter {
  const entries = node.entries.map(([key, value]) => [toFilter(key), toFilter(value)] as const);
  return (input, run, emit) => {
    const made: [string, Json][] = [];
    const fill = (place: number): boolean => {
      run.step(2);
      const [key, value] = entries[place] ?? [];
      if (!key || !value) return emit(objectOf(made));
      return key(input, run, (name) =>
        value(input, run, (item) => {
          if (typeof name !== 'string') throw cannot('make a key of', name);
          made[place] = [name, plain(item, run)];
          return fill(place + 1);
        }),
      );
    };
    return fill(0);
  };
}

function firstFilter(body: Filter): Filter {
  return (input, run, emit) => {
    let first: Value | undefined;
    body(input, run, (output) => {
      first = output;
      return true;
    });
    return first !== undefined && emit(first);
  };
}

function rangeFilter(from: Filter, to: Filter): Filter {
  return (input, run, emit) =>
    from(input, run, (start) =>
      to(input, run, (end) => {
        if (typeof start !== 'number' || typeof end !== 'number') throw cannot('count between', start, end);
        for (let number = start; number < end; number++) {
          run.step();
          if (emit(number)) return true;
        }
        return false;
      }),
    );
}

function nativeFilter(node: Of<'native'>): Filter {
  const native = NATIVES.get(node.name);
  if (!native) throw new NeedsFullJq();
  if (!node.argument) return (input, run, emit) => emit(native(input, null, run));
  const argument = toFilter(node.argument);
  return (input, run, emit) => argument(input, run, (value) => emit(native(input, plain(value, run), run)));
}
