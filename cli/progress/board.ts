import type { Progress } from '../../index.ts';
import { causeLine, causesOf, causeTitle } from '../render/causes.ts';
import { stepName } from '../render/steps.ts';
import type { Style } from '../render/style.ts';
import { clipped, printable, printableLines, widthOf } from '../render/text.ts';
import { PHASE_WORDS } from './log.ts';
import type { Tally } from './tally.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const PATIENCE_SECONDS = 3;
const CAUSES = 3;
const CAUSES_FRESH_MS = 1000;
const BAR = { columns: 20, share: 1 / 6 };

interface Activity {
  readonly text: string;
  readonly since: number;
  readonly output?: string;
}

interface Room {
  readonly rows: number;
  readonly columns: number;
}

/** The live view: how far the fleet is, why hosts have failed so far, and what the others are doing just now. */
export class Board {
  private readonly active = new Map<string, Activity>();
  private causes = { lines: [] as string[], at: 0 };

  constructor(
    private readonly tally: Tally,
    private readonly style: Style,
  ) {}

  update(event: Progress): void {
    const begin = (text: string): unknown => this.active.set(event.host, { text, since: Date.now() });
    const current = this.active.get(event.host);
    if (event.type === 'phase') begin(PHASE_WORDS[event.phase]);
    else if (event.type === 'step' && event.state === 'started') begin(`${event.step.id}. ${stepName(event.step)}`);
    else if (event.type === 'waiting') begin('waiting for the lock');
    else if (event.type === 'output' && current) {
      this.active.set(event.host, { ...current, output: printableLines(event.text).at(-1) });
    } else if (event.type === 'finished' || event.type === 'planned') this.active.delete(event.host);
  }

  clear(): void {
    this.active.clear();
  }

  lines({ rows, columns }: Room, frame: number): string[] {
    const causes = this.causeLines().slice(0, Math.min(CAUSES, Math.floor(rows / 3)));
    const top = this.tally.total > 1 ? [`${this.bar(columns)} ${this.tally.line(this.style)}`, ...causes] : [];
    return [...top, ...this.hostLines({ rows: rows - top.length, columns }, frame)];
  }

  private bar(columns: number): string {
    const width = Math.min(BAR.columns, Math.floor(columns * BAR.share));
    const filled = Math.floor((width * this.tally.done) / this.tally.total);
    return this.style.cyan('█'.repeat(filled)) + this.style.dim('░'.repeat(width - filled));
  }

  /** Grouping hundreds of failures is too much work for every frame. */
  private causeLines(): string[] {
    if (Date.now() - this.causes.at > CAUSES_FRESH_MS) {
      const causes = causesOf(Object.fromEntries(this.tally.finished));
      const lines = causes.map(
        (cause) => `${this.style.red('✗')} ${causeTitle(cause, this.style)} ${causeLine(cause.value)}`,
      );
      this.causes = { lines, at: Date.now() };
    }
    return this.causes.lines;
  }

  private hostLines({ rows, columns }: Room, frame: number): string[] {
    const { style, active } = this;
    const spinner = style.cyan(SPINNER.charAt(frame % SPINNER.length));
    // The longest wait comes first: that host is the one to worry about.
    const hosts = [...active]
      .sort(([, a], [, b]) => a.since - b.since)
      .slice(0, active.size > rows ? Math.max(0, rows - 1) : rows)
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([host, activity]) => ({ name: clipped(printable(host), Math.floor(columns / 2)), ...activity }));
    const width = Math.max(...hosts.map(({ name }) => widthOf(name)));
    const lines = hosts.map(({ name, text, since, output }) => {
      const seconds = Math.floor((Date.now() - since) / 1000);
      const extra = [seconds >= PATIENCE_SECONDS && `${seconds}s`, output].filter(Boolean).join('  ');
      return `${spinner} ${style.bold(name)}${' '.repeat(width - widthOf(name))}  ${text}  ${style.dim(extra)}`;
    });
    const hidden = active.size - hosts.length;
    return hidden > 0 && hosts.length > 0 ? [...lines, style.dim(`  and ${hidden} more`)] : lines;
  }
}
