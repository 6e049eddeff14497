import { dirname, relative, resolve } from 'node:path';
import { filterEntries, mapValues } from './core/collections.ts';
import { InputError, type Problem } from './core/diagnostics.ts';
import type { Json } from './core/json.ts';
import { loadProject, type ProjectOptions } from './project/load.ts';
import { historyOf, type Transaction } from './runtime/commands/history.ts';
import { type Extension, planLive, planOffline } from './runtime/commands/planning.ts';
import { isCovered } from './runtime/commands/portable.ts';
import { recoverHost } from './runtime/commands/recover.ts';
import { declareUnseen, type RenderedGoal, renderedGoals } from './runtime/commands/render.ts';
import { applyingSaved, PlanSaver, readSavedPlan } from './runtime/commands/saved-plan.ts';
import { capture, type HostSnapshot, Offline, type Snapshot, snapshotOf } from './runtime/commands/snapshot.ts';
import { ownershipOf, type Status, statusOf } from './runtime/commands/status.ts';
import { answersOf, type GoalAnswer } from './runtime/commands/why.ts';
import { hostReport } from './runtime/describe.ts';
import { exitCode } from './runtime/exit-code.ts';
import { change, eachHost, visit } from './runtime/fleet.ts';
import { type ApplyOptions, applying } from './runtime/intents/apply.ts';
import { Declarer, factsByLogin } from './runtime/intents/declare.ts';
import { forgetting, revoking } from './runtime/intents/revoke.ts';
import { undoing } from './runtime/intents/undo.ts';
import { REPORT_FORMAT, type Report, type ReportWith, type RunOptions } from './runtime/report.ts';
import { Checkout } from './runtime/stamp.ts';
import { builtInSystems } from './systems/index.ts';

interface FromSnapshot {
  /** A snapshot's file, to plan from without contacting any host. */
  readonly state?: string;
}

/** The options that a saved plan carries, so that it needs no flags but those for passwords. */
const SAVED_OPTIONS = new Set(['roleFile', 'inventory', 'limit', 'extraVars', 'user', 'become', 'becomeUser']);

/** A project or a role file, with the hosts that were chosen. Each method throws `InputError` for bad input. */
export class Project {
  private readonly declarer: Declarer;
  private readonly checkout: Checkout;

  private constructor(
    private readonly site: Awaited<ReturnType<typeof loadProject>>,
    private readonly opening: ProjectOptions,
  ) {
    this.declarer = new Declarer(factsByLogin(site));
    this.checkout = new Checkout(site.root);
  }

  static async open(options: ProjectOptions): Promise<Project> {
    return new Project(await loadProject(options, builtInSystems), options);
  }

  /** What was passed over in reading the inventory, as Ansible would pass it over. */
  get warnings(): readonly Problem[] {
    return this.site.inventory.warnings;
  }

  /** With `out`, and a plan for every host, the plans are saved in that file. */
  async plan(options: RunOptions & ApplyOptions & FromSnapshot & { readonly out?: string } = {}): Promise<Report> {
    const { out, prune, purge, state } = options;
    if (out === undefined) return this.planWith(options, () => ({}));
    if (state !== undefined)
      throw usage('A plan that is made from a snapshot cannot be saved.', 'Plan against the hosts themselves.');
    const saver = new PlanSaver(this.site);
    const report = await planLive(
      this.site,
      applying(saver.noting(this.declarer.declare), options),
      options,
      this.checkout,
      (host, stage) => {
        saver.add(host, stage);
        return {};
      },
    );
    const cwd = relative(dirname(resolve(out)), resolve(this.opening.cwd ?? '.'));
    const opening = { ...filterEntries<unknown>({ ...this.opening }, (name) => SAVED_OPTIONS.has(name)), cwd };
    if (exitCode(report) === 0) saver.write(out, opening, { prune, purge }, report.hosts);
    return report;
  }

  /** With `plan`, it runs that saved plan, or refuses. The project may then be opened `withoutRoles`. */
  async apply(options: RunOptions & ApplyOptions & { readonly plan?: string } = {}): Promise<Report> {
    if (options.plan === undefined)
      return change(this.site, applying(this.declarer.declare, options), options, this.checkout);
    if (options.prune || options.purge)
      throw usage('A saved plan cannot be changed by --prune or --purge.', 'Pass them to plan --out.');
    const saved = readSavedPlan<ProjectOptions>(options.plan);
    const known = filterEntries<unknown>({ ...saved.opening }, (_, value) => !isCovered(value));
    const given = filterEntries<unknown>(
      { ...this.opening },
      (_, value) => value !== undefined && !(Array.isArray(value) && value.length === 0),
    );
    // Paths on this command line start from here; the saved ones, from where the plan was made.
    const ownPaths =
      given.roleFile || given.inventory || given.vaultPasswordFiles || given.vaultIds || given.privateKey;
    const cwd = ownPaths ? this.opening.cwd : resolve(dirname(options.plan), saved.opening.cwd ?? '.');
    const { site, declarer, checkout } = await Project.open({ ...known, ...given, cwd, withoutRoles: true });
    if (site.owner !== saved.owner)
      throw usage(`This plan was made for ${saved.owner}, and this is ${site.owner}.`, 'Run it where it was made.');
    const hosts = site.hosts.filter((name) => Object.hasOwn(saved.hosts, name));
    if (hosts.length === 0)
      throw usage('The plan is for none of these hosts.', `It is for: ${Object.keys(saved.hosts).join(', ')}.`);
    return change({ ...site, hosts }, applyingSaved(saved, site, declarer), options, checkout);
  }

