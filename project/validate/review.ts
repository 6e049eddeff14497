import { InputError, type Problem, type Source } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Unobserved } from '../../core/state.ts';
import type { Systems } from '../../core/system.ts';
import { Findings, quietly } from '../findings.ts';
import { emptyInventory } from '../inventory/index.ts';
import type { Host, Variable } from '../inventory/model.ts';
import { fleetOf, problemsOf, renderTarget } from '../load.ts';
import { HostRoles, type Setting, type Survey } from '../roles/declare.ts';
import type { GoalSpec, Role } from '../roles/model.ts';
import { checkTemplates } from '../roles/syntax.ts';
import { createScope } from '../scope/index.ts';
import type { Workspace } from '../workspace.ts';
import { Written } from '../written.ts';
import type { Fault } from './filters.ts';
import type { Validation } from './index.ts';
import { templateFaultsOf } from './templates.ts';
import { checkVarsFiles } from './vars.ts';

/** What keeps one host's goals from having a plan, whatever its state. */
export type Conflicts = (goals: readonly Goal[], systems: Systems) => readonly Problem[];

/** What rendering may run into for want of the variables that a real host would have. */
const FOR_WANT_OF_VARIABLES = ['undefined_variable', 'template_error', 'unknown_host'];

/** Renders every role as far as it goes with nothing observed: on its hosts, or else on a stand-in. */
export class Review {
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly unchecked: Problem[] = [];
  private readonly rendered = new Set<string>();
  private readonly seenVariables = new Set<Variable>();
  private roles: readonly Role[] = [];
  private hosts: readonly Host[] = [];

  constructor(
    private readonly workspace: Workspace,
    private readonly setting: Setting,
    private readonly conflicts: Conflicts,
  ) {}

  /** In a project, a role file is rendered for the hosts that are assigned it, unless `isLimited` says otherwise. */
  run(selected: readonly Host[], isLimited: boolean): this {
    const { fileRole, library } = this.setting;
    const takesAll = !fileRole || isLimited || !this.workspace.project;
    this.hosts = takesAll ? selected : selected.filter((host) => this.assigns(host, fileRole));
    const found = fileRole ? [fileRole] : library.all();
    this.roles = found.filter((role): role is Role => !(role instanceof InputError));
    const byName = new Map(this.hosts.map((host) => [host.name, host]));
    this.problems.push(...problemsOf([...byName.keys()], (name) => this.onHost(byName.get(name) as Host)));
    this.warnings.push(...this.workspace.inventory.warnings);
    for (const role of found) this.problems.push(...role.problems);
    for (const role of this.roles.filter(({ name }) => !this.rendered.has(name))) this.onStandIn(role);
    for (const fault of this.roles.flatMap(templateFaultsOf)) this.noteFault(fault);
    this.acrossHosts();
    return this;
  }

  checked(): Validation['checked'] {
    const own = [...this.setting.context.systems.values()].filter(({ source }) => source);
    const names = (all: readonly { name: string }[]): string[] => all.map(({ name }) => name);
    return { roles: names(this.roles), systems: names(own), hosts: names(this.hosts) };
  }

  private assigns(host: Host, role: Role): boolean {
    return (
      quietly(() => new HostRoles(host, this.setting).assignments())?.some(({ name }) => name === role.name) ?? false
    );
  }

  private onHost(host: Host): Problem[] {
    const { fileRole } = this.setting;
    const survey = new HostRoles(host, this.setting).survey();
    for (const { name } of survey.declaration.roles) this.rendered.add(name);
    const findings = new Findings();
    findings.attempt(() => renderTarget(host, this.workspace, {}));
    for (const variable of findings.attempt(() => host.variables())?.values() ?? []) this.checkVariable(variable);
    const unassigned = fileRole && !this.assigns(host, fileRole) ? fileRole : undefined;
    return [...this.take(survey, (problem) => lacksArgument(problem, unassigned)), ...findings.problems];
  }

  private acrossHosts(): void {
    const { workspace, setting } = this;
    const findings = new Findings();
    const names = this.hosts.map(({ name }) => name);
    const fleet = fleetOf(
      workspace,
      setting,
      names,
      (name) => new HostRoles(setting.inventory.host(name) as Host, setting),
    );
    findings.attempt(() => fleet.invariants);
    findings.attempt(() => fleet.requirements(names));
    if (!setting.fileRole) this.warnings.push(...checkVarsFiles(workspace.inventory, findings));
    // With no host, the inventory could not be read, and every group would seem to be missing.
    this.problems.push(...findings.problems.filter(({ kind }) => names.length > 0 || kind !== 'unknown_host'));
  }

