import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { InputError, type Problem, type Report } from '../../index.ts';
import { printWarnings, problemsIn } from '../failure.ts';
import { FORMAT, print, setExitStatus } from '../output.ts';
import type { PlanFlags } from '../run-flags.ts';
import { markdownOf } from './markdown.ts';
import { pageOf } from './page.ts';
import type { Review } from './review.ts';

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** Keeps `--report`'s files true from the start of a command to its end, and prints `--markdown`. */
export class Reporter {
  private latest: Report = { format: FORMAT, hosts: {} };

  /** Writing at once proves that it can be done, and leaves no earlier run's report to be taken for this one's. */
  constructor(private readonly flags: PlanFlags) {
    const problems = this.write(this.review('unfinished'));
    if (problems.length > 0) throw new InputError(problems);
  }

  /** The page can be read before the question is answered. */
  planned(plans: Report): void {
    this.latest = plans;
    printWarnings(this.write(this.review('unfinished')));
  }

  ended(stage: Review['stage'], report: Report, problems: readonly Problem[] = []): void {
    this.latest = report;
    const review = this.review(stage, problems);
    const unwritten = this.write(review);
    printWarnings(unwritten);
    // Exit 1 promises that no host was changed.
    if (unwritten.length > 0 && stage !== 'outcome') setExitStatus(1);
    if (this.flags.markdown) print(markdownOf(review));
  }

  failed(error: unknown): void {
    this.ended('unfinished', this.latest, problemsIn(error));
  }

  private review(stage: Review['stage'], problems: readonly Problem[] = []): Review {
    const { command = '', verbose = 0 } = this.flags;
    return { command, stage, report: this.latest, problems, at: new Date(), verbose: verbose > 0 };
  }

  private write(review: Review): Problem[] {
    return (this.flags.report ?? []).flatMap((file) => {
      const text = /\.md$/i.test(file) ? markdownOf(review) : pageOf(review);
      const reason = writeTo(file, text);
      return reason
        ? [{ kind: 'unwritable', message: `Cannot write the report ${file}: ${reason}.`, sources: [] }]
        : [];
    });
  }
}

/** Says why not, if it cannot. A new file is private, as its diffs may be of files that only root reads. */
function writeTo(file: string, text: string): string | undefined {
  try {
    // A pipe with no reader would hold the run for ever.
    const found = statSync(file, { throwIfNoEntry: false });
    if (found?.isFile() === false) return 'it is not a regular file';
    overwrite(file, text, found && readFileSync(file));
    return undefined;
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return REASONS[code] ?? message;
  }
}

/** Half a page could pass for the whole plan. */
function overwrite(file: string, text: string, before: Buffer | undefined): void {
  try {
    writeFileSync(file, text, { mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall !== 'write') throw error;
    if (before) writeFileSync(file, before);
    else rmSync(file, { force: true });
    throw error;
  }
}
