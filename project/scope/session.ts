import { randomUUID } from 'node:crypto';
import { InputError, type Problem } from '../../core/diagnostics.ts';
import type { Read } from '../../core/query.ts';
import type { Secrets } from '../../core/secrets.ts';
import type { Outlook } from '../../core/site.ts';
import { Unobserved } from '../../core/state.ts';
import type { Host, Inventory } from '../inventory/model.ts';
import { type Origin, passingThrough, TemplateError } from '../jinja/errors.ts';
import type { Environment, Names, TemplateText } from '../jinja/frame.ts';
import { isTainted, metered, speculate } from '../jinja/meter.ts';
import { type Named, type Py, UndefinedError } from '../jinja/python/types.ts';
import type { Dialect } from '../jinja/syntax/lexer.ts';
import { toJson, type Value } from '../values.ts';
import type { Vault } from '../vault/index.ts';
import type { TemplateFile } from './files.ts';
import type { Resolver } from './resolver.ts';
import type { RoleVars } from './role-vars.ts';

/** Renders in the engine's place, to find all that a template may read once the host is observed. */
export interface Surveyor {
  render(template: TemplateText, dialect: Dialect, environment: Environment, resolver: Resolver): Py;
  evaluate(expression: string, origin: Origin, resolver: Resolver): Py;
  roleVars(...args: ConstructorParameters<typeof RoleVars>): RoleVars;
  /** All of this value is about to be read. */
  finished(value: Py): void;
  /** A query is about to get the variables with these names. */
  queried(names: readonly string[], variables: Names, given: Named | undefined): void;
}

export interface ScopeOptions {
  readonly host: Host;
  readonly inventory: Inventory;
  /** Without it there are no facts and no queries, as when the host's address is rendered. */
  readonly outlook?: Outlook | undefined;
  readonly secrets: Secrets;
  /** Queries get a mask for each secret field, as their results are only shown. */
  readonly masksState?: boolean;
  /** This query gives the list of its outputs, however many there are. */
  readonly listsOutputsOf?: string;
  /** `-u`. */
  readonly user?: string | undefined;
  /** The project's folder. */
  readonly root: string;
  /** Opens templates and looked-up files that are encrypted. */
  readonly vault?: Vault | undefined;
  readonly surveyor?: Surveyor;
}

export interface Rendered {
  /** Final, with no `Secret` left in it. Undefined for `omit`. */
  readonly value: Value | undefined;
  readonly secret: boolean;
  readonly reads: readonly Read[];
}

export class RenderError extends InputError {
  constructor(
    problems: Problem | readonly Problem[],
    /** What it had read of the host when it failed. */
    readonly reads: readonly Read[],
  ) {
    super(problems);
  }
}

/** A host is rendered several times in a run, and must come out the same each time. */
interface RunMemory {
  readonly nonce: string;
  readonly started: number;
  readonly files: Map<string, TemplateFile | undefined>;
  readonly commands: Map<string, string>;
}

const memories = new WeakMap<Inventory, RunMemory>();

/** One render: what it reads, and what it lacks. */
export class Session {
  readonly memory: RunMemory;
  /** The variables that are being rendered, the outermost first. */
  readonly active: string[] = [];
  private readonly reads = new Map<string, Read>();
  private readonly wantedFacts = new Set<string>();

  constructor(readonly options: ScopeOptions) {
    const fresh = (): RunMemory => ({
      nonce: randomUUID(),
      started: Date.now(),
      files: new Map(),
      commands: new Map(),
    });
    this.memory = memories.get(options.inventory) ?? fresh();
    memories.set(options.inventory, this.memory);
  }

  noteRead(read: Read): void {
    this.reads.set(JSON.stringify([read.system, read.key, read.field]), read);
  }

  /** The render goes on only to find the other hosts that it needs, so that all are asked at once. */
  wantFacts(host: string): void {
    this.wantedFacts.add(host);
    speculate();
  }

  /** Call it before anything that has an effect, or whose result is kept. */
  stopIfSpeculating(): void {
    if (this.wantedFacts.size > 0) throw new Unobserved([], [...this.wantedFacts]);
  }

  /** `identify` tells this render from the host's others, for its random choices. */
  run(identify: () => unknown, origin: Origin | undefined, render: () => Value | undefined): Rendered {
    const { host, secrets } = this.options;
    const { nonce, started } = this.memory;
    try {
      return metered({ now: started, seed: () => JSON.stringify([nonce, host.name, identify()]) }, () => {
        const value = withHint(render);
        this.stopIfSpeculating();
        if (isTainted() && value !== undefined) secrets.addIncidental(toJson(value));
        return { value, secret: isTainted(), reads: [...this.reads.values()] };
      });
    } catch (error) {
      if (error instanceof Unobserved) {
        throw new Unobserved(error.needs, [...new Set([...error.factsOf, ...this.wantedFacts])]);
      }
      this.stopIfSpeculating();
      if (!(error instanceof TemplateError)) throw error;
      if (origin) error.places = passingThrough(error.places, origin, 1);
      throw new RenderError(problemOf(error), [...this.reads.values()]);
    }
  }
}

/** The hint is worked out while the render's limits and secrecy still hold. */
function withHint<T>(render: () => T): T {
  try {
    return render();
  } catch (error) {
    if (!(error instanceof UndefinedError)) throw error;
    throw Object.assign(new TemplateError(error.message, error.kind, error.value.hint()), { places: error.places });
  }
}

function problemOf(error: TemplateError): Problem {
  const { hint } = error;
  const sources = error.places.map(({ origin, line }) => origin(line));
  return { kind: error.kind, message: error.message, sources, ...(hint && { hint }) };
}
