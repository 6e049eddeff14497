import { entry } from '../../core/collections.ts';
import type { Source } from '../../core/diagnostics.ts';
import { canonical, isObject } from '../../core/json.ts';
import type { Read } from '../../core/query.ts';
import { Findings, withoutSecrets } from '../findings.ts';
import type { Scope } from '../scope/index.ts';
import type { Value } from '../values.ts';
import { type Arguments, bindArguments } from './arguments.ts';
import { type Assignment, assignmentOf } from './assignments.ts';
import type { Library } from './library.ts';
import type { ActiveRole, Context, Role, Use } from './model.ts';
import { Rendering } from './rendering.ts';

const MAX_INSTANCES = 10_000;

/** An assignment by the inventory, or an entry of a role's `roles`. */
interface Request {
  readonly assignment: Assignment;
  readonly includer?: ActiveRole;
  /** What deciding on it read of the host. */
  readonly reads: readonly Read[];
}

type Bound = Request & Arguments;

/** Works out the role instances of one host. */
export class Instances {
  readonly active: ActiveRole[] = [];
  /** Kept apart, because an instance whose argument fails is still there. */
  readonly argumentFindings = new Findings();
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
      const bound = (this.requests.get(role.name) ?? []).map((request) => this.bind(role, request));
      for (const [id, requests] of named(bound)) this.activate(role, id, requests);
    }
    return roles;
  }

  private request(request: Request): void {
    entry(this.requests, request.assignment.name, () => []).push(request);
  }

  private bind(role: Role, request: Request): Bound {
    const { assignment, includer } = request;
    const giver = new Rendering(includer?.scope ?? this.scope, this.context, includer?.reads);
    const bound = bindArguments(role, assignment, giver, (params) => this.scopeFor(role, params));
    this.argumentFindings.include(giver.findings);
    return { ...request, ...bound, reads: [...request.reads, ...giver.reads] };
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
    const specialised = role.withParams?.(first.params);
    this.argumentFindings.add(specialised?.problems ?? []);
    const active: ActiveRole = {
      role: specialised ?? role,
      instance: {
        id,
        name: role.name,
        args: isObject(args) ? args : {},
        assignedAt,
        includedBy: [...new Set(requests.flatMap(({ includer }) => includer?.instance.id ?? []))].sort(),
        ...(role.rollout && { rollout: role.rollout.value }),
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

  private scopeFor({ defaults, vars, directory }: Role, params: ReadonlyMap<string, Value>): Scope {
    return this.scope.withRole({ params, defaults, vars, directory });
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
