import { entry } from '../../core/collections.ts';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { canonical, isObject, type Json } from '../../core/json.ts';
import type { Read } from '../../core/query.ts';
import { suggest } from '../../core/schema/index.ts';
import type { Fields } from '../../core/state.ts';
import { checked } from '../checked.ts';
import { type Findings, withoutSecrets } from '../findings.ts';
import type { Scope } from '../scope/index.ts';
import { toJson, type Value } from '../values.ts';
import type { Written } from '../written.ts';
import { type Assignment, assignmentOf } from './assignments.ts';
import type { Library } from './library.ts';
import type { ActiveRole, Context, Role, Use } from './model.ts';
import { isLiteral, Rendering, sealed } from './rendering.ts';

export const MAX_INSTANCES = 10_000;

/** An assignment by the inventory, or an entry of a role's `roles`. */
interface Request {
  readonly assignment: Assignment;
  readonly includer?: ActiveRole;
  /** What deciding on it read of the host. */
  readonly reads: readonly Read[];
}

/** A request with its arguments rendered and checked. */
interface Bound extends Request {
  readonly values: ReadonlyMap<string, Value>;
  readonly params: Fields;
}

/** Works out the role instances of one host. */
export class Instances {
  readonly active: ActiveRole[] = [];
  private readonly requests = new Map<string, Request[]>();

  constructor(
    private readonly scope: Scope,
    private readonly library: Library,
    private readonly context: Context,
    private readonly findings: Findings,
  ) {}

  /** Returns every role that may be reached. An includer is settled before what it includes, which it names. */
  expand(assignments: readonly Assignment[], reads: readonly Read[]): Role[] {
    for (const assignment of assignments) this.request({ assignment, reads });
    const roles = includersFirst(assignments, this.library, this.findings);
    for (const role of roles) {
      const bound = (this.requests.get(role.name) ?? []).flatMap((request) => this.bind(role, request) ?? []);
      for (const [id, requests] of named(bound)) this.activate(role, id, requests);
    }
    return roles;
  }

  private request(request: Request): void {
    entry(this.requests, request.assignment.name, () => []).push(request);
  }

  private bind(role: Role, request: Request): Bound | undefined {
    const { assignment, includer } = request;
    const { secrets } = this.context;
    const giver = new Rendering(includer?.scope ?? this.scope, this.context, includer?.reads);
    const { findings } = giver;
    const hasSecrets = [...role.params.values()].some(({ secret }) => secret);
    for (const [name, written] of assignment.args) {
      const param = role.params.get(name);
      if (isLiteral(written.value) && (param ? param.secret : hasSecrets)) written.conceal();
      const hint = param ? undefined : (suggest(name, role.params.keys(), 'params') ?? 'It has no params.');
      if (!param)
        findings.add([written.problem('unknown_key', `The role "${role.name}" has no param "${name}".`, hint, 'key')]);
    }
    const values = new Map<string, Value>();
    const params: Record<string, Json> = {};
    const accept = (name: string, written: Written): void => {
      const { schema = {}, secret = false } = role.params.get(name) ?? {};
      if (secret) secrets.add(toJson(written.value));
      params[name] = checked(written, schema, name);
      values.set(name, sealed(written.value, secrets));
    };
    const unset = [...role.params].filter(([name]) => {
      const written = assignment.args.get(name);
      const failures = findings.count;
      const final = written && findings.attempt(() => giver.render(written));
      if (final) findings.attempt(() => accept(name, final));
      return !final && findings.count === failures;
    });
    for (const [name, param] of unset) {
      if (!param.default) findings.record(missingArgument(name, param.written, assignment, includer));
      else if (isLiteral(param.default.value) || findings.count === 0) {
        const { default: fallback } = param;
        const own = new Rendering(this.scopeFor(role, new Map(values)), this.context);
        findings.attempt(() => accept(name, own.render(fallback) ?? fallback.holding(null)));
        giver.addReads(own.reads);
      }
    }
    this.findings.include(findings);
    return findings.count > 0 ? undefined : { ...request, values, params, reads: [...request.reads, ...giver.reads] };
  }

