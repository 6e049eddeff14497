import { setTimeout as sleep } from 'node:timers/promises';
import { prepareBinding } from '../core/compile/index.ts';
import type { SystemDefinition } from '../core/definition.ts';
import { quote } from '../core/script.ts';
import type { Site } from '../core/site.ts';
import { type Fields, Unknown } from '../core/state.ts';
import { factsAddress, type Systems } from '../core/system.ts';
import type { Target } from '../core/target.ts';
import { HostFailure } from './failure.ts';
import { bindHost, type Made, madeIn } from './implementations.ts';
import { withCarried } from './ledger/carried.ts';
import { readLedger } from './ledger/file.ts';
import type { Ledger } from './ledger/model.ts';
import { HostState } from './observe/state.ts';
import type { Progress, RunOptions } from './report.ts';
import { sessionFor } from './shell/early.ts';
import { type Section, sectionOf, textOf } from './shell/sections.ts';
import { type Session, silenceLimit } from './shell/session.ts';
import { whoAmI } from './stamp.ts';

type Event = Progress extends infer P ? (P extends unknown ? Omit<P, 'host'> : never) : never;

/** What the host's state folder says. */
interface Store {
  readonly dir: string;
  readonly user: string;
  /** An unfinished transaction: of a run that is still at work, or of one that was cut off. */
  readonly journal: 'none' | 'busy' | 'interrupted';
  readonly holder: string;
  /** The name of the newest history entry, if any. */
  readonly last: string;
  readonly sections: readonly Section[];
}

const GREETING_LIMIT = 120;
const LOCK_RETRY_MS = 300;

/** A host that is logged in to: its shell, its state folder, and what has been observed of it. */
export class Connection {
  readonly session: Session;
  readonly state: HostState;
  /** Before implementations are chosen. */
  unbound: Systems;
  /** What a command is about to take back, where the ledger may no longer speak of it. */
  reversing: Made | undefined;
  private facts: Fields = {};
  private described: Store | undefined;
  private parsed: Ledger | undefined;

  private constructor(
    readonly site: Site,
    readonly target: Target,
    readonly options: RunOptions,
  ) {
    const trace = (direction: 'sent' | 'received', text: string): void =>
      this.emit({ type: 'trace', direction, text: site.secrets.mask(text) });
    this.session = sessionFor(target, site.contents);
    if (options.trace) this.session.onTrace = trace;
    this.unbound = site.systems;
    this.state = new HostState(site.systems, site.secrets, this.session);
  }

  /** Logs in, takes the lock if asked to, and reads the facts and the ledger: one round trip. */
  static async open(site: Site, target: Target, options: RunOptions, mode: 'read' | 'write'): Promise<Connection> {
    const connection = new Connection(site, target, options);
    const giveUp = (): void => void connection.session.close();
    options.signal?.addEventListener('abort', giveUp);
    try {
      await (mode === 'write' ? connection.lock() : connection.describe('ordain_open'));
      return connection;
    } catch (error) {
      await connection.session.close();
      if (connection.session.lackedPerson && !options.signal?.aborted)
        return Connection.open(site, target, options, mode);
      throw error;
    } finally {
      options.signal?.removeEventListener('abort', giveUp);
    }
  }

  get name(): string {
    return this.target.name;
  }

  get store(): Store {
    return this.described as Store;
  }

  /** Throws where it is damaged or too new. */
  get ledger(): Ledger {
    this.parsed ??= readLedger(this.store.sections, this.store.dir, this.site.secrets);
    return this.parsed;
  }

  emit(event: Event): void {
    this.options.onProgress?.({ host: this.target.name, ...event });
  }

  /** Reads the state folder and the facts afresh, and forgets all else that was seen. */
  async describe(first = ''): Promise<void> {
    const { session, site, state } = this;
    if (first) session.set(`ordain_locate ${quote(this.target.stateDir ?? '')}\n${first}`);
    const facts = factsAddress(site.systems);
    state.forgetAll();
    const observation = state.observation(facts ? [facts] : []);
    const conceal = ({ tag }: Section): boolean => tag === 'secrets' || tag === 'ledger';
    const reply = session.job(`ordain_describe\n${observation.text}`, { conceal, limit: GREETING_LIMIT });
    // A login over SSH leaves the controller idle for longer than this takes.
    if (!this.described && this.target.channel === 'ssh') prepareBinding(site.systems);
    const sections = await reply;
    await observation.absorb(sections);
    if (textOf(sections, 'ledger') !== textOf(this.described?.sections ?? [], 'ledger')) this.parsed = undefined;
    this.described = storeOf(sections);
    const observed = facts && state.get(facts.system, facts.key);
    if (observed instanceof Unknown) {
      throw new HostFailure('unreachable', { kind: 'no_facts', message: `The facts are unknown: ${observed.reason}.` });
    }
    this.facts = observed ?? {};
    await this.adopt(sectionOf(sections, 'ledger') ? quietly(() => this.ledger.systems) : []);
  }

  /** Chooses the implementations for this host, with carried definitions standing in for systems that are not here. */
  async adopt(carried?: readonly SystemDefinition[], unsettled?: Made): Promise<void> {
    this.unbound = await withCarried(this.unbound, carried);
    const made = [quietly(() => madeIn(this.ledger)), this.reversing, unsettled].filter((each) => each !== undefined);
    this.state.systems = bindHost(this.unbound, this.facts, this.site.choices(this.name), made);
  }

  private async lock(): Promise<void> {
    const deadline = Date.now() + (this.options.lockWait ?? 0) * 1000;
    const holder = `${whoAmI()} (process ${process.pid}), since ${new Date().toISOString().slice(0, 19)}Z`;
    for (let attempt = 0; ; attempt++) {
      await this.describe(`ordain_lock ${quote(holder)} ${silenceLimit()}`);
      if (sectionOf(this.store.sections, 'locked')) return;
      if (attempt === 0 && Date.now() < deadline) this.emit({ type: 'waiting', holder: this.store.holder });
      // `plan` takes the lock for an instant to see whether it is free, so one refusal is not final.
      if (attempt > 0 && Date.now() >= deadline) break;
      await sleep(LOCK_RETRY_MS * (0.5 + Math.random()));
    }
    throw new HostFailure('locked', {
      kind: 'locked',
      message: `Another run holds the lock: ${this.store.holder}.`,
      hint: 'Wait for it with --lock-wait SECONDS. The lock goes when that run ends, or when the host has rolled it back.',
    });
  }
}

/** A damaged ledger is the concern of those who read it, and not of logging in. */
function quietly<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function storeOf(sections: readonly Section[]): Store {
  const dir = textOf(sections, 'state') ?? '';
  const refusal = textOf(sections, 'refusal');
  if (refusal !== undefined) {
    throw new HostFailure('unreachable', {
      kind: 'bad_state_dir',
      message: `The state folder ${dir} cannot be used: ${refusal.trim()}.`,
      hint: 'Mend that, or name another folder with the host variable ordain_state_dir.',
    });
  }
  return {
    dir,
    user: textOf(sections, 'user')?.trim() ?? '',
    journal: sectionOf(sections, 'interrupted') ? 'interrupted' : sectionOf(sections, 'busy') ? 'busy' : 'none',
    holder: textOf(sections, 'holder')?.trim() || 'it has not said who it is',
    last: sectionOf(sections, 'last')?.words[0] ?? '',
    sections,
  };
}
