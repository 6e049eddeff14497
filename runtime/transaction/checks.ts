import { setTimeout as sleep } from 'node:timers/promises';
import type { Check, Declaration } from '../../core/goal.ts';
import type { Connection } from '../connection.ts';
import { LinkLost, lastLines, RunFailure } from '../failure.ts';
import { ShellWriter } from '../shell/scripts.ts';
import { sectionOf } from '../shell/sections.ts';
import { Session } from '../shell/session.ts';
import { timeLimitOf } from './bodies.ts';
import { describeStatus } from './output.ts';
import { interruption } from './runner.ts';

const CHECK_SECONDS = 60;
const RETRY_MS = 500;
/** An sshd that has just been restarted may need a moment to listen again. */
const LOGIN_ATTEMPTS = 4;

/** Runs the roles' checks, each until it passes or its time is up. */
export async function runChecks(host: Connection, checks: readonly Check[]): Promise<void> {
  let attempts = 0;
  for (const { name, script, within, source } of checks) {
    const deadline = Date.now() + within * 1000;
    const limit = timeLimitOf({ timeout: script.timeout ?? Math.max(within, CHECK_SECONDS) });
    for (;;) {
      if (host.options.signal?.aborted) throw interruption();
      const id = `check-${++attempts}`;
      // With a user, if only our own, it has a shell to itself.
      const text = new ShellWriter().script(
        { user: '', ...script },
        `ordain_call ${id} ${limit}; ordain_end_call checked ${id}`,
      );
      const result = sectionOf(await host.session.job(text.toString()), 'checked');
      if (result?.words[1] === '0') break;
      if (Date.now() >= deadline) {
        host.emit({ type: 'check', name: host.site.secrets.mask(name), passed: false });
        const message = `The check "${name}" ${describeStatus(result?.words[1])}.`;
        throw new RunFailure([
          { kind: 'check_failed', message, details: lastLines(`${result?.data ?? ''}`), sources: [source] },
        ]);
      }
      await sleep(RETRY_MS);
    }
    host.emit({ type: 'check', name: host.site.secrets.mask(name), passed: true });
  }
}

/** Logs in afresh, through sudo too, while the old connection can still roll back. */
export async function proveLogin(host: Connection, login: Declaration['login']): Promise<void> {
  const target = { ...host.target, ...login };
  if (target.channel === 'local' && !target.become) return;
  for (let attempt = 1; ; attempt++) {
    const session = new Session(target, { fresh: true });
    try {
      await session.job(':');
      return;
    } catch (error) {
      if (!(error instanceof LinkLost)) throw error;
      const [cause] = error.problems;
      const isOurs = cause?.kind === 'not_started';
      // A refused key or password is final, and trying again could get the account or the address banned.
      const passing = isOurs || /Connection (refused|reset|closed)/.test(`${cause?.details}`);
      if (passing && attempt < LOGIN_ATTEMPTS) await sleep(RETRY_MS * attempt);
      else if (isOurs)
        throw new RunFailure({
          ...cause,
          message: 'This machine could not start the login that proves the changes safe.',
        });
      else {
        throw new RunFailure({
          kind: 'locked_out',
          message: `After these changes a fresh login fails. ${cause?.message}`,
          details: cause?.details,
          hint: 'If the role moves sshd to another port or user on purpose, say so in it: login: {port: 2222}.',
        });
      }
    } finally {
      void session.close();
    }
  }
}
