import { InputError } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import { isSuccess } from '../delegation/commission.ts';
import { hostReport } from '../describe.ts';
import { eachHost } from '../each-host.ts';
import { HostFailure } from '../failure.ts';
import { outdatedPlan } from '../fingerprint.ts';
import type { Intent } from '../intent.ts';
import { type ApplyOptions, applying } from '../intents/apply.ts';
import { Declarer, factsByLogin } from '../intents/declare.ts';
import type { HostReport, RunOptions } from '../report.ts';
import { Hosts } from '../rollout/hosts.ts';
import type { HostPlan, HostResult, HostSummary } from '../rollout/model.ts';
import { isRestored } from '../rollout/undone.ts';
import { silenceLimit } from '../shell/session.ts';
import { Aftermath, MarkedCheckout } from './earlier.ts';
import type { Key } from './key.ts';
import { bareReport, type Call } from './protocol.ts';

/** Seconds to wait for a lock where hosts delegate: another worker may be planning or changing the same host. */
const SHARED_LOCK_WAIT = 60;

export interface Terms {
  /** Who started the rollout. */
  readonly who: string;
  readonly options: RunOptions & ApplyOptions;
}

/** A worker's part in one rollout. It keeps nothing on a host between tasks, as any worker may get the next. */
export class Assignment {
  private readonly intent: Intent;
  private readonly chosen: ReadonlySet<string>;
  /** The rollout's hosts on which others have been seen to declare goals. */
  private readonly delegates = new Set<string>();

  constructor(
    readonly site: Site,
    readonly key: Key,
    private readonly terms: Terms,
    private readonly isDelegating: boolean,
  ) {
    const declarer = new Declarer(factsByLogin(site));
    this.chosen = new Set(site.hosts);
    this.intent = applying(async (host) => {
      const declaration = await declarer.declare(host);
      for (const { host } of declaration.delegations ?? []) if (this.chosen.has(host)) this.delegates.add(host);
      return declaration;
    }, terms.options);
  }

  /** What a host does on a delegate depends on the delegate's own plan, so that is made again beside it. */
  async plan(call: Call, signal: AbortSignal): Promise<HostPlan[]> {
    for (;;) {
      const names = new Set([...call.hosts, ...this.delegates]);
      const plans = await this.using(call, signal, (hosts) => hosts.planAll([...names]));
      if ([...this.delegates].every((name) => names.has(name)))
        return plans.filter(({ summary }) => call.hosts.includes(summary.name));
    }
  }

  look(call: Call): Promise<HostSummary[]> {
    return this.using(call, undefined, async (hosts) => [
      ...(await eachHost(this.site, call.hosts, this.terms.options, (name) => hosts.look(name))).values(),
    ]);
  }

  run(call: Call, signal: AbortSignal): Promise<HostResult> {
    return this.changing(call, signal, async (hosts, host) => {
      const earlier = call.again ? (await this.aftermath(call, host)).run(markOf(call)) : undefined;
      if (earlier) return this.complete(earlier, hosts, host);
      const { report, fingerprint } = await hosts.plan(host);
      if (fingerprint === undefined) return { report };
      // The warnings say what the lost attempt has left set on a delegate.
      if (call.interrupted) return { report: { ...bareReport('skipped'), warnings: report.warnings } };
      if (this.key.tag(fingerprint) !== call.subject) throw outdatedPlan('it was shown', [host]);
      return hosts.run(host, fingerprint);
    });
  }

