import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Writable } from 'node:stream';
import type { Problem } from '../../core/diagnostics.ts';
import { quote } from '../../core/script.ts';
import type { Target } from '../../core/target.ts';
import { type LaunchOptions, launchOf, SUDO_PROMPT } from '../channels/launch.ts';
import { LoginClock, loginSeconds, noAnswer } from '../channels/login-clock.ts';
import { LinkLost, lastLines } from '../failure.ts';
import guardian from './guardian.sh';
import journal from './journal.sh';
import { adviceOnStart, killGroup, type Program, startProgram } from './program.ts';
import { describeSections, type Section, SectionReader } from './sections.ts';
import serve from './serve.sh';
import store from './store.sh';

const READY = 'ordain-is-ready';
const BEAT_MS = 1000;
/** The shell's own `read` takes this sooner than a process could, and alike in every locale. */
const SHORT_FRAME = /^[\n -~]{0,800}$/;

/** One line with no backslash or `!`, so that any login shell passes it on unchanged. It reads the library. */
const BOOTSTRAP = [
  `echo ${READY}`,
  'read -r n ordain_mark',
  'ordain_blocks=yes',
  's=$(dd bs=$n count=1 iflag=fullblock 2>/dev/null) || { ordain_blocks=; s=$(dd bs=1 count=$n 2>/dev/null); }',
  'case $s in *"#$ordain_mark") eval "unset n s; $s";; esac',
].join('; ');

