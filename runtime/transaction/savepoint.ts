import type { OpenTransaction } from '../intent.ts';
import { textOf } from '../shell/sections.ts';
import { journalPath } from './staging.ts';
import { undoWithErrands } from './undoing.ts';

/** An undo that ended badly, and what it printed. */
export interface FailedUndo {
  readonly action: string;
  readonly output: string;
}

/** A point in an open transaction. What has run since can be taken back, while the rest stands. */
export class Savepoint {
  private readonly wave: number;

  constructor(private readonly transaction: OpenTransaction) {
    this.wave = transaction.waves.length;
  }

  /** Runs the undos of all that has run since, as a rollback does. Each gets one try. */
  async rollBack(): Promise<FailedUndo[]> {
    const { host, waves } = this.transaction;
    if (waves.length === this.wave) return [];
    const sections = await undoWithErrands(host, `ordain_undo_since ${this.wave}`, waves);
    const marks = new Set(textOf(sections, 'marks')?.split('\n'));
    const started = waves.slice(this.wave).flatMap(({ calls }) => calls.filter(({ id }) => marks.has(`started.${id}`)));
    await this.release();
    return started.flatMap(({ action, undos }) =>
      undos
        .filter((name) => !marks.has(`undone.${name}`))
        .map((name) => ({
          action,
          output: `${sections.find(({ tag, words }) => tag === 'said' && words[0] === name)?.data ?? ''}`,
        })),
    );
  }

  /** Takes all that has run since out of the journal, so that no rollback undoes it. */
  async release(): Promise<void> {
    const { host, waves } = this.transaction;
    const files = waves.slice(this.wave).flatMap(({ calls }, index) => {
      const wave = this.wave + index + 1;
      return [`marks/armed.${wave}`, `undo.*.${wave}`, `wave.${wave}`, ...calls.map(({ id }) => `marks/started.${id}`)];
    });
    if (files.length > 0) await host.session.job(`rm -f ${files.map(journalPath).join(' ')}`);
  }
}