  /** `isWhole` says whether all that the transaction changed is back. */
  async undo(call: Call): Promise<HostResult & { readonly isWhole: boolean }> {
    const { subject = '' } = call;
    let undone: HostReport | undefined;
    const result = await this.changing(call, undefined, async (hosts, host) => {
      const earlier = call.again ? (await this.aftermath(call, host)).undo(subject) : undefined;
      if (earlier && !isSuccess(earlier.status)) return { report: earlier };
      // Where its own part is done, its goals on others and its return to service may still be owed.
      const { report: rest } = await hosts.undo(host, subject);
      const report = earlier && isSuccess(rest.status) ? { ...earlier, delegated: rest.delegated } : rest;
      if (report.kept.length > 0) undone = (await this.aftermath(call, host)).recall(subject);
      return this.counted(report, hosts, host);
    });
    return { ...result, isWhole: isRestored(undone ?? hostReport('changed', this.site.secrets), result.report) };
  }

  /** After its commit a host may still be owed its reboot, its goals on others, or its return to service. */
  private async complete(earlier: HostReport, hosts: Hosts, host: string): Promise<HostResult> {
    if (!isSuccess(earlier.status)) return { report: earlier };
    const { report, fingerprint } = await hosts.plan(host);
    const reboots = ({ action, address }: HostReport['steps'][number]): boolean =>
      [...(this.site.systems.get(address.split(':')[0] ?? '')?.actions.values() ?? [])].some(
        ({ id, definition }) => id === action && definition.reboots,
      );
    const isOwed = (report.delegated || report.steps.length > 0) && report.steps.every(reboots);
    if (fingerprint === undefined || !isOwed) {
      await hosts.release(host);
      return this.counted({ ...earlier, user: report.user, stateDir: report.stateDir }, hosts, host);
    }
    const { report: rest, helps } = await hosts.run(host, fingerprint);
    const status =
      rest.status === 'unchanged' ? earlier.status : rest.status === 'rolled_back' ? 'damaged' : rest.status;
    const { transaction, steps, notes } = earlier;
    return { report: { ...rest, status, transaction, steps, notes: [...notes, ...rest.notes] }, helps };
  }

  private async counted(report: HostReport, hosts: Hosts, host: string): Promise<HostResult> {
    if (!isSuccess(report.status) || !hosts.census.isCounted(host)) return { report };
    return { report, helps: (await hosts.look(host)).standings.map((standing) => standing?.before ?? null) };
  }

  private aftermath(call: Call, host: string): Promise<Aftermath> {
    return Aftermath.of(this.site, host, this.optionsFor(call));
  }

  private async changing(
    call: Call,
    signal: AbortSignal | undefined,
    work: (hosts: Hosts, host: string) => Promise<HostResult>,
  ): Promise<HostResult> {
    try {
      return await this.using(call, signal, (hosts) => work(hosts, call.hosts[0] ?? ''));
    } catch (error) {
      if (!(error instanceof HostFailure || error instanceof InputError)) throw error;
      const status = error instanceof HostFailure ? error.status : 'impossible';
      // Without a login, nobody knows what the lost attempt did.
      const isInDoubt = call.again && (status === 'unreachable' || status === 'locked');
      return { report: hostReport(isInDoubt ? 'unknown' : status, this.site.secrets, { problems: error.problems }) };
    }
  }

  private async using<T>(call: Call, signal: AbortSignal | undefined, work: (hosts: Hosts) => Promise<T>): Promise<T> {
    const marks = { who: this.terms.who, run: call.rollout, rollout: markOf(call) };
    const checkout = new MarkedCheckout(this.site.root, marks);
    const hosts = new Hosts(this.site, this.intent, { ...this.optionsFor(call), signal }, checkout);
    try {
      return await work(hosts);
    } finally {
      await hosts.close();
    }
  }

  /** A host that has lost its worker finishes its step and rolls back before it lets go of the lock. */
  private optionsFor({ again }: Call): RunOptions {
    const { options } = this.terms;
    const least = again ? 10 * silenceLimit() + 300 : this.isDelegating ? SHARED_LOCK_WAIT : 0;
    return { ...options, lockWait: Math.max(options.lockWait ?? 0, least) };
  }
}

/** With the host's name, since its transactions on delegates have the same stamp. */
function markOf({ rollout, hosts }: Call): string {
  return `${rollout} ${hosts[0]}`;
}
