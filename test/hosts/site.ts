import { beforeEach, expect } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import type { HostReport, Report } from '../../runtime/report.ts';
import type { Run } from '../support/cli.ts';
import type { Lab } from '../support/lab.ts';

export interface Outcome extends HostReport {
  readonly code: number | null;
  readonly text: string;
  /** `ACTION KEY` for each step. */
  readonly did: readonly string[];
  /** All the problems' words. */
  readonly said: string;
}

/** A run that installs a server and rolls it back takes minutes on a busy machine. */
export const PATIENT = { timeout: 600_000 };

/** The lab's first host, fresh for each test, and roles that are given as their `state`. */
export class Site {
  constructor(readonly lab: Lab) {
    beforeEach(() => lab.replace('h1'));
  }

  sh(script: string, ...args: string[]): string {
    return this.lab.sh('h1', script, ...args);
  }

  /** Writes the role, and gives the arguments that name it and the host. */
  role(state: JsonObject, rest: JsonObject = {}): string[] {
    const role = { name: 'trial', state, ...rest };
    this.lab.write({ [`${role.name}.yaml`]: role });
    return [`${role.name}.yaml`, '-l', 'h1', '--json'];
  }

  plan(state: JsonObject, rest?: JsonObject, flags: readonly string[] = []): Outcome {
    return outcomeOf(this.lab.ordain(['plan', ...this.role(state, rest), ...flags]));
  }

  apply(state: JsonObject, rest?: JsonObject, flags: readonly string[] = []): Outcome {
    return outcomeOf(this.lab.ordain(['apply', ...this.role(state, rest), '--yes', ...flags], PATIENT));
  }

  revoke(name = 'trial', ...flags: string[]): Outcome {
    const outcome = outcomeOf(this.lab.ordain(['revoke', name, '-l', 'h1', '--json', '--yes', ...flags], PATIENT));
    expect(outcome.code, outcome.text).toBe(0);
    return outcome;
  }

  /** Applies the role, after which there must be nothing left to do. */
  converge(state: JsonObject, rest?: JsonObject): Outcome {
    const outcome = this.apply(state, rest);
    expect(outcome.code, outcome.text).toBe(0);
    const again = this.plan(state, rest);
    expect(again.status, again.text).toBe('unchanged');
    return outcome;
  }

  /** Runs every step, then fails a check. Gives what differs from before, too. */
  rollBack(state: JsonObject, rest?: JsonObject): Outcome & { readonly left: string[] } {
    const changes = this.watch();
    const outcome = this.apply(state, { ...rest, checks: { 'never passes': { run: 'exit 1' } } });
    expect(outcome.code, outcome.text).toBe(4);
    expect(outcome.said).toContain('never passes');
    return { ...outcome, left: changes() };
  }

  /** The words with which planning refuses the role. */
  refusal(state: JsonObject, rest?: JsonObject, flags?: readonly string[]): string {
    const outcome = this.apply(state, rest, flags);
    expect(outcome.code, outcome.text).toBe(3);
    return outcome.said;
  }

  /** The words with which the role is turned down as bad input. */
  rejection(state: JsonObject): string {
    const run = this.lab.ordain(['plan', ...this.role(state)]);
    expect(run.code, run.text).toBe(1);
    return run.text;
  }

  /** A function that tells how the host differs from now. */
  watch(): () => string[] {
    const before = this.lab.fingerprint('h1');
    return () => this.lab.changesSince('h1', before);
  }
}

export function outcomeOf({ code, stdout, text }: Run): Outcome {
  const report = stdout.startsWith('{') ? (JSON.parse(stdout) as Partial<Report>).hosts?.h1 : undefined;
  if (!report) throw new Error(`No report, and exit code ${code}:\n${text}`);
  const did = report.steps.map(({ action, address }) => `${action} ${address.slice(address.indexOf(':') + 1)}`);
  const said = report.problems
    .flatMap(({ message, details = [], hint = '' }) => [message, ...details, hint])
    .join('\n');
  return { ...report, code, text: `${said}\n${did.join('\n')}\n${text}`, did, said };
}

/** The differences that nothing in the report's list of kept things accounts for. */
export function unlisted(changes: readonly string[], { kept }: Outcome): string[] {
  const covers = (what: string, change: string): boolean => {
    const [system, key] = [what.slice(0, what.indexOf(':')), what.slice(what.indexOf(':') + 1)];
    if (system === 'file') return change.startsWith(`+ ${key} `) || change.startsWith(`+ ${key}/`);
    if (system === 'package') return change.startsWith(`+ package ${key} `);
    return /^~ \/etc\/(passwd|g?shadow|group) \(\+"/.test(change) && change.includes(`${key}:`);
  };
  return changes.filter((change) => !kept.some(({ what }) => covers(what, change)));
}
