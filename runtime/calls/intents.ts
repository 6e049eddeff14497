import { InputError, messageOf } from '../../core/diagnostics.ts';
import type { Json } from '../../core/json.ts';
import { querying } from '../commands/observe.ts';
import { LinkLost, RunFailure } from '../failure.ts';
import { type Aim, emptyAim, type Host, type Intent, type OpenTransaction } from '../intent.ts';
import type { Declarer } from '../intents/declare.ts';
import { isReboot } from '../reboot/reboots.ts';
import type { StepReport } from '../report.ts';
import { Stages } from '../stages.ts';
import { interruption } from '../transaction/runner.ts';
import { type Arguments, actionNamed, bindCall } from './arguments.ts';
import { type Command, type CommandOptions, type CommandResult, execOn, scriptFor } from './exec.ts';

/** One host, inside a transaction. What is asked of it is done in that order. */
export interface HostHandle {
  readonly name: string;
  /** Rejects with `InputError` if its arguments or its contract forbid it. Any other failure ends the transaction. */
  call(action: string, args?: Arguments): Promise<StepReport>;
  query(text: string): Promise<readonly Json[]>;
  /** It has no contract and no undo. A status other than 0 is no failure. */
  exec(command: Command, options?: CommandOptions): Promise<CommandResult>;
}

/** A direct call claims nothing, so the ledger's entries stay as they are. */
export function claimless({ ledger }: Host): Aim {
  return { ...emptyAim(ledger), finalEntries: ledger.entries };
}

export function calling(id: string, args: Arguments, fromText = false): Intent {
  return {
    why: `run ${id}`,
    showsOutput: true,
    async aim(host) {
      const action = actionNamed(id, host.state.systems);
      if (!isReboot({ action })) return { ...claimless(host), call: await bindCall(host, action, args, fromText) };
      const message = `${id} reboots the host, which is done only for a role's goal.`;
      throw new InputError(message, 'Declare it in a role, and apply that.');
    },
  };
}

/** Runs a user's function in one transaction on each host. */
export function scripting(why: string, work: (host: HostHandle) => unknown, declarer: Declarer): Intent {
  return {
    why,
    showsOutput: true,
    aim: async (host) => claimless(host),
    script: (transaction) => new Script(transaction, declarer).run(work),
  };
}

class Script {
  private queue: Promise<unknown> = Promise.resolve();
  /** Once set, nothing more is sent, and the transaction ends with it, even if the user's function caught it. */
  private failure: unknown;
  private hasEnded = false;

  constructor(
    private readonly transaction: OpenTransaction,
    private readonly declarer: Declarer,
  ) {}

  async run(work: (host: HostHandle) => unknown): Promise<'commit' | 'discard'> {
    const { host, waves } = this.transaction;
    const handle: HostHandle = {
      name: host.name,
      call: (action, args = {}) => this.inTurn(() => this.call(action, args)),
      query: (text) => this.inTurn(() => querying(text, host.site, this.declarer)(host)),
      exec: (command, options = {}) => this.inTurn(() => execOn(host, scriptFor(command, options))),
    };
    const { signal } = host.options;
    let onAbort = (): void => {};
    const aborted = new Promise((_, reject) => {
      onAbort = () => reject(interruption());
    });
    signal?.addEventListener('abort', onAbort);
    try {
      if (signal?.aborted) throw interruption();
      await Promise.race([aborted, (async () => work(handle))()]);
    } catch (error) {
      this.failure ??= error instanceof Error && 'problems' in error ? error : scriptFailure(error);
    } finally {
      signal?.removeEventListener('abort', onAbort);
    }
    this.hasEnded = true;
    await this.queue;
    if (this.failure) throw this.failure;
    return waves.length > 0 ? 'commit' : 'discard';
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const isLate = this.hasEnded;
    const result = this.queue.then(async () => {
      if (this.failure) throw this.failure;
      if (isLate) throw new Error('The transaction has ended.');
      try {
        // The script may have done anything since the last look.
        await this.transaction.host.describe();
        return await work();
      } catch (error) {
        // Of a lost link, the host's own account is asked for, whatever went wrong before.
        if (error instanceof LinkLost) this.failure = error;
        else if (!(error instanceof InputError)) this.failure ??= error;
        throw error;
      }
    });
    this.queue = result.catch(() => {});
    return result;
  }

  private async call(action: string, args: Arguments): Promise<StepReport> {
    const stage = await new Stages(this.transaction.host, calling(action, args)).next();
    if (stage.verdict.status !== 'planned') throw new InputError(stage.verdict.problems);
    const [report] = await this.transaction.perform(stage);
    return report as StepReport;
  }
}

function scriptFailure(error: unknown): RunFailure {
  return new RunFailure({ kind: 'script_failed', message: `The script failed: ${messageOf(error)}` });
}
