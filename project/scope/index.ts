import type { Problem, Source } from '../../core/diagnostics.ts';
import type { Read } from '../../core/query.ts';
import { Unobserved } from '../../core/state.ts';
import type { Variable, Variables } from '../inventory/model.ts';
import { printed } from '../jinja/output.ts';
import { fromValue, type Path } from '../jinja/python/data.ts';
import { OMIT, type Py } from '../jinja/python/types.ts';
import { FILE_DIALECT, isTemplate } from '../jinja/syntax/index.ts';
import { isDict, isValueList, type Scalar, Secret, toJson, type Value } from '../values.ts';
import { toValue } from './convert.ts';
import { requireFile } from './files.ts';
import { type Layers, Resolver, type RoleScope } from './resolver.ts';
import type { Supply } from './role-vars.ts';
import { RenderError, type Rendered, type ScopeOptions, Session } from './session.ts';

export { RenderError, type Rendered, type ScopeOptions };

/** `line` counts within the text at `path`. */
type Locate = (path: readonly (string | number)[], line?: number) => Source;

export function createScope(options: ScopeOptions): Scope {
  return new Scope(options, {});
}

/**
 * The variables that one host's templates see: `item`, params, `-e`, `let`, `vars`, the inventory, the role's defaults.
 * Each method throws `RenderError`, or `Unobserved` if it read what is not observed yet.
 */
export class Scope {
  constructor(
    private readonly options: ScopeOptions,
    private readonly layers: Layers,
  ) {}

  withRole(role: RoleScope): Scope {
    return new Scope(this.options, { role });
  }

  /** Names that come before all others. */
  withGiven(given: Layers['given']): Scope {
    return new Scope(this.options, { ...this.layers, given });
  }

  withItem(item: Value, name = 'item'): Scope {
    return new Scope(this.options, { ...this.layers, items: new Map(this.layers.items).set(name, item) });
  }

  withLocals(locals: Variables): Scope {
    return locals.size === 0 ? this : new Scope(this.options, { ...this.layers, locals });
  }

  /** Renders every string, to any depth, but not keys. A lone `{{ expression }}` keeps its type; `omit` drops its key. */
  render(value: Value, locate: Locate): Rendered {
    const outcome = new Outcome();
    const walk = (part: Value, path: Path): Value | undefined => {
      if (isValueList(part))
        return part.map((item, index) => walk(item, [...path, index])).filter((item) => item !== undefined);
      if (isDict(part)) {
        const entries = [...part].map(([key, item]) => [key, walk(item, [...path, key])] as const);
        return new Map(entries.filter((pair): pair is [Scalar, Value] => pair[1] !== undefined));
      }
      if (!(part instanceof Secret) && !(typeof part === 'string' && isTemplate(part))) return part;
      const source = (line?: number): Source =>
        locate(
          path.map((key) => (typeof key === 'number' ? key : String(key))),
          line,
        );
      const expand = (resolver: Resolver): Py =>
        fromValue(part, { expand: (text) => resolver.renderText(text, source), revealed: () => {} });
      return outcome.add(() => this.run(source, expand));
    };
    return outcome.finish(walk(value, []));
  }

  /** An expression without braces, as in `when`. */
  evaluate(expression: string, source: Source): Rendered {
    const origin = (): Source => source;
    return this.run(origin, (resolver) => resolver.evaluate(expression, origin));
  }

  /** The text that Ansible's `template` module would write. `name` is the path as the role has it. */
  renderFile(path: string, source: Source, name = path): Rendered {
    return this.run(
      () => source,
      (resolver) => {
        const file = requireFile(resolver.session, path, resolver.folders('templates'));
        return resolver.renderFile(file, name, FILE_DIALECT) ?? '';
      },
      printed,
    );
  }

  variable(name: string): Rendered | undefined {
    if (!this.resolver().declares(name)) return undefined;
    return this.run(undefined, (resolver) => resolver.get(name) ?? null);
  }

  /** A variable as it was written. Only `item` and the params have no source. None for one that `vars` sets. */
  definition(name: string): Partial<Variable> | undefined {
    let supply: Supply | undefined;
    const find = (resolver: Resolver): Py => {
      supply = resolver.supplyOf(name);
      return null;
    };
    try {
      if (this.layers.role?.vars?.length) this.run(undefined, find);
    } catch (error) {
      // Rendering it fails as well, and tells what it had read of the host.
      if (error instanceof RenderError) return undefined;
      throw error;
    }
    if (!supply) return this.resolver().definition(name);
    return 'variable' in supply ? supply.variable : undefined;
  }

  /** Whether a template could use the name. Nothing is rendered or observed. */
  knows(name: string): boolean {
    return this.resolver().knows(name);
  }

  private resolver(): Resolver {
    return new Resolver(new Session(this.options), this.options.host, this.layers);
  }

  private run(
    origin: (() => Source) | undefined,
    compute: (resolver: Resolver) => Py,
    finish = (value: Py): Py => value,
  ): Rendered {
    const resolver = this.resolver();
    const { items, role } = this.layers;
    const params = (): Value =>
      role ? new Map(Array.from(role.params, ([name, value]) => [name, value ?? null])) : null;
    const identify = (): unknown => [origin?.(), toJson(items ?? null), toJson(params())];
    return resolver.session.run(identify, origin, () => {
      const value = finish(compute(resolver));
      this.options.surveyor?.finished(value);
      return value === OMIT ? undefined : toValue(value);
    });
  }
}

/** Gathers the strings of one value, so that all their problems, or all their needs, are thrown at once. */
class Outcome {
  private readonly reads: Read[] = [];
  private readonly problems: Problem[] = [];
  private readonly unobserved: Unobserved[] = [];
  private secret = false;

  add(render: () => Rendered): Value | undefined {
    try {
      const { value, secret, reads } = render();
      this.secret ||= secret;
      this.reads.push(...reads);
      return value;
    } catch (error) {
      if (error instanceof Unobserved) this.unobserved.push(error);
      else if (error instanceof RenderError) {
        this.problems.push(...error.problems);
        this.reads.push(...error.reads);
      } else throw error;
      return undefined;
    }
  }

  finish(value: Value | undefined): Rendered {
    const { unobserved, problems, reads, secret } = this;
    if (unobserved.length > 0) {
      const needs = unobserved.flatMap((error) => error.needs);
      const hosts = new Set(unobserved.flatMap((error) => error.factsOf));
      throw new Unobserved(needs, [...hosts]);
    }
    if (problems.length > 0) throw new RenderError(problems, reads);
    return { value, secret, reads };
  }
}
