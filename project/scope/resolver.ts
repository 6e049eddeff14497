import { basename, dirname, resolve } from 'node:path';
import { didYouMean, type Source } from '../../core/diagnostics.ts';
import { controller } from '../controller.ts';
import type { Host, Variable, Variables } from '../inventory/model.ts';
import { fail, TemplateError } from '../jinja/errors.ts';
import type { Environment, Names, TemplateText } from '../jinja/frame.ts';
import { evaluateExpression, renderTemplate } from '../jinja/index.ts';
import { nested, shown } from '../jinja/meter.ts';
import { fromValue, type Path } from '../jinja/python/data.ts';
import { type Builtin, PyFunction } from '../jinja/python/functions.ts';
import { LazyDict, mapLazily } from '../jinja/python/lazy.ts';
import { type Named, OMIT, orUndefined, type Py } from '../jinja/python/types.ts';
import { INLINE_DIALECT } from '../jinja/syntax/index.ts';
import type { Dialect } from '../jinja/syntax/lexer.ts';
import { programArchive } from '../program-archive.ts';
import { fromJson, toJson, type Value } from '../values.ts';
import { toValue } from './convert.ts';
import { Facts } from './facts.ts';
import { findFile, searchPath, type TemplateFile } from './files.ts';
import { isLookup, lookup } from './lookups.ts';
import { managedTemplate, templateVariables } from './managed.ts';
import { runQuery } from './queries.ts';
import { RoleVars, type Supply, type VarsEntry } from './role-vars.ts';
import type { Session } from './session.ts';

export interface RoleScope {
  /** One without a value is undefined, whatever else has its name. */
  readonly params: ReadonlyMap<string, Value | undefined>;
  readonly defaults: Variables;
  readonly vars?: readonly VarsEntry[];
  readonly directory: string;
}

/** What is in scope beside the host's own variables. */
export interface Layers {
  readonly role?: RoleScope;
  /** `item`, or what the loops are called. */
  readonly items?: ReadonlyMap<string, Value>;
  /** A `let`. */
  readonly locals?: Variables;
  /** Only so many entries of the role's `vars` count. */
  readonly depth?: number;
  /** What a template file adds: its own path, and the `template_vars` of a lookup. */
  readonly given?: Named;
  /** It is an entry of `hostvars`, which holds only what the inventory says of that host. */
  readonly listed?: boolean;
}

const FACT_PREFIX = 'ansible_';
/** The release whose behaviour templates follow. */
const ANSIBLE_VERSION = { string: '2.20.0', full: '2.20.0', major: 2, minor: 20, revision: 0 };

/** Names that mean the same everywhere, whatever the inventory says. */
const FIXED: ReadonlyMap<string, (resolver: Resolver) => Py> = new Map(
  Object.entries({
    hostvars: ({ session }: Resolver) => hostVariables(session),
    groups: ({ session }: Resolver) => mapLazily(session.options.inventory.groups(), (hosts) => [...hosts]),
    ansible_facts: ({ facts }: Resolver) => facts.all(),
    playbook_dir: ({ session }: Resolver) => controller().there(resolve(session.options.root)),
  }),
);

/** Names that a variable may take over. */
const FALLBACKS: ReadonlyMap<string, (resolver: Resolver) => Py | undefined> = new Map(
  Object.entries({
    facts: ({ facts }: Resolver) => facts.all(),
    queries: (resolver: Resolver) => resolver.namedQueries(),
    vars: (resolver: Resolver) => resolver.asMapping(),
    ansible_managed: (resolver: Resolver) => resolver.managedText(),
    ansible_check_mode: () => false,
    ansible_version: () => fromValue(fromJson(ANSIBLE_VERSION)),
    ansible_user: (resolver: Resolver) => resolver.loginUser(),
    ansible_host: ({ host, layers }: Resolver) => (layers.listed ? undefined : host.name),
    role_path: ({ layers }: Resolver) => layers.role && controller().there(resolve(layers.role.directory)),
    ordain_program: () => controller().ask(['program'], programArchive),
    role_name: ({ layers }: Resolver) => layers.role && basename(resolve(layers.role.directory)),
  }),
);

const roleVars = new WeakMap<Session, RoleVars>();

/** One host's variables during one render. Each is rendered when it is first read. */
export class Resolver implements Names {
  readonly facts: Facts;
  private readonly values = new Map<string, Py | undefined>();

  constructor(
    readonly session: Session,
    readonly host: Host,
    readonly layers: Layers,
  ) {
    this.facts = new Facts(session, host.name);
  }

  get(name: string): Py | undefined {
    if (!this.values.has(name)) this.values.set(name, this.compute(name));
    return this.values.get(name);
  }

