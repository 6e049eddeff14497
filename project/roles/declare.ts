import { entry, groupBy } from '../../core/collections.ts';
import type { Problem, Source } from '../../core/diagnostics.ts';
import type { Check, Consignment, Declaration, Invariant } from '../../core/goal.ts';
import { canonical } from '../../core/json.ts';
import type { Read } from '../../core/query.ts';
import type { Outlook, Site } from '../../core/site.ts';
import { type Address, formatAddress, type Unobserved, type View } from '../../core/state.ts';
import type { Choices } from '../../core/system.ts';
import { choicesOf } from '../choices.ts';
import { type Findings, reportOf, withoutSecrets } from '../findings.ts';
import type { Host, Inventory } from '../inventory/model.ts';
import { SteadyFacts } from '../scope/facts.ts';
import type { Scope } from '../scope/index.ts';
import type { Written } from '../written.ts';
import { withPredecessors } from './after.ts';
import { type Assignment, assignmentOf, entriesFor } from './assignments.ts';
import { declareCheck, declareLogin } from './checks.ts';
import { Composer } from './composition.ts';
import { type Declaring, declareDelegations } from './delegation.ts';
import { Expansion } from './expansion.ts';
import { Instances } from './instances.ts';
import type { Library } from './library.ts';
import { type Dormant, Links, unread } from './links.ts';
import type { ActiveRole, Context, GoalSpec, Role } from './model.ts';
import { Rendering } from './rendering.ts';
import { withoutSecretLines } from './secrecy.ts';
import { sharedExpansion } from './sharing.ts';
import { Witness, type Witnessed } from './witness.ts';

export interface Setting {
  readonly context: Context;
  readonly inventory: Inventory;
  readonly library: Library;
  /** The role that every host gets, in place of what the inventory assigns. */
  readonly fileRole: Role | undefined;
  /** The command reads no role, so roles' own systems may be out of reach. */
  readonly withoutRoles: boolean;
  scopeOf(host: Host, outlook: Outlook): Scope;
}

/** The roles, as far as they can be rendered with nothing observed. */
export interface Survey {
  readonly declaration: Declaration;
  readonly problems: readonly Problem[];
  /** What could not be rendered, and where, if it is a goal. */
  readonly waiting: readonly { readonly missed: Unobserved; readonly source: Source | undefined }[];
}

interface Outcome {
  readonly declaration: Declaration;
  readonly findings: Findings;
  /** Every role that the host may get. */
  readonly roles: readonly Role[];
}

/** Where goals are meant for: this host, or with `delegate` another. */
interface Destination {
  readonly delegate?: string;
  readonly context: Context;
  readonly view: View;
}

/** Declares one host. A goal is rendered again only when what it saw of the host has changed. */
export class HostRoles {
  private readonly expansions = new Map<string, Map<GoalSpec, Witnessed<Expansion>>>();
  private readonly facts = new SteadyFacts();
  private chosen: Choices | undefined;

  constructor(
    private readonly host: Host,
    private readonly setting: Setting,
  ) {}

  survey(): Survey {
    const { declaration, findings } = this.work(this.blind());
    findings.attempt(() => this.choices());
    const goals =
      findings.unobserved.length > 0 ? [...this.expansions.values()].flatMap((each) => [...each.values()]) : [];
    const places = new Map(
      goals.flatMap(({ result }) => result.findings.unobserved.map((missed) => [missed, result.spec.key] as const)),
    );
    const waiting = findings.unobserved.map((missed) => ({ missed, source: places.get(missed)?.source('key') }));
    return { declaration, problems: findings.problems, waiting };
  }

  /** Where the host's roles delegate. One that hangs on the host's state counts as assigned. */
  delegations(): { role: string; source: Source }[] {
    return this.work(this.blind()).roles.flatMap(({ name, delegations }) =>
      delegations.map(({ pattern }) => ({ role: name, source: pattern.source() })),
    );
  }

  choices(): Choices {
    const { context, inventory, withoutRoles } = this.setting;
    const rendering = (): Rendering => new Rendering(this.setting.scopeOf(this.host, this.blind()), context);
    this.chosen ??= choicesOf(this.host, inventory, rendering(), withoutRoles);
    return this.chosen;
  }

  declare(outlook: Outlook): Declaration {
    const { declaration, findings } = this.work(this.facts.outlook(outlook));
    const missed = findings.needs();
    if (missed.needs.length + missed.factsOf.length > 0) throw missed;
    if (findings.problems.length > 0) throw reportOf(findings.problems, this.setting.context.secrets);
    return declaration;
  }

