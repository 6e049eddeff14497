import { filterEntries, mapValues } from '../../core/collections.ts';
import type { Problem } from '../../core/diagnostics.ts';
import type { Goal } from '../../core/goal.ts';
import type { Invocation, Plan, Step, Task } from '../../core/plan.ts';
import { type Address, type Fields, formatAddress, type View } from '../../core/state.ts';
import type { Connection } from '../connection.ts';
import { RunFailure } from '../failure.ts';
import type { Host } from '../intent.ts';
import type { Ledger } from '../ledger/model.ts';
import { isPresent } from '../observe/state.ts';
import type { Outcome } from '../report.ts';
import { isWatchField, type Watch } from '../watches.ts';
import { bootOf, isOwnMachine } from './boot.ts';

// A step that reboots is planned like any other, and then held back. The commit writes it into the ledger beside the
// host's boot, so it is owed for exactly as long as that boot lasts, whoever or whatever ends it.

interface Owed {
  readonly boot: string;
  /** By address, the fields that the reboot changes: as they were, and as they will be. */
  readonly changes: { readonly [address: string]: { readonly from: Fields; readonly to: Fields } };
}

type Owing = Ledger & { readonly reboot?: Owed };

export const isReboot = ({ action }: Pick<Invocation, 'action'>): boolean => action.definition.reboots === true;

/** The reboots of one host through one run. */
export class Reboots {
  /** Not run with their stage, by address. */
  readonly held = new Map<string, { readonly step: Step; readonly from: Fields }>();
  /** Known once a reboot is owed or a goal may ask for one. */
  boot: string | undefined;
  /** The host is the machine that this runs on. */
  isOwn = false;
  private owed: Owed | undefined;
  private asked = false;
  private readonly watches = new Map<string, Watch>();

  constructor(private readonly host: Host | Connection) {}

  /** A reboot is decided in the last stage. By then the goals that went back are gone, so their watches are kept. */
  withEarlierWatches(found: readonly Watch[]): Watch[] {
    const { watches } = this;
    for (const [name, watch] of watches) watches.set(name, { ...watch, causes: [] });
    for (const watch of found.filter(({ goal }) => this.canReboot(goal))) {
      const name = `${watch.field} ${formatAddress(watch.goal)}`;
      const watched = [...(watches.get(name)?.watched ?? []), ...watch.watched];
      watches.set(name, { ...watch, watched: [...new Map(watched.map((a) => [formatAddress(a), a])).values()] });
    }
    return [...found.filter(({ goal }) => !this.canReboot(goal)), ...watches.values()];
  }

  /** Makes the goals that may reboot wait for every other step, and shows a reboot that is owed as not yet done. */
  async arrange(task: Task): Promise<Task> {
    const isConcerned = task.goals.some((goal) => this.canReboot(goal));
    if (isConcerned || (this.host.ledger as Owing).reboot) await this.askHost();
    if (!isConcerned) return task;
    const reads = [...task.systems.keys()].map((system) => ({ system })).filter((need) => !this.canReboot(need));
    const goals = task.goals.map((goal) => (this.canReboot(goal) ? { ...goal, reads } : goal));
    return { ...task, goals, view: this.showingOwed(task.view) };
  }

  /** Nothing in a transaction can follow what comes after its commit. */
  conflicts(goals: readonly Goal[]): Problem[] {
    return goals.flatMap((goal) => {
      const awaited = this.canReboot(goal) ? undefined : goal.requires.find((other) => this.canReboot(other));
      if (!awaited) return [];
      return {
        kind: 'after_reboot',
        message: `${formatAddress(goal)} cannot wait for ${formatAddress(awaited)}: a reboot comes after the commit.`,
        hint: 'Declare what needs the rebooted host in a role that a later run applies.',
        sources: [goal.source],
        goals: [formatAddress(goal)],
      };
    });
  }

