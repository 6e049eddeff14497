import { hostname, userInfo } from 'node:os';
import { entry } from '../core/collections.ts';

/** Who did something, when, and from which commit. */
export interface Stamp {
  readonly who: string;
  readonly when: string;
  readonly commit?: string;
  /** The checkout had changes that were not committed. */
  readonly dirty?: boolean;
  /** The same on every host that one command has changed. */
  readonly run?: string;
  /** Through Temporal: the workflow's first run, and the host whose turn it was. */
  readonly rollout?: string;
  /** When the project was as it is applied, in milliseconds: for a pull, when its bundle was made. */
  readonly asOf?: number;
}

export function whoAmI(): string {
  let user = process.env.SUDO_USER ?? process.env.USER;
  try {
    user = process.env.SUDO_USER ?? userInfo().username;
  } catch {
    // An account with no passwd entry, as in many containers.
  }
  return `${user ?? 'someone'}@${hostname()}`;
}

/** The git checkout that a project lies in, if any. Each question is put to git once. */
export class Checkout {
  private readonly answers = new Map<string, Promise<string | undefined>>();

  constructor(private readonly root: string) {}

  async stamp(): Promise<Stamp> {
    const [commit, changes] = await Promise.all([
      this.git('rev-parse', '--verify', '-q', 'HEAD'),
      this.git('--no-optional-locks', 'status', '--porcelain', '--', '.'),
    ]);
    const when = `${new Date().toISOString().slice(0, 19)}Z`;
    return { who: whoAmI(), when, asOf: Date.now(), ...(commit && { commit, dirty: Boolean(changes) }) };
  }

  /** Whether the commit is this checkout's own or one of its ancestors. */
  async includes(commit: string): Promise<boolean> {
    return /^[0-9a-f]+$/.test(commit) && (await this.git('merge-base', '--is-ancestor', commit, 'HEAD')) !== undefined;
  }

  private git(...args: string[]): Promise<string | undefined> {
    return entry(this.answers, args.join(' '), async () => {
      const { execFile } = await import('node:child_process');
      return new Promise((resolve) => {
        execFile('git', args, { cwd: this.root }, (error, output) => resolve(error ? undefined : output.trim()));
      });
    });
  }
}
