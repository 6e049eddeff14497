import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { mapValues } from '../core/collections.ts';
import { InputError, type Lack, type Problem } from '../core/diagnostics.ts';
import type { Json } from '../core/json.ts';
import { maskProblem } from '../core/secrets.ts';
import type { CapturedRole, CaptureOptions } from '../project/capture/index.ts';
import { type LoadedProject, loadProject, type ProjectOptions } from '../project/load.ts';
import type { Taught } from '../project/teach/index.ts';
import type { Lesson } from '../project/teach/lesson.ts';
import type { TypesOptions } from '../project/types.ts';
import type { Workspace } from '../project/workspace.ts';
import type { KeyOutcome } from '../pull/index.ts';
import type { Arguments, Command, CommandOptions, CommandResult, HostHandle } from '../runtime/calls/index.ts';
import type { Catalogue } from '../runtime/commands/catalogue.ts';
import { historyOf, type Transaction } from '../runtime/commands/history.ts';
import { type ObservedState, observing, querying } from '../runtime/commands/observe.ts';
import { type Extension, planLive, planOffline } from '../runtime/commands/planning.ts';
import { requireReplaceable } from '../runtime/commands/portable.ts';
import { recover } from '../runtime/commands/recover.ts';
import { declareUnseen, type RenderedGoal, renderedGoals } from '../runtime/commands/render.ts';
import { applyingSaved, PlanSaver, readSavedPlan } from '../runtime/commands/saved-plan.ts';
import { capture, type HostSnapshot, Offline, type Snapshot, snapshotOf } from '../runtime/commands/snapshot.ts';
import { ownershipOf, type Status, statusEverywhere } from '../runtime/commands/status.ts';
import type { Support } from '../runtime/commands/support.ts';
import { answersOf, type GoalAnswer } from '../runtime/commands/why.ts';
import { hostReport } from '../runtime/describe.ts';
import { eachHost } from '../runtime/each-host.ts';
import { exitCode } from '../runtime/exit-code.ts';
import { change, visit } from '../runtime/fleet.ts';
import type { Intent } from '../runtime/intent.ts';
import { type ApplyOptions, applying } from '../runtime/intents/apply.ts';
import { Declarer, factsByLogin } from '../runtime/intents/declare.ts';
import { forgetting, revoking } from '../runtime/intents/revoke.ts';
import { undoing } from '../runtime/intents/undo.ts';
import { REPORT_FORMAT, type Report, type ReportWith, type RunOptions } from '../runtime/report.ts';
import { paceOf } from '../runtime/rollout/brief.ts';
import { dropEarlyLogins } from '../runtime/shell/early.ts';
import { Checkout } from '../runtime/stamp.ts';
import type { TemporalOptions } from '../runtime/temporal/options.ts';
import type { Verification, VerifyOptions } from '../runtime/verify/index.ts';
import { bridges, builtInSystems } from '../systems/index.ts';
import { guarded } from './masking.ts';
import { hostsToApply, openingToApply, openingToSave } from './saved-plan.ts';

interface FromSnapshot {
  /** A snapshot's file, to plan from without contacting any host. */
  readonly state?: string;
}

/** A project or a role file, with the hosts that were chosen. Each method throws `InputError` for bad input. */
export class Project {
  private readonly declarer: Declarer;
  private readonly checkout: Checkout;

  private constructor(
    private readonly site: LoadedProject,
    private readonly opening: ProjectOptions,
  ) {
    this.declarer = new Declarer(factsByLogin(site));
    this.checkout = new Checkout(site.root);
  }

  /** @internal */
  static async open(options: ProjectOptions, workspace?: Workspace): Promise<Project> {
    const site = await loadProject(options, builtInSystems, bridges, { workspace });
    return guarded(new Project(site, options), site.secrets);
  }

  /** What was passed over: in the inventory, as Ansible would, and packages that are not installed. */
  get warnings(): readonly Problem[] {
    return this.site.warnings.map((warning) => maskProblem(warning, this.site.secrets));
  }

  /** The names of the hosts that were chosen. */
  get hosts(): readonly string[] {
    return this.site.hosts;
  }

  /** Ends the early logins that no method has used. */
  close(): Promise<void> {
    return dropEarlyLogins();
  }

  /** With `out`, and a plan for every host, the plans are saved in that file. */
  async plan(options: RunOptions & ApplyOptions & FromSnapshot & { readonly out?: string } = {}): Promise<Report> {
    const { out, prune, purge, state } = options;
    if (out === undefined) return this.planWith(options, () => ({}));
    if (state !== undefined)
      throw new InputError(
        'A plan that is made from a snapshot cannot be saved.',
        'Plan against the hosts themselves.',
      );
    requireReplaceable(out, 'plan');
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
    const opening = openingToSave(this.opening, out);
    if (exitCode(report) === 0) saver.write(out, opening, { prune, purge, ...paceOf(options) }, report.hosts);
    return report;
  }