  keys(): string[] {
    const facts = this.facts.names().map((name) => FACT_PREFIX + name);
    return [...this.declaredNames(), ...FIXED.keys(), ...FALLBACKS.keys(), ...facts];
  }

  declares(name: string): boolean {
    return this.definition(name) !== undefined;
  }

  knows(name: string): boolean {
    const isSet = this.layers.role?.vars?.some(({ set }) => set.has(name)) ?? false;
    return isSet || this.declares(name) || this.keys().includes(name);
  }

  /** What the role's `vars` give for a name, unless something outranks them. */
  supplyOf(name: string): Supply | undefined {
    const vars = this.roleVars();
    return !vars || FIXED.has(name) || this.overriding(name) ? undefined : vars.find(name, this.layers.depth);
  }

  private roleVars(): RoleVars | undefined {
    const { session, host } = this;
    const { role } = this.layers;
    if (!role?.vars?.length) return undefined;
    const resolverWith = (layers: Layers): Resolver => new Resolver(session, host, { ...layers, role });
    const vars =
      roleVars.get(session) ??
      session.options.surveyor?.roleVars(role.vars, resolverWith) ??
      new RoleVars(role.vars, resolverWith);
    roleVars.set(session, vars);
    return vars;
  }

  /** Listing it leaves out the facts, so that it gathers none. */
  asMapping(): LazyDict {
    const get = (name: unknown): Py | undefined => (typeof name === 'string' ? this.get(name) : undefined);
    return new LazyDict({
      keys: () => new Set([...this.declaredNames(), ...(this.roleVars()?.names(this.layers.depth) ?? [])]),
      get,
      has: (name) => this.declares(String(name)) || get(name) !== undefined,
    });
  }

  namedQueries(): Py | undefined {
    const systems = this.session.options.outlook?.systems;
    return (
      systems &&
      mapLazily(systems, ({ queries }, system) => mapLazily(queries, (_, name) => this.query(`${system}.${name}`)))
    );
  }

  managedText(): Py {
    const { managed } = this.session.options.inventory.config;
    const path = this.layers.given?.get('template_fullpath');
    if (!managed || typeof path !== 'string') return 'Ansible managed';
    return nested(() => this.renderText(managedTemplate(managed.value, path), () => managed.source));
  }

  /** As in Ansible, it is undefined where `ssh` is left to choose. */
  loginUser(): Py | undefined {
    if (this.layers.listed) return undefined;
    const { user, inventory } = this.session.options;
    const setting = inventory.config.connection.get('ansible_user')?.value;
    return this.get('ansible_ssh_user') ?? user ?? (typeof setting === 'string' ? setting : undefined);
  }

  /** The folders in which a relative file name is looked for. */
  folders(kind: 'templates' | 'files' | 'vars'): string[] {
    const { role } = this.layers;
    return searchPath([...(role ? [role.directory] : []), this.session.options.root], kind);
  }

  environment(includeFrom: readonly string[] = []): Environment {
    return {
      variables: this,
      explain: (name) => this.explain(name),
      render: ({ text, origin }) => nested(() => this.renderText(text, () => origin(1))),
      globals: { get: (name) => this.global(name), keys: () => ['lookup', 'query', 'omit'] },
      load: (name) => {
        if (name.split('/').includes('..')) fail('The name of an included template may not hold "..".');
        return findFile(this.session, `./${name}`, [
          ...this.folders('templates'),
          ...searchPath(includeFrom, 'templates'),
        ]);
      },
    };
  }

  renderText(text: string, locate: () => Source): Py {
    return this.render({ text, origin: locate }, INLINE_DIALECT, this.environment());
  }

  /** `name` is the path as it was asked for. */
  renderFile(file: TemplateFile, name: string, dialect: Dialect, extra: Named = new Map()): Py {
    const given = new Map([...(this.layers.given ?? []), ...templateVariables(file.path, name), ...extra]);
    const inner = new Resolver(this.session, this.host, { ...this.layers, given });
    return nested(() => inner.render(file, dialect, inner.environment([dirname(file.path)])));
  }

  /** An expression without braces. */
  evaluate(expression: string, origin: () => Source): Py {
    const { surveyor } = this.session.options;
    if (surveyor) return surveyor.evaluate(expression, origin, this);
    return evaluateExpression(expression, origin, this.environment());
  }

  private render(template: TemplateText, dialect: Dialect, environment: Environment): Py {
    const { surveyor } = this.session.options;
    return surveyor
      ? surveyor.render(template, dialect, environment, this)
      : renderTemplate(template, dialect, environment);
  }

