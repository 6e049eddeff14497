import type { Problem } from '../../core/diagnostics.ts';
import type { Target } from '../../core/target.ts';
import { isAsking, personAtHand } from './asking.ts';

const CONNECT_SECONDS = 15;
const LOGIN_SECONDS = 30;
const PERSON_SECONDS = 300;

/** How long a host may take to answer a login. */
export function loginSeconds(target: Target): number {
  return target.timeout ?? LOGIN_SECONDS;
}

/** ssh's own limit runs on while a jump host asks for a passphrase, so it is left out where ours can do better. */
export function connectTimeoutArgs(target: Target): string[] {
  return personAtHand() === 'seen' ? [] : ['-o', `ConnectTimeout=${target.timeout ?? CONNECT_SECONDS}`];
}

/** Counts the seconds until a host's shell greets. It starts again whenever a person is being asked something. */
export class LoginClock {
  private waited = 0;
  private asked = 0;

  constructor(
    private readonly target: Target,
    private readonly pid: number | undefined,
  ) {}

  /** Call it each second. Gives the reason to stop waiting, once there is one. */
  tick(): Omit<Problem, 'sources'> | undefined {
    // Only ssh keeps the terminal.
    const mayAsk = this.target.channel === 'ssh' && this.pid !== undefined;
    if (mayAsk && isAsking(this.pid)) {
      this.waited = 0;
      const message = `A question from ssh had no answer within ${PERSON_SECONDS} seconds.`;
      return ++this.asked > PERSON_SECONDS ? { kind: 'timeout', message } : undefined;
    }
    const limit = Math.max(loginSeconds(this.target), mayAsk && personAtHand() === 'unseen' ? PERSON_SECONDS : 0);
    return ++this.waited > limit ? noAnswer(limit) : undefined;
  }
}

export function noAnswer(seconds: number): Omit<Problem, 'sources'> {
  return {
    kind: 'timeout',
    message: `The login timed out: the host did not answer within ${seconds} ${seconds === 1 ? 'second' : 'seconds'}.`,
    hint: 'To wait longer, pass -T SECONDS or set ansible_timeout.',
  };
}