  /** With `plan`, it runs that saved plan, or refuses. The project may then be opened `withoutRoles`. */
  async apply(
    options: RunOptions & ApplyOptions & { readonly plan?: string; readonly temporal?: TemporalOptions } = {},
  ): Promise<Report> {
    const { temporal } = options;
    if (temporal) {
      if (options.plan !== undefined)
        throw new InputError('A saved plan cannot run through Temporal.', 'Apply the project itself.');
      const { applyThroughTemporal } = await import('./temporal.ts');
      return applyThroughTemporal(this.site, this.opening, applying(this.declarer.declare, options), {
        ...options,
        temporal,
      });
    }
    if (options.plan === undefined)
      return change(this.site, applying(this.declarer.declare, options), options, this.checkout);
    if (options.prune || options.purge)
      throw new InputError('A saved plan cannot be changed by --prune or --purge.', 'Pass them to plan --out.');
    const saved = readSavedPlan<ProjectOptions>(options.plan);
    const { site, declarer, checkout } = await Project.open(openingToApply(saved.opening, this.opening, options.plan));
    const hosts = hostsToApply(saved, site);
    const { serial = saved.options.serial, maxFail = saved.options.maxFail, atomic = saved.options.atomic } = options;
    const paced = { ...options, serial, maxFail, atomic };
    return change({ ...site, hosts }, applyingSaved(saved, site, declarer), paced, checkout);
  }

  /** How each goal stands, or the one at the address `goal`. */
  why(
    options: RunOptions & FromSnapshot & { readonly goal?: string } = {},
  ): Promise<ReportWith<{ goals: readonly GoalAnswer[] }>> {
    return this.planWith(options, (host, stage, outcome) => answersOf(host, stage, outcome, options.goal));
  }

  /** Whether the roles, or the goal at the address `goal`, are supported on a platform. No host is contacted. */
  async support(platform: string, options: { readonly goal?: string } = {}): Promise<ReportWith<Support>> {
    const { platformNamed, supportOn } = await import('../runtime/commands/support.ts');
    const { knownPlatforms } = await import('../systems/host/platforms.ts');
    return supportOn(this.site, platformNamed(platform, knownPlatforms()), options.goal);
  }

  /** The fields, contracts, queries and platforms of every system, or of the one with this name. */
  async systems(name?: string): Promise<Catalogue> {
    const { describeSystems } = await import('../runtime/commands/catalogue.ts');
    const { knownPlatforms } = await import('../systems/host/platforms.ts');
    return describeSystems(this.site.systems, knownPlatforms(), name);
  }

  /** The outputs of a jq program, or of a system's named query, on each host's state. */
  async query(text: string, options: RunOptions = {}): Promise<ReportWith<{ outputs: readonly Json[] }>> {
    const outputsOn = querying(text, this.site, this.declarer);
    return visit(this.site, options, 'read', async (host) => ({ status: 'unchanged', outputs: await outputsOn(host) }));
  }

  /** The resources at these addresses, and all those of the systems with these names. */
  async observe(names: readonly string[], options: RunOptions = {}): Promise<ReportWith<{ state: ObservedState }>> {
    return visit<{ state: ObservedState }>(this.site, options, 'read', observing(names, this.site));
  }

  /**
   * Runs one action as a transaction, if its contract allows that now. It claims nothing. With `check`, it only plans.
   * With `fromText`, a text becomes a number, a flag or a list where its parameter takes no text, as in `ordain run`.
   */
  async call(
    action: string,
    args: Arguments = {},
    options: RunOptions & { readonly check?: boolean; readonly fromText?: boolean } = {},
  ): Promise<Report> {
    const { calling, checkActionName } = await import('../runtime/calls/index.ts');
    checkActionName(action, this.site.systems);
    return this.carryOut(calling(action, args, options.fromText), options);
  }

  /** Calls `work` for each host. Its calls commit together once it returns, and are rolled back if it throws. */
  async transaction(
    work: (host: HostHandle) => unknown,
    options: Omit<RunOptions, 'confirm'> & { readonly why?: string } = {},
  ): Promise<Report> {
    const { scripting } = await import('../runtime/calls/index.ts');
    const intent = scripting(`run ${options.why ?? 'a script'}`, work, this.declarer);
    return change(this.site, intent, options, this.checkout);
  }

  /** Runs a script, or a program with its arguments, with no contract and no undo. */
  async exec(command: Command, options: RunOptions & CommandOptions = {}): Promise<ReportWith<CommandResult>> {
    return (await import('../runtime/commands/exec.ts')).execEverywhere(this.site, command, options);
  }

