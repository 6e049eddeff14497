import { setTimeout as sleep } from 'node:timers/promises';
import type { Problem } from '../../core/diagnostics.ts';
import type { Step } from '../../core/plan.ts';
import type { Script } from '../../core/script.ts';
import { formatAddress } from '../../core/state.ts';
import type { Target } from '../../core/target.ts';
import { Connection } from '../connection.ts';
import { HostFailure, LinkLost, lastLines, problemsOf } from '../failure.ts';
import type { Aim } from '../intent.ts';
import type { Outcome, StepReport } from '../report.ts';
import { ShellWriter } from '../shell/scripts.ts';
import { sectionOf } from '../shell/sections.ts';
import { Session } from '../shell/session.ts';
import { callOf, scriptOf, timeLimitOf } from '../transaction/bodies.ts';
import { runChecks } from '../transaction/checks.ts';
import { describeStatus } from '../transaction/output.ts';
import { isWatchField } from '../watches.ts';
import { bootOf } from './boot.ts';
import type { Reboots } from './reboots.ts';

const RETRY_MS = 2000;
/** sshd is up before most services are, so each check is tried for this long at least. */
const SETTLING_SECONDS = 60;
const COMMITTED = 'The changes are committed, and ordain undo takes them back.';

/** Reboots a host whose transaction has committed, waits for its return, and completes the outcome. */
export async function rebootAfter(outcome: Outcome, host: Connection, reboots: Reboots, aim: Aim): Promise<Outcome> {
  if (reboots.isOwn || host.options.signal?.aborted) {
    const others = (outcome.warnings ?? []).filter(({ kind }) => kind !== 'reboot_pending');
    return { ...outcome, reboot: 'pending', warnings: [...others, reboots.reminder()] };
  }
  const steps = [...reboots.held.values()].map(({ step }) => step);
  const reboot = new Reboot(host, steps, reboots.boot, aim);
  const ending = (result: StepReport['outcome']): Partial<Outcome> => ({
    reboot: reboot.hasHappened ? 'done' : 'pending',
    steps: outcome.steps?.map((step) =>
      steps.some(({ action }) => action.id === step.action) ? { ...step, outcome: result } : step,
    ),
  });
  try {
    const note = `Rebooted, and back after ${await reboot.run()} s.`;
    return { ...outcome, ...ending('done'), notes: [...(outcome.notes ?? []), note] };
  } catch (error) {
    const status =
      error instanceof HostFailure && error.status !== 'rolled_back' && error.status !== 'damaged'
        ? 'unknown'
        : 'damaged';
    const problems = problemsOf(error).map((problem) => ({ ...problem, hint: problem.hint ?? COMMITTED }));
    return { ...outcome, ...ending(reboot.hasHappened ? 'done' : 'failed'), status, problems };
  }
}

class Reboot {
  hasHappened = false;
  private readonly scripts: readonly Script[];
  private readonly limit: number;
  private readonly startedAt = Date.now();
  private readonly target: Target;
  /** Ends the wait: the time is up, the run is interrupted, or the script has failed. */
  private readonly giveUp = new AbortController();
  private lastSeen: readonly string[] = ['It has answered no login since.'];

  constructor(
    private readonly host: Connection,
    private readonly steps: readonly Step[],
    private readonly oldBoot: string | undefined,
    private readonly aim: Aim,
  ) {
    this.scripts = steps.map((step) =>
      scriptOf(step.action, step.action.definition.run ?? '', [callOf(step, host.state)], [step.subject.key]),
    );
    this.limit = Math.max(...this.scripts.map(timeLimitOf));
    this.target = { ...host.target, ...aim.login };
  }

  /** Gives the seconds for which the host was away. */
  async run(): Promise<number> {
    const { host, giveUp } = this;
    host.emit({ type: 'phase', phase: 'rebooting' });
    const stop = (): void => giveUp.abort(this.notBack());
    const timer = setTimeout(stop, this.limit * 1000);
    host.options.signal?.addEventListener('abort', stop);
    let back: Connection | undefined;
    try {
      // After a lost link this is a new login, and the host may have booted in between.
      if ((await bootOf(host.session)) === this.oldBoot) this.ask().catch((error: unknown) => giveUp.abort(error));
      back = await this.awaitReturn();
    } finally {
      clearTimeout(timer);
      host.options.signal?.removeEventListener('abort', stop);
      await host.session.close();
    }
    const seconds = this.elapsed();
    try {
      await this.verify(back);
      return seconds;
    } finally {
      await back.session.close();
    }
  }