  private explain(name: string): string | undefined {
    if (/^(ansible_)?play_(hosts|hosts_all|batch)$/.test(name))
      return 'There are no plays: name a group, as in groups["web"].';
    // With their long common prefix, any two of these names would pass for a slip.
    const bare = (other: string): string => other.replace(FACT_PREFIX, '');
    if (!name.startsWith(FACT_PREFIX) || didYouMean(bare(name), this.keys().map(bare))) return undefined;
    if (!this.session.options.outlook) return 'Facts cannot be used before the host is reached.';
    return 'It is neither a variable nor a fact of this host; "ordain query .host.self" shows the facts.';
  }

  private declaredNames(): Set<string> {
    const { role, items, locals, given } = this.layers;
    const { extraVariables } = this.session.options.inventory;
    const layers = [
      role?.defaults,
      this.host.variables(),
      extraVariables,
      this.host.magicVariables(),
      role?.params,
      given,
      locals,
      items,
    ];
    return new Set(layers.flatMap((layer) => [...(layer?.keys() ?? [])]));
  }

  definition(name: string): Partial<Variable> | undefined {
    const { host, layers } = this;
    const found = this.overriding(name);
    if (found || FIXED.has(name)) return found;
    return host.magicVariables().get(name) ?? host.variables().get(name) ?? layers.role?.defaults.get(name);
  }

  private overriding(name: string): Partial<Variable> | undefined {
    const { role, items, locals } = this.layers;
    if (items?.has(name)) return { value: items.get(name) };
    if (role?.params.has(name)) return { value: role.params.get(name) };
    if (FIXED.has(name)) return undefined;
    return this.session.options.inventory.extraVariables.get(name) ?? locals?.get(name);
  }

  private compute(name: string): Py | undefined {
    if (this.layers.given?.has(name)) return this.layers.given.get(name);
    const supply = this.supplyOf(name);
    if (supply) return 'variable' in supply ? this.expand(name, supply.variable) : supply.value();
    const variable = this.definition(name);
    if (variable) return variable.value === undefined && !variable.merging ? undefined : this.expand(name, variable);
    const builtIn = FIXED.get(name) ?? FALLBACKS.get(name);
    if (builtIn) return builtIn(this);
    return name.startsWith(FACT_PREFIX) ? this.facts.get(name.slice(FACT_PREFIX.length)) : undefined;
  }

  expand(name: string, variable: Partial<Variable>): Py {
    const { merging } = variable;
    if (merging) return fromValue(merging.combine(merging.parts.map((part) => toValue(this.expand(name, part)))));
    const { active, options } = this.session;
    const expand = (text: string, path: Path): Py => {
      const { depth } = this.layers;
      const whose = this.host === options.host ? '' : ` of ${this.host.name}`;
      const label = [name, ...path].join('.') + (depth === undefined ? whose : ` in entry ${depth + 1} of vars`);
      if (active.includes(label)) {
        const cycle = [...active.slice(active.indexOf(label)), label].join(' → ');
        throw new TemplateError(`A variable is defined by itself: ${shown(cycle)}.`, 'variable_cycle');
      }
      const locate = (): Source => variable.sourceOf?.(path) ?? variable.source ?? { file: `<${name}>`, line: 1 };
      active.push(label);
      try {
        return nested(() => orUndefined(() => this.renderText(text, locate)));
      } finally {
        active.pop();
      }
    };
    return fromValue(variable.value ?? null, {
      expand,
      revealed: (value) => options.secrets.addIncidental(toJson(value)),
    });
  }

  private query(text: string, given?: Named): Py {
    if (this.host !== this.session.options.host)
      fail(`A query cannot read the state of ${this.host.name}, another host.`);
    return runQuery(this.session, text, this, given);
  }

  private global(name: string): Py | undefined {
    if (name === 'omit') return OMIT;
    if (name !== 'lookup' && name !== 'query' && name !== 'q') return undefined;
    const run: Builtin = (args, named) => {
      const [first] = args;
      if (name === 'query' && args.length === 1 && typeof first === 'string' && !isLookup(first))
        return this.query(first, named);
      return lookup(this, args, name === 'lookup' ? named : new Map([...named, ['wantlist', true]]));
    };
    return new PyFunction(name, run);
  }
}

function hostVariables(session: Session): LazyDict {
  const { inventory } = session.options;
  const hostNamed = (name: unknown): Host | undefined => (typeof name === 'string' ? inventory.host(name) : undefined);
  return new LazyDict({
    keys: () => inventory.hosts.keys(),
    has: (name) => hostNamed(name) !== undefined,
    get: (name) => {
      const host = hostNamed(name);
      return host && new Resolver(session, host, { listed: true }).asMapping();
    },
  });
}
