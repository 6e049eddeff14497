import { entry } from '../collections.ts';
import { NATIVES } from './natives.ts';
import { PRELUDE } from './prelude.ts';
import { NotParsed } from './scanner.ts';
import { IDENTITY, literal, type Node, opaque } from './tree.ts';

/** Parsed text that becomes a tree once its names are known. A function's body is built anew for each call. */
export type Builder = (scope: Scope) => Node;

export interface FunctionSyntax {
  readonly name: string;
  /** One that starts with `$` takes a value. */
  readonly params: readonly string[];
  readonly body: Builder;
}

type Inliner = (args: readonly Builder[], caller: Scope) => Node;

interface Shared {
  readonly free: Map<string, number>;
  readonly parseFunction: (text: string) => FunctionSyntax;
  slots: number;
  calls: number;
}

/** Functions that call each other twice over would double the tree at each level. */
const MOST_CALLS = 20_000;

/** Of the functions that only the full jq has, those whose reads are not just their input and their arguments. */
const IGNORES_INPUT = /^(limit\/2|last\/1|nth\/2|range\/3|pow\/2|fmin\/2|fmax\/2|now\/0|infinite\/0|nan\/0)$/;
const RUNS_ARGUMENTS_ON_PARTS =
  /^(walk|paths|recurse|map_values|until|while|repeat|g?sub|INDEX|JOIN|truncate_stream)\//;

const preludeFunctions = new Map<string, FunctionSyntax>();

/** The variables and functions that one place in a program can see. */
export class Scope {
  private constructor(
    private readonly shared: Shared,
    private readonly binding?: { readonly name: string; readonly meaning: number | Inliner; readonly outer: Scope },
  ) {}

  static root(parseFunction: Shared['parseFunction']): Scope {
    return new Scope({ free: new Map(), parseFunction, slots: 0, calls: 0 });
  }

  get freeVariables(): ReadonlyMap<string, number> {
    return this.shared.free;
  }

  newSlot(): number {
    return this.shared.slots++;
  }

  /** `name` has its `$`. */
  withVariable(name: string, slot: number): Scope {
    return this.with(name, slot);
  }

  withFunction(syntax: FunctionSyntax): Scope {
    return this.with(signature(syntax.name, syntax.params), (args, caller) => this.inline(syntax, args, caller));
  }

  variable(name: string): Node {
    const slot = this.find(name);
    if (typeof slot === 'number') return { type: 'variable', slot };
    if (name === '$ENV') return literal({});
    if (name === '$__loc__') return opaque([]);
    return { type: 'variable', slot: entry(this.shared.free, name.slice(1), () => this.newSlot()) };
  }

  call(name: string, args: readonly Builder[]): Node {
    if (++this.shared.calls > MOST_CALLS) throw new NotParsed();
    const key = signature(name, args);
    const own = this.find(key);
    if (typeof own === 'function') return own(args, this);
    const text = PRELUDE.get(key);
    if (text === undefined)
      return primitive(
        key,
        args.map((arg) => arg(this)),
      );
    const syntax = entry(preludeFunctions, key, () => this.shared.parseFunction(text));
    return new Scope(this.shared).inline(syntax, args, this);
  }

  private inline({ name, params, body }: FunctionSyntax, args: readonly Builder[], caller: Scope): Node {
    let scope = this.with(signature(name, params), (again, inner) =>
      opaque(
        [IDENTITY],
        again.map((arg) => arg(inner)),
      ),
    );
    const values: { source: Node; slot: number }[] = [];
    for (const [place, arg] of args.entries()) {
      const param = params[place] ?? '';
      scope = scope.with(`${param.replace('$', '')}/0`, () => arg(caller));
      if (!param.startsWith('$')) continue;
      const slot = this.newSlot();
      values.push({ source: arg(caller), slot });
      scope = scope.withVariable(param, slot);
    }
    return values.reduceRight((inner: Node, value): Node => ({ type: 'bind', ...value, body: inner }), body(scope));
  }

  private with(name: string, meaning: number | Inliner): Scope {
    return new Scope(this.shared, { name, meaning, outer: this });
  }

  private find(name: string): number | Inliner | undefined {
    let { binding } = this;
    while (binding && binding.name !== name) binding = binding.outer.binding;
    return binding?.meaning;
  }
}

function signature(name: string, params: readonly unknown[]): string {
  return `${name}/${params.length}`;
}

function primitive(key: string, args: Node[]): Node {
  const [first, second] = args;
  if (key === 'empty/0') return { type: 'empty' };
  if (key === 'first/1' && first) return { type: 'first', body: first };
  if (key === 'range/2' && first && second) return { type: 'range', from: first, to: second };
  if (NATIVES.has(key)) return { type: 'native', name: key, argument: first };
  if (IGNORES_INPUT.test(key)) return opaque(args);
  if (key === 'INDEX/2' && first && second) return opaque([first], [second]);
  return RUNS_ARGUMENTS_ON_PARTS.test(key) ? opaque([IDENTITY], args) : opaque([IDENTITY, ...args]);
}
