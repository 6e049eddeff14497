import { entry } from '../../core/collections.ts';
import { controller, resolveFile } from '../controller.ts';
import type { Variable, Variables } from '../inventory/model.ts';
import { readVarsFile } from '../inventory/vars-files.ts';
import { fail, TemplateError } from '../jinja/errors.ts';
import { shown } from '../jinja/meter.ts';
import { fromValue } from '../jinja/python/data.ts';
import { asText, itemsOf, type Py, truthy } from '../jinja/python/types.ts';
import { isBraced, isTemplate } from '../jinja/syntax/index.ts';
import { shownPath, statOf } from '../paths.ts';
import type { Written } from '../written.ts';
import { toValue } from './convert.ts';
import type { Layers, Resolver } from './resolver.ts';

/** A list, and the name under which each of its elements is seen. */
export type Loop = readonly [name: string, list: Written];

/** One entry of a role's `vars`: it sets variables, or loads a file of them. */
export interface VarsEntry {
  readonly when: readonly Written[];
  readonly loops: readonly Loop[];
  readonly locals: Variables;
  readonly set: Variables;
  readonly file?: Written | undefined;
  /** The variable that holds the file's variables, in place of each by itself. */
  readonly into?: string | undefined;
  readonly optional: boolean;
}

/** A file's variable is rendered by whoever reads it; one that is set, with the entries before its own. */
export type Supply = { readonly variable: Variable } | { value(): Py };

const files = new WeakMap<Written, Map<string, Variables>>();

/** A role's `vars` during one render. An entry is worked out only if it may set a name that is read. */
export class RoleVars {
  private readonly supplies = new Map<VarsEntry, ReadonlyMap<string, Supply>>();

  constructor(
    private readonly entries: readonly VarsEntry[],
    protected readonly resolverWith: (layers: Layers) => Resolver,
  ) {}

  /** From the last of the first `depth` entries that sets it. */
  find(name: string, depth = this.entries.length): Supply | undefined {
    for (const [index, each] of [...this.entries.entries()].slice(0, depth).reverse()) {
      const supply = maySet(each, name) && this.supplyOf(each, index, name);
      if (supply) return supply;
    }
    return undefined;
  }

  names(depth = this.entries.length): string[] {
    return this.entries.slice(0, depth).flatMap((each, index) => [...this.suppliesOf(each, index).keys()]);
  }

  /** A `when` that reads a program's output fails until its package is there, and must not hide that package's name. */
  private supplyOf(each: VarsEntry, depth: number, name: string): Supply | undefined {
    try {
      return this.suppliesOf(each, depth).get(name);
    } catch (error) {
      if (!(error instanceof TemplateError) || !each.file || each.loops.length > 0) throw error;
      const loaded = load(each, each.file, this.resolverWith({ depth, locals: each.locals }));
      if (loaded.some(([other]) => other === name)) throw error;
      return undefined;
    }
  }

  protected suppliesOf(each: VarsEntry, depth: number): ReadonlyMap<string, Supply> {
    return entry(this.supplies, each, () => {
      const supplies = new Map<string, Supply>();
      this.turn(each, depth, each.loops, new Map(), supplies);
      return supplies;
    });
  }

  /** Each turn of a loop sees what the turns before it have set. */
  private turn(
    each: VarsEntry,
    depth: number,
    [loop, ...inner]: readonly Loop[],
    given: Map<string, Py>,
    supplies: Map<string, Supply>,
  ): void {
    const resolver = this.resolverWith({ depth, given: new Map(given), locals: each.locals });
    const isOn = (): boolean => each.when.every((test) => truthy(evaluate(test, resolver)));
    if (loop) {
      for (const item of elementsOf(() => evaluate(loop[1], resolver), isOn)) {
        this.turn(each, depth, inner, given.set(loop[0], item), supplies);
      }
    } else if (!isOn()) return;
    else if (each.file) for (const [name, supply] of load(each, each.file, resolver)) supplies.set(name, supply);
    else {
      for (const [key, variable] of each.set) {
        const name = asText(resolver.renderText(key, () => variable.source));
        const value = (): Py => resolver.expand(name, variable);
        const final = each.loops.length > 0 ? toValue(value()) : undefined;
        if (final !== undefined) given.set(name, fromValue(final));
        supplies.set(name, { value: final === undefined ? value : () => fromValue(final) });
      }
    }
  }
}

function maySet({ file, into, set }: VarsEntry, name: string): boolean {
  return file ? (into ?? name) === name : set.has(name) || [...set.keys()].some(isTemplate);
}

/** As on a goal, `when: users is defined` guards `for_each: users`. */
function elementsOf(list: () => Py, isOn: () => boolean): readonly Py[] {
  try {
    return itemsOf(list());
  } catch (error) {
    if (error instanceof TemplateError && !isOn()) return [];
    throw error;
  }
}

export function evaluate(written: Written, resolver: Resolver): Py {
  const { value } = written;
  if (typeof value !== 'string' || isBraced(value)) return render(written, resolver);
  return resolver.evaluate(value, () => written.source());
}

export function render(written: Written, resolver: Resolver): Py {
  const source = written.source();
  return resolver.expand(`line ${source.line}`, { value: written.value, source });
}

/** The first of the files with these names. */
export function load(
  { into, optional }: VarsEntry,
  file: Written,
  resolver: Resolver,
  names = [render(file, resolver)].flat(2).map(asText),
): [string, Supply][] {
  const paths = names.flatMap((name) => resolver.folders('vars').map((folder) => resolveFile(folder, name)));
  const path = paths.find((each) => statOf(each)?.isFile());
  if (path === undefined && optional) return [];
  if (path === undefined) {
    const hint = 'Add it to the role\'s vars/, or say "optional: true".';
    const error = new TemplateError(`There is no file "${shown(names.join('" or "'))}".`, 'missing_file', hint);
    throw Object.assign(error, { places: [{ origin: () => file.source(), line: 1 }] });
  }
  const vault = resolver.session.options.vault ?? fail('A file of variables cannot be read here.');
  const read = (): Variables => new Map(readVarsFile(shownPath(path), vault).map((each) => [each.name, each]));
  const known = files.get(file) ?? new Map<string, Variables>();
  files.set(file, known);
  const variables = [...controller().variables(path, () => entry(known, path, read))];
  if (into === undefined) return variables.map(([name, variable]) => [name, { variable }]);
  const value = new Map(variables.map(([name, variable]) => [name, variable.value]));
  return [[into, { variable: { value, source: file.source() } }]];
}
