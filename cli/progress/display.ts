import type { Progress } from '../../index.ts';
import { printError, printLines } from '../output.ts';
import { isScreen, styleFor } from '../render/style.ts';
import { Board } from './board.ts';
import { logLines } from './log.ts';

const FRAME_MILLISECONDS = 100;
const BOARD_ROWS = 12;
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/** Progress on stderr: a board that redraws itself on a terminal, plain lines anywhere else. */
export class Display {
  private readonly style = styleFor(process.stderr);
  private readonly board = isScreen(process.stderr) ? new Board() : undefined;
  private timer: NodeJS.Timeout | undefined;
  private rowsDrawn = 0;
  private frame = 0;
  private hasSpoken = false;

  constructor(private readonly verbose: boolean) {}

  show(event: Progress): void {
    if (!this.board || this.verbose || event.type === 'waiting') this.say(logLines(event, this.style, this.verbose));
    this.board?.update(event);
    // Until a host has answered, ssh may be asking for a passphrase on these very lines.
    const connecting = event.type === 'phase' && event.phase === 'connecting';
    if (this.board && !connecting) this.timer ??= setInterval(() => this.draw(), FRAME_MILLISECONDS).unref();
  }

  /** Lines that stay, above the board. */
  say(lines: readonly string[]): void {
    if (lines.length === 0) return;
    printError(this.erasure());
    printLines(lines, printError);
    this.hasSpoken = true;
  }

  /** Gives the screen back, until the next event. */
  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.board?.clear();
    printError(`${this.erasure()}${this.hasSpoken ? '\n' : ''}`);
    this.hasSpoken = false;
  }

  private draw(): void {
    const rows = Math.max(2, Math.min(BOARD_ROWS, (process.stderr.rows || BOARD_ROWS) - 2));
    const lines = this.board?.lines(rows, this.frame++, this.style) ?? [];
    // With wrapping off a line takes one row, whatever the width of its characters.
    printError(`${this.erasure()}${WRAP_OFF}${lines.map((line) => `${line}\n`).join('')}${WRAP_ON}`);
    this.rowsDrawn = lines.length;
  }

  private erasure(): string {
    const rows = this.rowsDrawn;
    this.rowsDrawn = 0;
    return rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '';
  }
}