  /** Reads no role file. One that hangs on the host's state, or cannot be decided, counts as assigned. */
  assignments(): ReturnType<Site['assignments']> {
    const { context, inventory } = this.setting;
    const rendering = new Rendering(this.setting.scopeOf(this.host, this.blind()), context);
    const entries = entriesFor(this.host, inventory, rendering);
    if (rendering.findings.problems.length > 0) throw reportOf(rendering.findings.problems, context.secrets);
    return [...entries].flatMap(([id, written]) => {
      const places = rendering.findings.attempt(() => assignmentOf(id, written, rendering)?.entries ?? []) ?? written;
      const assignedAt = places.map((place) => place.source('key')).map(({ file, line }) => ({ file, line }));
      return places.length > 0 ? [{ id, name: id.split('/')[0] ?? id, assignedAt }] : [];
    });
  }

  private blind(): Outlook {
    const nothing = (): undefined => undefined;
    return { view: { get: nothing, keys: nothing }, systems: this.setting.context.systems, factsOf: nothing };
  }

  private work(outlook: Outlook): Outcome {
    const { library } = this.setting;
    const context = { ...this.setting.context, systems: outlook.systems };
    const witness = new Witness(outlook);
    const rendering = new Rendering(this.setting.scopeOf(this.host, witness.outlook), context);
    const { findings } = rendering;
    const instances = new Instances(rendering.scope, library, context, findings);
    const roles = findings.attempt(() => instances.expand(this.assigned(rendering), rendering.reads)) ?? [];
    const reached = new Set([...roles, ...instances.active.map(({ role }) => role)]);
    const missed = findings.count > 0 ? [unread()] : [...reached].flatMap((role) => role.unread);
    findings.include(instances.argumentFindings);
    const active = roles.length > 0 ? instances.active : [];
    for (const role of roles) findings.add(role.problems);
    const { parts, ...goals } = this.goalsOf(active, { context, view: outlook.view }, witness, findings, missed);
    const delegations = declareDelegations(active, this.declaring(context, outlook, witness, findings));
    const declaration = {
      roles: active.map(({ instance }) => instance),
      ...goals,
      ...(delegations.length > 0 && { delegations }),
      ...safeguardsOf([...active, ...parts], context, findings),
    };
    return { declaration, findings, roles };
  }

  private declaring(context: Context, outlook: Outlook, witness: Witness, findings: Findings): Declaring {
    const { setting } = this;
    return {
      ...{ context, outlook, findings, inventory: setting.inventory, unbound: setting.context.systems },
      choicesOf: (name) => new HostRoles(setting.inventory.host(name) as Host, setting).choices(),
      consign: (roles, delegate, bound, view): Consignment => {
        const missed = roles.flatMap(({ role }) => role.unread);
        const { parts, ...goals } = this.goalsOf(roles, { delegate, context: bound, view }, witness, findings, missed);
        return { ...goals, checks: safeguardsOf(parts, bound, findings).checks };
      },
    };
  }

  /** `parts` are the implementations that stand in for composed resources, as roles. */
  private goalsOf(
    active: readonly ActiveRole[],
    destination: Destination,
    witness: Witness,
    findings: Findings,
    missed: Dormant[],
  ): Pick<Declaration, 'goals' | 'composed'> & { parts: readonly ActiveRole[] } {
    const { delegate, context, view } = destination;
    const expand = (role: ActiveRole): Expansion[] => this.expand(role, destination, witness);
    const expansions = active.flatMap((role) => {
      const own = expand(role);
      for (const expansion of own) findings.include(expansion.findings);
      if (delegate === undefined) findings.add(flappingTests(own, role));
      return own;
    });
    const composer = new Composer({ context, view, roles: active, findings, expand });
    const drafts = composer.resolve(expansions.flatMap((expansion) => expansion.drafts));
    expansions.push(...composer.expansions);
    missed.push(...composer.dormant);
    context.store.markSecrets();
    const links = new Links(drafts, [...missed, ...expansions.flatMap(({ dormant }) => dormant)], context.systems);
    for (const pattern of expansions.flatMap(({ looseEnds }) => looseEnds)) links.named(pattern, findings);
    return {
      goals: withPredecessors(links.goals(findings), context.systems).map((goal) =>
        withoutSecretLines(goal, context.secrets),
      ),
      ...(composer.composed.size > 0 && { composed: [...composer.composed] }),
      parts: composer.roles,
    };
  }