  /** One reboot serves all the steps. The shell then stays, with the lock, so that no run begins on a host that is going down. */
  private async ask(): Promise<void> {
    const [script = { text: '' }] = this.scripts;
    const text = new ShellWriter()
      .script(script, `ordain_call reboot ${this.limit}; ordain_say asked "$ordain_status"`)
      // A script that the shutdown kills has done its work.
      .line(
        'case $ordain_status in 0 | 129 | 137 | 143) while [ -d "$ordain_scratch" ]; do sleep 1; done 9>&- ;; esac',
      );
    const sections = await this.host.session.job(text.toString()).catch((error: unknown) => {
      if (error instanceof LinkLost) return [];
      throw error;
    });
    const answer = sectionOf(sections, 'asked');
    if (!answer || ['0', '129', '137', '143'].includes(answer.words[0] ?? '')) return;
    throw new HostFailure('damaged', {
      kind: 'reboot_failed',
      message: `The reboot ${describeStatus(answer.words[0])}. The changes are committed.`,
      details: lastLines(`${answer.data}`),
      hint: 'The reboot stays pending: the next apply tries again, unless the host has booted by then.',
    });
  }

  private async awaitReturn(): Promise<Connection> {
    const { signal } = this.giveUp;
    for (;;) {
      await sleep(RETRY_MS, undefined, { signal }).catch(() => signal.throwIfAborted());
      try {
        this.hasHappened ||= await this.isAnotherBoot();
        if (this.hasHappened)
          return await Connection.open(this.host.site, this.target, { ...this.host.options, signal }, 'write');
        this.lastSeen = ['It still answers from the same boot.'];
      } catch (error) {
        if (!(error instanceof HostFailure)) throw error;
        if (!signal.aborted)
          this.lastSeen = error.problems.flatMap(({ message, details = [] }) => [message, ...details]);
      }
    }
  }

  /** A shared connection may still lead to the old boot, and hang. */
  private async isAnotherBoot(): Promise<boolean> {
    const session = new Session(this.target, { fresh: true });
    const close = (): void => void session.close();
    this.giveUp.signal.addEventListener('abort', close);
    try {
      const boot = await bootOf(session);
      return boot !== undefined && boot !== this.oldBoot;
    } finally {
      this.giveUp.signal.removeEventListener('abort', close);
      close();
    }
  }

  private async verify(back: Connection): Promise<void> {
    const promises = this.steps.flatMap((step) => step.post);
    back.state.takeInterest(promises.map((clause) => this.host.state.interestIn(clause)));
    await back.state.observe(promises);
    const futile = promises.filter((clause) =>
      back.state.unmet(clause)?.some((field) => !isWatchField(back.state.systems, clause.system, field)),
    );
    if (futile.length > 0) {
      throw new HostFailure('damaged', {
        kind: 'reboot_futile',
        message: `The host has rebooted, and ${futile.map(formatAddress).join(', ')} still asks for a reboot.`,
        hint: 'Mend what asks for it before the next apply, which would reboot again.',
      });
    }
    const settling = Math.min(SETTLING_SECONDS, this.limit - this.elapsed());
    back.emit({ type: 'phase', phase: 'checking' });
    await runChecks(
      back,
      this.aim.checks.map((check) => ({ ...check, within: Math.max(check.within, settling) })),
    );
  }

  private notBack(): HostFailure {
    const problem: Omit<Problem, 'sources'> = {
      kind: 'reboot_unproved',
      message: `The host has not come back from its reboot after ${this.elapsed()} s. The changes are committed.`,
      details: this.lastSeen,
      hint: 'Look at its console. The next apply reboots it only if it has not booted by then.',
    };
    return new HostFailure('unknown', problem);
  }

  private elapsed(): number {
    return Math.round((Date.now() - this.startedAt) / 1000);
  }
}
