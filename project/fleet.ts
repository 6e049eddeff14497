import { entry } from '../core/collections.ts';
import { InputError, type Problem } from '../core/diagnostics.ts';
import type { FleetInvariant, FleetRules, Requirement, RoleRollout } from '../core/rollout.ts';
import { suggest } from '../core/schema/index.ts';
import { quietly } from './findings.ts';
import type { Setting } from './roles/declare.ts';
import type { Role } from './roles/model.ts';

/** Which hosts have which roles, and which roles require which. Nothing is worked out until it is asked for. */
export class Fleet implements FleetRules {
  private readonly assignedTo = new Map<string, readonly string[]>();
  private readonly holders = new Map<string, readonly string[]>();
  private readonly users = new Map<string, readonly { role: string; host: string }[]>();
  private parsed: readonly FleetInvariant[] | undefined;

  constructor(
    private readonly setting: Setting,
    /** The names of the roles that the inventory assigns to a host. */
    private readonly assignments: (host: string) => readonly string[],
    private readonly readInvariants: () => readonly FleetInvariant[],
    private readonly chosen: ReadonlySet<string>,
  ) {}

  get invariants(): readonly FleetInvariant[] {
    this.parsed ??= this.readInvariants();
    return this.parsed;
  }

  rolesOf(host: string): readonly string[] {
    const { fileRole } = this.setting;
    return fileRole && this.chosen.has(host) ? this.withIncluded([fileRole.name]) : this.assigned(host);
  }

  rolloutOf(role: string): RoleRollout | undefined {
    return this.role(role)?.rollout?.value;
  }

  hostsWith(role: string): readonly string[] {
    return entry(this.holders, role, () =>
      [...this.setting.inventory.hosts.keys()].filter((host) => this.assigned(host).includes(role)),
    );
  }

  userOf(required: string): ReturnType<FleetRules['userOf']> {
    return entry(this.users, required, () =>
      [...this.setting.inventory.hosts.keys()].flatMap((host) =>
        this.assigned(host).flatMap((role) =>
          this.rolloutOf(role)?.requires?.includes(required) ? { role, host } : [],
        ),
      ),
    )[0];
  }

  requirements(hosts: readonly string[]): readonly Requirement[] {
    const { library, withoutRoles } = this.setting;
    if (!withoutRoles && !library.loaded().some(({ rollout }) => rollout?.requirements.length)) return [];
    const names = new Set(hosts.flatMap((host) => this.rolesOf(host)));
    const present = new Set(names);
    const found: Requirement[] = [];
    for (const role of names) {
      for (const { requires, source } of this.role(role)?.rollout?.requirements ?? []) {
        found.push({ role, requires, source });
        names.add(requires);
      }
    }
    const unmet = found.filter(({ requires }) => !present.has(requires) && this.hostsWith(requires).length === 0);
    const problems = [...unmet.map((requirement) => this.unmet(requirement)), ...circlesIn(found)];
    if (problems.length > 0) throw new InputError(problems);
    return found;
  }

  private unmet({ role, requires, source }: Requirement): Problem {
    const hint = this.role(requires)
      ? 'Assign it in the inventory, under ordain_roles, or pass --no-tiers.'
      : suggest(requires, this.setting.library.names(), 'roles');
    const message = `The role ${role} requires the role ${requires}, and no host has that.`;
    return { kind: 'unmet_requirement', message, sources: [source], hint };
  }

  /** A host whose assignments are faulty hears of that when it is planned. */
  private assigned(host: string): readonly string[] {
    return entry(this.assignedTo, host, () => this.withIncluded(quietly(() => this.assignments(host)) ?? []));
  }

  /** An inclusion that hangs on a template counts. */
  private withIncluded(roles: readonly string[]): string[] {
    const names = new Set(roles);
    for (const name of names)
      for (const use of this.role(name)?.includes ?? []) if (use.written.value !== false) names.add(use.name);
    return [...names];
  }

  private role(name: string): Role | undefined {
    return this.setting.library.readable(name);
  }
}

/** Each circle once, by the shortest way round it. */
function circlesIn(requirements: readonly Requirement[]): Problem[] {
  const reported = new Set<string>();
  return requirements.flatMap((first) => {
    if (reported.has(first.role)) return [];
    const ways = new Map([[first.requires, [first]]]);
    for (const [role, way] of ways) {
      for (const next of requirements)
        if (next.role === role && !ways.has(next.requires)) ways.set(next.requires, [...way, next]);
    }
    const circle = ways.get(first.role);
    if (!circle) return [];
    for (const { role } of circle) reported.add(role);
    return {
      kind: 'tier_cycle',
      message: `Roles require each other in a circle: ${[first.role, ...circle.map(({ requires }) => requires)].join(' → ')}.`,
      sources: circle.map(({ source }) => source),
      hint: 'One of them has to go first: take a requirement out.',
    };
  });
}