  private assigned(rendering: Rendering): Assignment[] {
    const { inventory, fileRole } = this.setting;
    const entries = [...entriesFor(this.host, inventory, rendering)];
    const assignments = entries
      .filter(([id]) => !fileRole || id.split('/')[0] === fileRole.name)
      .flatMap(([id, written]) => rendering.findings.attempt(() => assignmentOf(id, written, rendering)) ?? []);
    if (!fileRole || assignments.length > 0 || rendering.findings.count > 0) return assignments;
    const written = fileRole.written.get('name') ?? fileRole.written;
    return [{ id: fileRole.name, name: fileRole.name, written, args: new Map(), entries: [written] }];
  }

  private expand(active: ActiveRole, { delegate = '', context }: Destination, witness: Witness): Expansion[] {
    const reads = active.reads.map((read) => ({ ...read }));
    const identity = canonical([active.instance.id, delegate, active.params, reads]);
    const known = entry(this.expansions, identity, () => new Map<GoalSpec, Witnessed<Expansion>>());
    return active.role.goals.map((spec) => {
      // The host's implementation of an abstract system may have its own canonical form.
      const system = context.systems.get(spec.system.name) ?? spec.system;
      const earlier = known.get(spec);
      const standing = earlier?.result.spec.system === system ? earlier : undefined;
      const expand = (): Expansion => new Expansion({ ...spec, system }, active, context);
      const current = witness.refresh(standing, () => sharedExpansion(spec, system, identity, expand));
      known.set(spec, current);
      return current.result;
    });
  }
}

/** A `when` that reads what its own role claims would change its answer once the role is applied. */
function flappingTests(expansions: readonly Expansion[], { role }: ActiveRole): Problem[] {
  // A refusal declares nothing, so nothing comes and goes with it.
  const tests = expansions.flatMap((expansion) => (expansion.spec.refuse ? [] : expansion.tests));
  if (tests.length === 0) return [];
  const claims = expansions.flatMap(({ drafts, dormant }) => [
    ...drafts.map(({ goal: { system, key, fields } }) => ({ system, key, fields: Object.keys(fields) })),
    ...dormant.filter(({ known }) => known),
  ]);
  const [bySystem, byAddress] = [groupBy(claims, ({ system }) => system), groupBy(claims, formatAddress)];
  const claimOf = ({ system, key, field }: Read): Address | undefined =>
    (key === undefined ? bySystem.get(system) : byAddress.get(formatAddress({ system, key })))?.find(
      ({ fields }) => field === undefined || fields.includes(field),
    );
  return tests.flatMap(({ reads, written }) => {
    const claim = reads.map(claimOf).find(Boolean);
    if (!claim) return [];
    const message = `"when" reads ${formatAddress(claim)}, which the role "${role.name}" itself declares, so it would flap.`;
    const hint = 'Declare the state that you want: a goal that holds already changes nothing.';
    return [written.problem('flapping_when', message, hint)];
  });
}

/** The invariants, the checks and the login of all of a host's roles. */
function safeguardsOf(
  roles: readonly ActiveRole[],
  context: Context,
  findings: Findings,
): Omit<Declaration, 'roles' | 'goals'> {
  const invariants: Invariant[] = [];
  const checks: Check[] = [];
  let login: { value: NonNullable<Declaration['login']>; written: Written } | undefined;
  for (const active of roles) {
    const { role } = active;
    const rendered = <T>(declare: (rendering: Rendering) => T): T => {
      const rendering = new Rendering(active.scope, context);
      const result = declare(rendering);
      findings.include(rendering.findings);
      return result;
    };
    for (const test of role.invariants)
      invariants.push({ ...test, variables: active.params, role: active.instance.id });
    for (const [name, written] of role.checks) {
      const check = rendered((rendering) => declareCheck(name, written, active, rendering));
      if (check) checks.push({ ...check, source: withoutSecrets(check.source, context.secrets) });
    }
    const { login: written } = role;
    if (!written) continue;
    const value = rendered((rendering) => declareLogin(written, rendering));
    if (login && canonical({ ...login.value, ...value }) !== canonical({ ...value, ...login.value })) {
      const sources = [login.written.source('key'), written.source('key')];
      findings.add([{ kind: 'conflict', message: 'Two roles disagree on the login after the run.', sources }]);
    }
    login = { value: { ...login?.value, ...value }, written };
  }
  return { invariants, checks, ...(login && { login: login.value }) };
}