  /** How each goal stands, or the one at the address `goal`. */
  why(
    options: RunOptions & FromSnapshot & { readonly goal?: string } = {},
  ): Promise<ReportWith<{ goals: readonly GoalAnswer[] }>> {
    return this.planWith(options, (host, stage, outcome) => answersOf(host, stage, outcome, options.goal));
  }

  /** The outputs of a jq program, or of a system's named query, on each host's state. */
  query(text: string, options: RunOptions = {}): Promise<ReportWith<{ outputs: readonly Json[] }>> {
    const { site } = this;
    const outputsOf = site.query(text);
    return visit(site, options, 'read', async ({ name, state, ledger }) => {
      // Some resources, such as lines, can be observed only with the inputs that a role gave them.
      const claimed = [...ledger.entries.values()].filter(({ inputs }) => Object.keys(inputs).length > 0);
      state.takeInterest(claimed.map(({ system, key, inputs }) => ({ system, key, inputs, fields: {} })));
      const outlook = { view: state, systems: state.systems, factsOf: this.declarer.factsOf };
      const outputs = await this.declarer.observing(state, () => outputsOf(name, outlook));
      return { status: 'unchanged', outputs: outputs.map((output) => site.secrets.maskJson(output)) };
    });
  }

  /** What planning the roles reads of each host, and all that can be listed there. Secrets are left out. */
  async snapshot(options: RunOptions = {}): Promise<{ snapshot: Snapshot; report: Report }> {
    const hosts: Record<string, HostSnapshot> = {};
    const report = await planLive(
      this.site,
      applying(this.declarer.declare, {}),
      options,
      this.checkout,
      async (host) => {
        hosts[host.name] = await capture(host, { user: host.store.user, stateDir: host.store.dir });
        return { status: 'unchanged', problems: [], steps: [], deferred: [], forecast: [] };
      },
    );
    return { snapshot: snapshotOf(hosts, this.site), report };
  }

  /** Each host's goals, expanded. A host is contacted only if they read its facts or its state. */
  async render(options: RunOptions = {}): Promise<ReportWith<{ goals: readonly RenderedGoal[] }>> {
    const { site } = this;
    const unseen = await eachHost(site, site.hosts, options, async (name) => declareUnseen(site, name));
    const hosts = site.hosts.filter((name) => !unseen.get(name));
    const visited = await visit<{ goals: readonly RenderedGoal[] }>(
      { ...site, hosts },
      options,
      'read',
      async (host) => ({
        status: 'unchanged',
        goals: renderedGoals(await this.declarer.declare(host), site),
      }),
    );
    const reports = mapValues(Object.fromEntries(unseen), (declaration, name) =>
      declaration
        ? { ...hostReport('unchanged', site.secrets), goals: renderedGoals(declaration, site) }
        : (visited.hosts[name] ?? hostReport('skipped', site.secrets)),
    );
    return { format: REPORT_FORMAT, hosts: reports };
  }

  /** With `check`, it only plans. */
  revoke(
    role: string,
    options: RunOptions & { readonly check?: boolean; readonly purge?: boolean } = {},
  ): Promise<Report> {
    const intent = revoking(role, options);
    return options.check
      ? planLive(this.site, intent, options, this.checkout, () => ({}))
      : change(this.site, intent, options, this.checkout);
  }

  forget(role: string, address?: string, options: RunOptions = {}): Promise<Report> {
    return change(this.site, forgetting(role, address), options, this.checkout);
  }

  undo(id?: string, options: RunOptions & { readonly check?: boolean } = {}): Promise<Report> {
    return options.check
      ? planLive(this.site, undoing(id), options, this.checkout, () => ({}))
      : change(this.site, undoing(id), options, this.checkout);
  }

  /** With `accept`, a journal whose undo still fails is closed all the same. */
  recover(options: RunOptions & { readonly accept?: boolean } = {}): Promise<Report> {
    return visit(this.site, options, 'write', (host) => recoverHost(host, options.accept));
  }

  /** Each host's roles; or, with `owner`, who claims the resource at that address. */
  status(options: RunOptions & { readonly owner?: string } = {}): Promise<ReportWith<Status>> {
    const { owner } = options;
    return visit(this.site, options, 'read', async (host) =>
      owner === undefined ? statusOf(host, this.declarer) : ownershipOf(host, owner),
    );
  }

  /** Newest first. */
  history(
    options: RunOptions & { readonly id?: string } = {},
  ): Promise<ReportWith<{ transactions: readonly Transaction[] }>> {
    return visit(this.site, options, 'read', (host) => historyOf(host, options.id));
  }

  private planWith<Extra extends object>(
    options: RunOptions & ApplyOptions & FromSnapshot,
    extend: Extension<Extra>,
  ): Promise<ReportWith<Extra>> {
    const { site } = this;
    if (options.state === undefined)
      return planLive(site, applying(this.declarer.declare, options), options, this.checkout, extend);
    const offline = new Offline(options.state, site, options);
    return planOffline(site, applying(offline.declarer.declare, options), options, offline, extend);
  }
}

function usage(message: string, hint: string): InputError {
  return new InputError({ kind: 'usage', message, hint, sources: [] });
}