  /** Holds a system to its contracts on each host. `what` is a system's or an implementation's name, or a file. */
  async verify(what: string, options: VerifyOptions = {}): Promise<ReportWith<Verification>> {
    const { checkNamed, Verifier } = await import('../runtime/verify/index.ts');
    const { cwd = '.', systemFiles = [] } = this.opening;
    const isFile = /[./]/.test(what);
    const isLoaded = !isFile || systemFiles.includes(what);
    const { site, declarer } = isLoaded ? this : await this.reopen({ systemFiles: [...systemFiles, what] });
    const named = isFile ? { path: realpathSync(resolve(cwd, what)) } : { name: what };
    checkNamed(what, named, site.systems, options.actions);
    return new Verifier(site, declarer, named, options).run(this.checkout);
  }

  /** What planning the roles reads of each host, and all that can be listed there. Secrets are left out. */
  async snapshot(options: RunOptions = {}): Promise<{ snapshot: Snapshot; report: Report }> {
    const hosts: Record<string, HostSnapshot> = {};
    const report = await planLive(
      this.site,
      { ...applying(this.declarer.declare, {}), delegation: undefined },
      options,
      this.checkout,
      async (host) => {
        hosts[host.name] = await capture(host, { user: host.store.user, stateDir: host.store.dir });
        return { status: 'unchanged', problems: [], steps: [], deferred: [], forecast: [] };
      },
    );
    return { snapshot: snapshotOf(hosts, this.site), report };
  }

  /** Writes a role that holds on the one chosen host, from the resources at these addresses. It only reads the host. */
  async capture(
    addresses: readonly string[],
    options: RunOptions & CaptureOptions = {},
  ): Promise<ReportWith<{ captured: CapturedRole }>> {
    const { captureHost, checkWish } = await import('../runtime/capture/index.ts');
    const { roleMaker } = await import('../project/capture/index.ts');
    const wish = { ...options, addresses };
    checkWish(wish, this.site.systems);
    const write = roleMaker(this.site, options, this.opening.cwd ?? '.');
    return visit<{ captured: CapturedRole }>(this.site, options, 'read', async (host) => ({
      status: 'unchanged',
      captured: write(await captureHost(wish, host), host.name),
    }));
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
    return this.carryOut(revoking(role, options), options);
  }

  forget(role: string, address?: string, options: RunOptions = {}): Promise<Report> {
    return change(this.site, forgetting(role, address), { ...options, alone: true }, this.checkout);
  }

  undo(id?: string, options: RunOptions & { readonly check?: boolean } = {}): Promise<Report> {
    return this.carryOut(undoing(id), options);
  }

  /** With `accept`, a journal whose undo still fails is closed all the same. */
  recover(options: RunOptions & { readonly accept?: boolean } = {}): Promise<Report> {
    return recover(this.site, options, this.checkout);
  }

  /** Each host's roles; or, with `owner`, who claims the resource at that address. */
  status(options: RunOptions & { readonly owner?: string } = {}): Promise<ReportWith<Status>> {
    const { owner } = options;
    if (owner === undefined) return statusEverywhere(this.site, options, this.declarer);
    return visit(this.site, options, 'read', async (host) => ownershipOf(host, owner));
  }

  /** Newest first. */
  history(
    options: RunOptions & { readonly id?: string } = {},
  ): Promise<ReportWith<{ transactions: readonly Transaction[] }>> {
    return visit(this.site, options, 'read', (host) => historyOf(host, options.id));
  }

  /** For pull mode: fetches the public key of each host from its folder `keys`, and lists that in the project. */
  async collectKeys(
    options: RunOptions & { readonly keys?: string; readonly replace?: boolean } = {},
  ): Promise<ReportWith<KeyOutcome>> {
    return (await import('../pull/index.ts')).collectKeys(this, { ...options, cwd: this.opening.cwd });
  }

  /** The project as its files are now, with some options changed. */
  reopen(changes: ProjectOptions = {}): Promise<Project> {
    return Project.open({ ...this.opening, ...changes });
  }

  /** Writes what a problem `lacks` into the project's systems. What would not load is not kept. */
  async teach(lack: Lack, lesson: Lesson): Promise<Taught> {
    const taught = (await import('../project/teach/index.ts')).writeLesson(lack, lesson, this.site);
    await this.reopen().catch((error: unknown) => {
      taught.takeBack();
      throw error;
    });
    return taught;
  }

  /** TypeScript declarations of the project's own systems, actions and roles, and of its packages'. */
  async types(): Promise<string> {
    return (await import('../project/types.ts')).projectTypes(this.site.systems, this.site.library, builtInSystems);
  }

  async writeTypes(options: TypesOptions = {}): Promise<{ file: string; written: boolean }> {
    return (await import('../project/types.ts')).writeTypes(await this.types(), this.site.root, options);
  }

  private carryOut(intent: Intent, options: RunOptions & { readonly check?: boolean }): Promise<Report> {
    return options.check
      ? planLive(this.site, intent, options, this.checkout, () => ({}))
      : change(this.site, intent, options, this.checkout);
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