  private onStandIn(role: Role): void {
    const { workspace, setting } = this;
    const { secrets, root, vault } = workspace;
    const inventory = emptyInventory({ vault, config: workspace.inventory.config });
    for (const [name, variable] of workspace.inventory.extraVariables) inventory.extraVariables.set(name, variable);
    const scopeOf: Setting['scopeOf'] = (host, outlook) =>
      createScope({ host, inventory, outlook, secrets, root, vault });
    const [host] = inventory.select();
    const survey = new HostRoles(host as Host, { ...setting, inventory, scopeOf, fileRole: role }).survey();
    const isExcused = (problem: Problem): boolean =>
      lacksArgument(problem, role) || FOR_WANT_OF_VARIABLES.includes(problem.kind) || isGuard(problem, role);
    this.problems.push(...this.take(survey, isExcused));
  }

  /** Notes what a survey left open, and returns what it found wrong. */
  private take({ declaration, problems, waiting }: Survey, isExcused: (problem: Problem) => boolean): Problem[] {
    const { systems } = this.setting.context;
    for (const { source, missed } of waiting) this.noteWaiting(missed, source);
    for (const { kind, message, sources } of problems.filter(isExcused)) {
      const places = kind === 'missing_argument' ? sources.slice(-1) : sources.slice(0, 1);
      const what = 'What depends on arguments or variables, in a role that was rendered for no host.';
      this.unchecked.push({ kind: 'unassigned', message: what, sources: places, details: [message] });
    }
    // A goal that is missing might outrank both sides of a conflict.
    const isDecided =
      problems.length === 0 && (waiting.length === 0 || !this.setting.library.loaded().some(hasPriorities));
    return isDecided ? [...this.conflicts(declaration.goals, systems)] : problems.filter((each) => !isExcused(each));
  }

  private noteWaiting({ needs, factsOf }: Unobserved, source: Source | undefined): void {
    if (needs.length + factsOf.length === 0) return;
    const { systems } = this.setting.context;
    const isFacts = needs.every(({ system }) => systems.get(system)?.definition.facts);
    this.unchecked.push({
      kind: isFacts ? 'needs_facts' : 'needs_state',
      message: `${source ? 'Goals' : 'Assignments, arguments or checks'} that read a host's ${isFacts ? 'facts' : 'state'}.`,
      sources: source ? [source] : [],
      hint: '"ordain render" asks the hosts.',
    });
  }

  /** Only a warning: a variable is rendered when it is used, and this one may be for another tool. */
  private checkVariable(variable: Variable): void {
    if (this.seenVariables.has(variable)) return;
    this.seenVariables.add(variable);
    const findings = new Findings();
    findings.attempt(() => checkTemplates(Written.of(variable)));
    this.warnings.push(...findings.problems.filter(({ kind }) => kind === 'template_syntax'));
  }

  private noteFault({ problem, isConditional }: Fault): void {
    const isSame = ({ message, sources: [source] }: Problem): boolean =>
      message === problem.message && isSameLine(source, problem.sources[0]);
    if (!this.problems.some(isSame)) (isConditional ? this.warnings : this.problems).push(problem);
  }
}

function hasPriorities({ goals }: Role): boolean {
  return goals.some(({ priority }) => priority);
}

/** A refusal that a variable switches off, as in `when: password is not defined`. */
function isGuard({ kind, sources: [source] }: Problem, { goals }: Role): boolean {
  const isAlways = ({ refuse, when, loops }: GoalSpec): boolean =>
    when.length + loops.length === 0 && isSameLine(refuse?.source('key'), source);
  return kind === 'refused' && !goals.some(isAlways);
}

function isSameLine(one: Source | undefined, other: Source | undefined): boolean {
  return one?.file === other?.file && one?.line === other?.line;
}

function lacksArgument({ kind, message }: Problem, role: Role | undefined): boolean {
  return kind === 'missing_argument' && role !== undefined && message.includes(`"${role.name}" needs`);
}
