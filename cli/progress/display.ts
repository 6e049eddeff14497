import type { Progress } from '../../index.ts';
import { noteChangesBegan, printError, printLines } from '../output.ts';
import { isScreen, styleFor } from '../render/style.ts';
import { fitted } from '../render/text.ts';
import { Board } from './board.ts';
import { FleetLog } from './fleet-log.ts';
import { logLines } from './log.ts';
import { Tally } from './tally.ts';

const FRAME_MILLISECONDS = 100;
const QUIET_MILLISECONDS = 30_000;
const BOARD_ROWS = 16;
/** A run that changes only claims commits without having run a step. */
const CHANGING: ReadonlySet<string> = new Set(['running', 'recovering', 'committing']);
/** Up to this many hosts, the log has a line for each step. */
const FEW_HOSTS = 10;

const [ERASE_RIGHT, ERASE_BELOW] = ['\x1b[K', '\x1b[J'];
/** Down a row in the same column, scrolling if need be. */
const DOWN = '\x1bD';
const [SAVE_CURSOR, RESTORE_CURSOR] = ['\x1b7', '\x1b8'];
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];

/** Progress on stderr: a board that redraws itself on a terminal, plain lines anywhere else. */
export class Display {
  private readonly style = styleFor(process.stderr);
  private readonly tally: Tally;
  private readonly board: Board | undefined;
  private readonly fleetLog: FleetLog | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isDrawn = false;
  private frame = 0;
  private hasSpoken = false;

  constructor(
    private readonly verbose: boolean,
    hosts: number,
  ) {
    this.tally = new Tally(hosts);
    this.board = isScreen(process.stderr) ? new Board(this.tally, this.style) : undefined;
    this.fleetLog = !this.board && !verbose && hosts > FEW_HOSTS ? new FleetLog(this.tally, this.style) : undefined;
  }

  show(event: Progress): void {
    const { board, fleetLog, tally, style, verbose } = this;
    if (event.type === 'phase' && CHANGING.has(event.phase)) noteChangesBegan();
    tally.update(event);
    board?.update(event);
    const isLogged = !board || verbose || (event.type === 'waiting' && tally.total <= FEW_HOSTS);
    if (isLogged) this.say(fleetLog ? fleetLog.lines(event) : logLines(event, style, verbose));
    if (board) this.timer ??= setInterval(() => this.draw(board), FRAME_MILLISECONDS).unref();
    // CI systems end a job that has been silent for long.
    else if (fleetLog) this.timer ??= setInterval(() => this.say([tally.line(style)]), QUIET_MILLISECONDS).unref();
  }

  /** Lines that stay, above the board. */
  say(lines: readonly string[]): void {
    if (lines.length === 0) return;
    printError(this.erasure());
    printLines(lines, printError);
    this.hasSpoken = true;
    if (this.fleetLog) this.timer?.refresh();
  }

  /** Gives the screen back, until the next event. */
  pause(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.board?.clear();
    printError(`${this.erasure()}${this.hasSpoken ? '\n' : ''}`);
    this.hasSpoken = false;
  }

  /** The board hangs below the cursor, and leaves its row alone: ssh may be asking for a passphrase there. */
  private draw(board: Board): void {
    const columns = process.stderr.columns || 80;
    const rows = Math.max(1, Math.min(BOARD_ROWS, (process.stderr.rows || 24) - 4));
    const lines = board.lines({ rows, columns }, this.frame++).map((line) => fitted(line, columns - 1));
    const height = Math.max(1, lines.length);
    const room = `${ERASE_RIGHT}${DOWN.repeat(height)}\x1b[${height}A`;
    const text = `\r\n${lines.join(`${ERASE_RIGHT}\r\n`)}${ERASE_BELOW}`;
    // With wrapping off a line takes one row, whatever the terminal takes its characters' width to be.
    printError(`${room}${SAVE_CURSOR}${WRAP_OFF}${text}${RESTORE_CURSOR}${WRAP_ON}`);
    this.isDrawn = true;
  }

  private erasure(): string {
    // Erasing all below the top corner would make tmux keep the board in its history.
    const erasure = this.isDrawn ? `\r${ERASE_RIGHT}${DOWN}${ERASE_BELOW}\x1b[A` : '';
    this.isDrawn = false;
    return erasure;
  }
}