  /** Takes the steps that reboot out of a stage, and gives the others. */
  holdBack(steps: readonly Step[], view: View): Step[] {
    for (const step of steps.filter(isReboot)) {
      const seen = view.get(step.subject.system, step.subject.key);
      const from = mapValues(promisedBy(step), (_, field) => (isPresent(seen) ? (seen[field] ?? null) : null));
      this.held.set(formatAddress(step.subject), { step, from });
    }
    return steps.filter((step) => !isReboot(step));
  }

  /** The ledger to commit: with the reboot that is owed, and without one that has happened. */
  enterIn(ledger: Ledger): Owing {
    if (this.held.size === 0) return { ...ledger, reboot: this.owed };
    if (!this.boot) {
      const message = 'The host does not tell one boot from the next, so a reboot could not be proved.';
      throw new RunFailure({ kind: 'boot_unknown', message });
    }
    const changes = [...this.held].map(([address, { step, from }]) => {
      const to = filterEntries(promisedBy(step), (f) => !isWatchField(this.host.state.systems, step.subject.system, f));
      return [address, { from, to }];
    });
    return {
      ...ledger,
      reboot: { boot: this.boot, changes: { ...this.owed?.changes, ...Object.fromEntries(changes) } },
    };
  }

  /** What a plan says of rebooting. */
  foresee({ steps, forecast, deferred }: Plan): { reboot?: Outcome['reboot']; warnings: Problem[] } {
    const isDue = [...steps, ...forecast].some(isReboot);
    const isPossible = deferred.some(({ goal }) => this.canReboot(goal));
    if (this.isOwn ? isDue || this.owed : this.owed && !isDue)
      return { reboot: 'pending', warnings: [this.reminder()] };
    if (this.isOwn || !(isDue || isPossible)) return { warnings: [] };
    return { reboot: isDue ? 'planned' : 'possible', warnings: [] };
  }

  /** For a reboot that this run leaves to a person, or to a later run. */
  reminder(): Problem {
    const hint = this.isOwn
      ? 'Ordain never reboots the machine that it runs on: reboot it yourself.'
      : 'Reboot the host, or apply the role that asks for it.';
    const addresses = Object.keys(this.owed?.changes ?? {}).join(', ');
    const message = addresses ? `A reboot is still pending, for ${addresses}.` : 'A reboot is left pending.';
    return { kind: 'reboot_pending', message, hint, sources: [] };
  }

  canReboot({ system }: Pick<Address, 'system'>): boolean {
    return rebootingSystems(this.host).has(system);
  }

  /** A snapshot cannot be asked. */
  private async askHost(): Promise<void> {
    const { host } = this;
    if (this.asked || !('session' in host)) return;
    this.asked = true;
    this.boot = await bootOf(host.session);
    this.isOwn = isOwnMachine(host.target, this.boot);
    const { reboot }: Owing = host.ledger;
    this.owed = reboot?.boot === this.boot ? reboot : undefined;
  }

  /** Where a person must reboot, there is nothing more to plan for it. */
  private showingOwed(view: View): View {
    const { owed, isOwn } = this;
    const get: View['get'] = (system, key) => {
      const [resource, change] = [view.get(system, key), owed?.changes[formatAddress({ system, key })]];
      return change && isPresent(resource)
        ? { ...resource, ...(isOwn ? change.to : change.from), exists: true }
        : resource;
    };
    return owed ? { get, keys: (system) => view.keys(system) } : view;
  }
}

function promisedBy({ post, subject }: Step): Fields {
  return post.find((clause) => formatAddress(clause) === formatAddress(subject))?.fields ?? {};
}

const rebooting = new WeakMap<object, ReadonlySet<string>>();

function rebootingSystems({ state: { systems } }: Host): ReadonlySet<string> {
  const names =
    rebooting.get(systems) ??
    new Set(
      [...systems.values()]
        .filter(({ actions }) => [...actions.values()].some((action) => isReboot({ action })))
        .map(({ name }) => name),
    );
  rebooting.set(systems, names);
  return names;
}
