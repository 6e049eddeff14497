import type { Progress } from '../../index.ts';
import { stepName } from '../render/steps.ts';
import type { Style } from '../render/style.ts';
import { count, printable, printableLines } from '../render/text.ts';
import { PHASE_WORDS } from './log.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const PATIENCE_SECONDS = 3;

interface Activity {
  readonly text: string;
  readonly since: number;
  readonly output?: string;
}

/** What each host is doing just now. */
export class Board {
  private readonly active = new Map<string, Activity>();
  private finished = 0;

  update(event: Progress): void {
    const begin = (text: string): unknown => this.active.set(event.host, { text, since: Date.now() });
    const current = this.active.get(event.host);
    if (event.type === 'phase') begin(PHASE_WORDS[event.phase]);
    else if (event.type === 'step' && event.state === 'started') begin(`${event.step.id}. ${stepName(event.step)}`);
    else if (event.type === 'waiting') begin('waiting for the lock');
    else if (event.type === 'output' && current) {
      this.active.set(event.host, { ...current, output: printableLines(event.text).at(-1) });
    } else if (event.type === 'finished') {
      this.active.delete(event.host);
      this.finished++;
    }
  }

  clear(): void {
    this.active.clear();
  }

  lines(rows: number, frame: number, style: Style): string[] {
    const spinner = style.cyan(SPINNER.charAt(frame % SPINNER.length));
    // The longest wait comes first: that host is the one to worry about.
    const hosts = [...this.active].sort(([, a], [, b]) => a.since - b.since).slice(0, rows - 1);
    const lines = hosts
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([host, { text, since, output }]) => {
        const seconds = Math.floor((Date.now() - since) / 1000);
        const extra = [seconds >= PATIENCE_SECONDS && `${seconds}s`, output].filter(Boolean).join('  ');
        return `${spinner} ${style.bold(printable(host))}  ${text}  ${style.dim(extra)}`;
      });
    const hidden = this.active.size - hosts.length;
    const rest = [
      hidden > 0 && `${hidden} more at work`,
      this.finished > 0 && `${count(this.finished, 'host')} finished`,
    ];
    return lines.length > 0 && rest.some(Boolean)
      ? [...lines, style.dim(`  ${rest.filter(Boolean).join(', ')}`)]
      : lines;
  }
}