const LIBRARY = [serve, store, guardian, journal, 'ordain_prepare'].join('\n').replace(/^\s*(#.*)?\n/gm, '');

/** Seconds without a heartbeat after which each side takes the other for gone. */
export function silenceLimit(): number {
  const given = Number(process.env.ORDAIN_SILENCE);
  return Number.isInteger(given) && given >= 3 ? given : 60;
}

interface JobOptions {
  readonly onSection?: (section: Section) => void;
  /** Seconds after which the connection is given up. */
  readonly limit?: number;
  /** The limit starts with this section, and not with the job. */
  readonly limitAfter?: string;
  /** Replies that may hold secrets which this run does not know, and so cannot mask: a trace leaves them out. */
  readonly conceal?: (section: Section) => boolean;
}

interface Job extends JobOptions {
  readonly sections: Section[];
  resolve(sections: Section[]): void;
  reject(error: Error): void;
}

/** One shell on a host, and the frames, heartbeats and replies that pass to and from it. */
export class Session {
  private static readonly live = new Set<Session>();
  private static pulsedAt = 0;

  /** Sends every host its heartbeat from within work that keeps the timers from running. */
  static pulse(): void {
    if (Date.now() - Session.pulsedAt < BEAT_MS) return;
    Session.pulsedAt = Date.now();
    for (const session of Session.live) session.write('ping\n');
  }

  /** Hears every job and its reply. */
  onTrace: ((direction: 'sent' | 'received', text: string) => void) | undefined;
  private readonly mark: string;
  private readonly child: Program;
  private readonly errors: SectionReader;
  private readonly heartbeat = setInterval(() => this.beat(), BEAT_MS);
  private readonly privateFolder: string | undefined;
  private readonly exited: Promise<void>;
  private readonly loginClock: LoginClock;
  private readonly detached: boolean;
  /** Frames that wait until sudo can no longer take them for the password. */
  private held: (string | Uint8Array)[] | undefined;
  /** The library, until it is sent. The first frames go with it, which saves the host reading them apart. */
  private opening: string[] | undefined = [LIBRARY];
  private untraced: string[] = [];
  /** What came before the greeting: a login script's words, or why there is no shell. */
  private preamble = Buffer.alloc(0);
  private ready = false;
  private hasReplied = false;
  private prompts = 0;
  private unanswered = 0;
  private current: Job | undefined;
  private onFarewell: (() => void) | undefined;
  /** Settles when the host says that it has let go. */
  private readonly farewell = new Promise<void>((resolve) => {
    this.onFarewell = resolve;
  });
  private lost: LinkLost | undefined;
  private followed: { call: string; offset: number; onOutput: (chunk: Buffer) => void } | undefined;

  constructor(
    private readonly target: Target,
    private readonly options: LaunchOptions = {},
  ) {
    const { argv, detached, password, env, folder } = launchOf(target, BOOTSTRAP, options);
    this.privateFolder = folder;
    const stdio = Array<'pipe'>(password === undefined ? 3 : 4).fill('pipe');
    this.child = startProgram(argv, { stdio, detached, env: env && { ...process.env, ...env } });
    if (password !== undefined) (this.child.stdio[3] as Writable).on('error', () => {}).end(`${password}\n`);
    // Only now, so that the login does not wait for Node's crypto to load.
    this.mark = `ordain-${randomBytes(12).toString('hex')}`;
    this.errors = new SectionReader(this.mark, (section) => this.onPong(section));
    this.held = target.become?.password === undefined ? undefined : [];
    this.loginClock = new LoginClock(target, this.child.pid);
    this.detached = detached;
    this.exited = this.listen();
  }

  get open(): boolean {
    return this.lost === undefined;
  }

  /** It was not to ask a person anything, and has failed in a way that an answer might mend. */
  get lackedPerson(): boolean {
    const [problem] = this.lost?.problems ?? [];
    return Boolean(this.options.unattended) && problem?.kind === 'unreachable' && !/timed out/.test(this.saidSoFar());
  }

  /** Runs text in the serving shell itself, so that what it sets lasts. It must be quick, and prints nothing. */
  set(text: string): void {
    this.frame('set', text);
  }

  /** Runs text in the background of that shell: one round trip. */
  job(text: string, options: JobOptions = {}): Promise<Section[]> {
    if (this.lost) return Promise.reject(this.lost);
    const message = `The host did not answer within ${options.limit} seconds.`;
    let timer: NodeJS.Timeout | undefined;
    const startClock = (): void => {
      if (options.limit) timer = setTimeout(() => this.lose({ kind: 'timeout', message }), options.limit * 1000);
    };
    const onSection = (section: Section): void => {
      if (section.tag === options.limitAfter) startClock();
      options.onSection?.(section);
    };
    if (!options.limitAfter) startClock();
    return new Promise<Section[]>((resolve, reject) => {
      this.current = { ...options, onSection, sections: [], resolve, reject };
      this.frame('job', text);
      this.onTrace?.('sent', this.untraced.splice(0).join('\n'));
    }).finally(() => clearTimeout(timer));
  }

  /** Writes the file that the shell word `path` names. It waits only for room; the next job hears of failure. */
  async upload(path: string, chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<void> {
    this.set(
      `ordain_upload=${path}\ntrue 2>/dev/null >"$ordain_upload" || ordain_upload_error="$ordain_upload: no space is left"`,
    );
    for await (const chunk of chunks) {
      if (this.lost) throw this.lost;
      this.write(`append ${chunk.length}\n`);
      await new Promise((resolve) => this.child.stdin.write(chunk, resolve));
    }
  }

  /** Hands on what a running call prints, as heartbeats bring it. */
  follow(call: string, onOutput: (chunk: Buffer) => void): void {
    this.followed = { call, offset: 0, onOutput };
  }

  /** Adds to what the trace shows with the next job. */
  trace(text: string): void {
    if (this.onTrace) this.untraced.push(text);
  }

  /** Releases the lock, and waits until the host has. */
  async close(): Promise<void> {
    const idle = this.open && this.ready && !this.current;
    if (idle) {
      this.child.stdin.end('bye\n');
      // ssh takes another round trip to hang up. Any other program may have to clear up, as for a chroot.
      await (this.target.channel === 'ssh' ? Promise.race([this.farewell, this.exited]) : this.exited);
    }
    this.lose({ kind: 'closed', message: 'The connection was closed.' }, idle);
  }

  private frame(verb: 'set' | 'job', text: string): void {
    const frame = `${text}\n#${this.mark}`;
    this.trace(text);
    if (!this.opening)
      this.write(SHORT_FRAME.test(text) ? `${verb}\n${frame}\n` : `${verb} ${Buffer.byteLength(frame)}\n${frame}`);
    else if (verb === 'set') this.opening.push(text);
    else this.sendOpening(`ordain_frame=${quote(text)}`, 'ordain_start_job');
  }

  private sendOpening(...more: string[]): void {
    if (!this.opening) return;
    const text = [...this.opening, ...more, 'ordain_serve', `#${this.mark}`].join('\n');
    this.opening = undefined;
    this.write(`${Buffer.byteLength(text)} ${this.mark}\n${text}`);
  }

  private write(data: string | Uint8Array): void {
    this.sendOpening();
    if (this.held) this.held.push(data);
    else if (this.child.stdin.writable) this.child.stdin.write(data);
  }

  private listen(): Promise<void> {
    const { child } = this;
    const output = new SectionReader(this.mark, (section) => this.onSection(section));
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk: Buffer) => {
      this.unanswered = 0;
      if (this.ready) return output.push(chunk);
      this.preamble = Buffer.concat([this.preamble, chunk]);
      const at = this.preamble.indexOf(`${READY}\n`);
      if (at < 0) return;
      this.onReady();
      output.push(this.preamble.subarray(at + READY.length + 1));
    });
    child.stderr.on('data', (chunk: Buffer) => {
      this.errors.push(chunk);
      if (!this.ready) this.answerSudo();
    });
    return new Promise((resolve) => {
      const ended = (error?: unknown): void => {
        this.lose(this.explainEnd(error instanceof Error ? error.message : ''));
        resolve();
      };
      child.on('error', ended).on('close', ended);
      // A shared connection's master, or a step's daemon, may hold the pipes open.
      child.on('exit', () => setTimeout(ended, 200).unref());
    });
  }

  private onReady(): void {
    const held = this.held ?? [];
    this.ready = true;
    this.dropPrivateFolder();
    Session.live.add(this);
    this.held = undefined;
    for (const data of held) this.write(data);
    this.sendOpening();
  }

  private dropPrivateFolder(): void {
    if (this.privateFolder) rmSync(this.privateFolder, { recursive: true, force: true });
  }

  private answerSudo(): void {
    const prompts = this.errors.rest().split(SUDO_PROMPT).length - 1;
    if (prompts === this.prompts) return;
    this.prompts = prompts;
    if (prompts === 1) this.child.stdin.write(`${this.target.become?.password}\n`);
    else
      this.lose({
        kind: 'become_failed',
        message: 'sudo did not accept the password.',
        hint: 'Check it, and pass -K.',
      });
  }

  private onSection(section: Section): void {
    const job = this.current;
    if (section.tag === 'bye') this.onFarewell?.();
    if (!job) return;
    job.sections.push(section);
    job.onSection?.(section);
    if (section.tag !== 'done') return;
    this.hasReplied = true;
    this.current = undefined;
    this.followed = undefined;
    this.onTrace?.('received', describeSections(job.sections, job.conceal));
    job.resolve(job.sections);
  }

  private onPong({ words, data }: Section): void {
    this.unanswered = 0;
    const { followed } = this;
    if (!followed || words[0] !== followed.call || Number(words[1]) !== followed.offset) return;
    followed.offset += data.length;
    followed.onOutput(data);
  }

  /** Beats are counted, not timed: a controller that was busy has not been waiting. */
  private beat(): void {
    const overdue = this.ready ? this.silence() : this.loginClock.tick();
    if (overdue) this.lose(this.ready ? overdue : { ...overdue, details: lastLines(this.saidSoFar()) });
    else if (this.ready) this.write(this.followed ? `ping ${this.followed.call} ${this.followed.offset}\n` : 'ping\n');
  }

  /** A shell that greets and then says nothing has not finished logging in. */
  private silence(): Omit<Problem, 'sources'> | undefined {
    const [limit, login] = [silenceLimit(), loginSeconds(this.target)];
    if (++this.unanswered > limit) return { kind: 'silent', message: `The host was silent for ${limit} seconds.` };
    return !this.hasReplied && this.unanswered > login ? noAnswer(login) : undefined;
  }

  private saidSoFar(): string {
    return `${this.ready ? '' : this.preamble}\n${this.errors.rest().replaceAll(SUDO_PROMPT, '')}`;
  }

  private explainEnd(failure: string): Omit<Problem, 'sources'> {
    const said = `${this.saidSoFar()}\n${failure}`;
    const details = lastLines(said);
    if (this.ready) return { kind: 'connection_lost', message: 'The connection to the host was lost.', details };
    if (/^sudo: |sudoers|sudo: (command )?not found|spawn sudo/m.test(said)) {
      const hint = /password is required/.test(said) ? 'Pass -K, or set ansible_become_password.' : undefined;
      return { kind: 'become_failed', message: `sudo could not become ${this.target.become?.user}.`, details, hint };
    }
    const hint = /sshpass.*not found/.test(said)
      ? 'Logging in with a password needs sshpass: install it.'
      : adviceOnStart(failure);
    const kind = this.child.pid === undefined ? 'not_started' : 'unreachable';
    return { kind, message: `Could not log in to ${this.target.address}.`, details, hint };
  }

  /** Closing its input is what tells the host to settle by itself. */
  private lose(problem: Omit<Problem, 'sources'>, isLeaving = false): void {
    if (this.lost) return;
    this.lost = new LinkLost(problem);
    this.dropPrivateFolder();
    Session.live.delete(this);
    clearInterval(this.heartbeat);
    for (const stream of this.child.stdio) stream?.destroy();
    // Whatever hangs in a login may be a child of the program that was started.
    if (problem.kind === 'timeout' && !this.ready && this.detached) killGroup(this.child);
    else if (this.target.channel !== 'local' && !isLeaving) this.child.kill();
    this.child.unref();
    this.current?.reject(this.lost);
    this.current = undefined;
  }
}
