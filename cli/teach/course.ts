import {
  InputError,
  type Lack,
  type Lesson,
  type Project,
  type Report,
  type RunOptions,
  type VerifyOptions,
} from '../../index.ts';
import { interruptible } from '../interrupt.ts';
import { print, printError, printLines } from '../output.ts';
import type { Display } from '../progress/display.ts';
import { problemLines } from '../render/problems.ts';
import { type Style, styleFor } from '../render/style.ts';
import { printable } from '../render/text.ts';
import { trialLines } from '../render/verify.ts';
import type { PlanFlags } from '../run-flags.ts';
import { Dialogue, lackLines } from './dialogue.ts';
import { type Trial, tryOut } from './trial.ts';

export interface TeachFlags extends PlanFlags, Omit<Lesson, 'steps'> {
  readonly step?: string[];
  readonly goal?: string;
  readonly yes?: boolean;
  readonly verify: boolean;
}

interface Gap {
  readonly host: string;
  readonly lack: Lack;
}

interface Outcome {
  /** The plan with what was taught; or, if that was `refused`, what was wrong with it. */
  readonly report: Report;
  readonly refused?: boolean;
  readonly taught: readonly { file: string; system: string; action?: string; verified: boolean }[];
}

/** Teaches one missing part after another, and plans again after each. */
export class Course {
  private readonly taught: Outcome['taught'][number][] = [];
  private readonly covered = new Set<string>();
  private readonly style: Style;
  /** Each answer of the flags serves once. */
  private answers: Lesson;
  private readonly isScripted: boolean;
  private readonly dialogue = process.stdin.isTTY ? new Dialogue() : undefined;

  constructor(
    private readonly flags: TeachFlags,
    private readonly options: RunOptions,
    private readonly display: Display,
  ) {
    const { run, step: steps, undo, observe } = flags;
    this.answers = { run, steps, undo, observe };
    this.isScripted = [run, steps, observe].some((answer) => answer !== undefined);
    this.style = styleFor(flags.json ? process.stderr : process.stdout);
  }

  async follow(first: Project): Promise<Outcome> {
    const { taught, flags, options } = this;
    try {
      for (let project = first; ; project = await project.reopen()) {
        const report = await project.plan(options);
        const gap = this.gapIn(flags.goal === undefined ? report : await project.why({ ...options, goal: flags.goal }));
        if (!gap && taught.length === 0) this.say('No goal lacks an action or an implementation.', '');
        if (!gap || (taught.length > 0 && this.isScripted && !this.answersFor(gap.lack))) return { report, taught };
        const fault = await this.cover(project, gap);
        if (fault) return { report: fault, taught, refused: true };
      }
    } finally {
      this.dialogue?.close();
    }
  }

  private gapIn({ hosts }: Report): Gap | undefined {
    return Object.entries(hosts)
      .flatMap(([host, { problems }]) => problems.flatMap(({ lacks }) => (lacks ? [{ host, lack: lacks }] : [])))
      .find((gap) => !this.covered.has(identityOf(gap)));
  }

  /** Gives the report of a trial that failed, unless a later one passed. */
  private async cover(project: Project, gap: Gap): Promise<Report | undefined> {
    const { lack, host } = gap;
    this.say(...lackLines(lack, host, this.style), '');
    const dialogue = this.isScripted ? undefined : this.dialogue;
    if (!dialogue) this.insistOnAnswers(lack);
    const place = lack.part === 'implementation' ? await this.placeOf(project, host) : {};
    for (;;) {
      const lesson = dialogue ? await dialogue.lesson(lack, place) : { ...place, ...this.answersFor(lack) };
      try {
        const trial = await this.attempt(project, gap, lesson);
        if (trial.verdict !== 'failed') return undefined;
        if (trial.isFinal || !(await dialogue?.agrees('Try again?'))) return trial.report;
      } catch (error) {
        if (!dialogue || !(error instanceof InputError)) throw error;
        this.say(...error.problems.flatMap((problem) => problemLines(problem, this.style)), '');
      }
    }
  }

  private async attempt(project: Project, gap: Gap, lesson: Lesson): Promise<Trial> {
    const { system, action } = gap.lack;
    const { file, takeBack } = await project.teach(gap.lack, lesson);
    this.say(`${this.style.green('wrote')} ${printable(file)}`);
    const trial = await this.trial(project, gap).catch((error: unknown) => {
      takeBack();
      throw error;
    });
    if (trial.verdict === 'failed') {
      takeBack();
      const problems = Object.values(trial.report.hosts).flatMap((host) => host.problems);
      const lines = problems.flatMap((problem) => [...problemLines(problem, this.style), '']);
      this.say(...lines, `It did not pass, so it was taken out of ${printable(file)} again.`);
      return trial;
    }
    const what = action === undefined ? `The observer of ${system}` : `${system}.${action}`;
    const verified = trial.verdict === 'passed';
    this.say(
      verified ? `${what} is verified.` : this.style.yellow(`${what} is not verified: ${printable(trial.reason)}`),
      '',
    );
    this.taught.push({ file, system, action, verified });
    this.covered.add(identityOf(gap));
    const { observe, ...body } = this.answers;
    this.answers = action === undefined ? body : { observe };
    return trial;
  }

  private async trial(project: Project, { host, lack }: Gap): Promise<Trial> {
    if (!this.flags.verify) return { verdict: 'untried', reason: '--no-verify was given.' };
    const there = await project.reopen({ limit: host });
    return interruptible(this.display, (signal) => {
      const confirm: VerifyOptions['confirm'] = async (plans) => {
        this.say('', ...trialLines(plans, false, { style: this.style, verbose: true }), '');
        return this.flags.yes || ((await this.dialogue?.agrees('Verify it there?', signal)) ?? false);
      };
      return tryOut(there, lack, { ...this.options, signal, confirm });
    });
  }

  private answersFor({ action }: Lack): Lesson | undefined {
    const { observe, ...body } = this.answers;
    if (action === undefined) return observe === undefined ? undefined : { observe };
    return body.run === undefined && body.steps === undefined ? undefined : body;
  }

  private insistOnAnswers(lack: Lack): void {
    const refuse = (message: string, hint: string): never => {
      throw new InputError(`${message}, so nothing was written.`, hint);
    };
    if (!this.answersFor(lack)) {
      const cause = this.dialogue ? 'The flags do not give what is missing' : 'There is no terminal to ask on';
      refuse(cause, lack.action === undefined ? 'Pass --observe SCRIPT.' : 'Pass --run SCRIPT, or --step ACTION.');
    }
    if (this.flags.verify && !this.flags.yes && !this.dialogue) {
      refuse(
        'Verifying changes the host for a moment, and there is no terminal to ask on',
        'Pass --yes or --no-verify.',
      );
    }
  }

  /** A new implementation is for the host's OS family, unless the user says otherwise. */
  private async placeOf(project: Project, host: string): Promise<Lesson> {
    const report = await (await project.reopen({ limit: host })).query('.host.self.os_family', this.options);
    this.display.pause();
    const family = String(report.hosts[host]?.outputs?.[0]);
    const { name = family.toLowerCase().replace(/[^a-z0-9]+/g, '_'), platform } = this.flags;
    return { name, platform: platform ?? `.os_family == ${JSON.stringify(family)}` };
  }

  private say(...lines: string[]): void {
    this.display.pause();
    printLines(lines, this.flags.json ? printError : print);
  }
}

/** An action that did not help would be found missing again, under another name. */
function identityOf({ host, lack: { system, contract, part, action } }: Gap): string {
  return JSON.stringify(part === 'action' ? contract : [host, system, action]);
}