  private activate(role: Role, id: string, requests: readonly Bound[]): void {
    const [first] = requests;
    if (!first) return;
    if (this.active.length === MAX_INSTANCES) {
      throw first.assignment.written.error(
        'limit',
        `The roles of one host expand past the limit of ${MAX_INSTANCES.toLocaleString('en')} instances.`,
      );
    }
    const { secrets } = this.context;
    const args = secrets.maskJson(first.params);
    const assignedAt = requests.flatMap(({ assignment, includer }): Source[] =>
      includer ? [] : assignment.entries.map((written) => withoutSecrets(written.source('key'), secrets)),
    );
    const active: ActiveRole = {
      role,
      instance: {
        id,
        name: role.name,
        args: isObject(args) ? args : {},
        assignedAt,
        includedBy: [...new Set(requests.flatMap(({ includer }) => includer?.instance.id ?? []))].sort(),
      },
      scope: this.scopeFor(role, first.values),
      params: first.params,
      reads: [...new Set(requests.flatMap(({ reads }) => reads))],
    };
    this.active.push(active);
    for (const { id: nested, written } of role.includes) {
      const rendering = new Rendering(active.scope, this.context, active.reads);
      const assignment = this.findings.attempt(() => assignmentOf(nested, [written], rendering));
      if (assignment) this.request({ assignment, includer: active, reads: rendering.reads });
    }
  }

  private scopeFor({ defaults, directory }: Role, params: ReadonlyMap<string, Value>): Scope {
    return this.scope.withRole({ params, defaults, directory });
  }
}

/**
 * Gives each instance its id. An assignment keeps its own; an inclusion joins whatever has the same arguments.
 * One that passes arguments is named after its includer, so that the id outlasts a change of their values.
 */
function named(requests: readonly Bound[]): Map<string, Bound[]> {
  const instances = new Map<string, Bound[]>();
  const byArguments = new Map<string, Bound[]>();
  const assigned = new Set(requests.filter(({ includer }) => !includer).map(({ assignment }) => assignment.id));
  const ranked = requests.map((request) => {
    const { assignment, includer } = request;
    const plain = !includer || (assignment.args.size === 0 && !assigned.has(assignment.id));
    const id = plain ? assignment.id : `${assignment.id}@${includer.instance.id}`;
    return { request, id, order: `${includer ? (plain ? 1 : 2) : 0}${id}` };
  });
  for (const { request, id } of ranked.sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order))) {
    const text = canonical(request.params);
    const same = request.includer && byArguments.get(text);
    const instance = same || entry(instances, id, () => []);
    instance.push(request);
    if (!byArguments.has(text)) byArguments.set(text, instance);
  }
  return instances;
}

function missingArgument(
  name: string,
  param: Written,
  assignment: Assignment,
  includer: ActiveRole | undefined,
): InputError {
  const example = includer
    ? `Give it as ${assignment.id}: {${name}: ...}`
    : `Give it in the inventory, as ordain_roles: {${assignment.id}: {${name}: ...}}, or with -e in the same form as JSON`;
  return new InputError({
    kind: 'missing_argument',
    message: `The role "${assignment.id}" needs the argument "${name}".`,
    sources: [assignment.written.source('key'), param.source('key')],
    hint: `${example}; or give the param a default.`,
  });
}

/** The roles that `uses` reach, each before those it includes. An inclusion that closes a cycle is reported. */
function includersFirst(uses: readonly Use[], library: Library, findings: Findings): Role[] {
  const finished = new Map<string, Role>();
  // A stack of our own, because roles nest to any depth.
  const trail: { role: Role; via: Use; next: number }[] = [];
  const open = new Set<string>();
  const enter = (use: Use): void => {
    if (open.has(use.name)) {
      const cycle = [
        ...trail.slice(trail.findIndex(({ role }) => role.name === use.name) + 1).map(({ via }) => via),
        use,
      ];
      const message = `Roles include each other in a circle: ${[use, ...cycle].map(({ name }) => name).join(' → ')}.`;
      findings.add([
        {
          kind: 'role_cycle',
          message,
          sources: cycle.map(({ written }) => written.source('key')),
          hint: 'Move what they share into a role of its own.',
        },
      ]);
    } else if (!finished.has(use.name)) {
      const role = findings.attempt(() => library.get(use));
      if (role) trail.push({ role, via: use, next: 0 });
      if (role) open.add(role.name);
    }
  };
  for (const use of uses.toReversed()) {
    enter(use);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const nested = top.role.includes.at(-++top.next);
      if (nested) enter(nested);
      else {
        trail.pop();
        open.delete(top.role.name);
        finished.set(top.role.name, top.role);
      }
    }
  }
  return [...finished.values()].reverse();
}
