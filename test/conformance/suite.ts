import { expect, it } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import { type Outcome, type Site, unlisted } from '../hosts/site.ts';

/** Shell that runs as root on the host, or code for what shell cannot do. */
type Act = string | (() => unknown);

export interface Case {
  readonly system: string;
  readonly implementation?: string;
  /** Systems that only serve this one, and that the case exercises too. */
  readonly also?: readonly string[];
  readonly title: string;
  /** Makes the fresh host ready, before its fingerprint is taken. */
  readonly prepare?: Act;
  /** The host's inventory variables, such as `ordain_implementations`. */
  readonly vars?: JsonObject;
  /** The role's `state`, and its other keys. */
  readonly state: JsonObject;
  readonly rest?: JsonObject;
  /** Asks the real tool, without Ordain, whether the host is as declared: shell that succeeds if so, or a function. */
  readonly holds: string | (() => boolean | Promise<boolean>);
  /** Changes the host behind Ordain's back, so that `holds` no longer does. */
  readonly drift: Act;
  /** The differences that may remain after a rollback or a revocation, beside those that the report lists as kept. */
  readonly kept?: readonly RegExp[];
  /** The role's data outlives it, so `holds` may still be true after the revocation. */
  readonly outlives?: boolean;
}

const TIME_LIMIT = 1_200_000;

/** What every system must do on a real host: roll back, apply, change nothing more, mend drift, and revoke. */
export function conforms(site: Site, given: Case): void {
  const { system, implementation, also = [], title, state, rest, kept = [] } = given;
  const act = async (what: Act = ':'): Promise<unknown> => (typeof what === 'string' ? site.sh(what) : what());
  const holds = async (): Promise<boolean> =>
    typeof given.holds === 'string' ? site.lab.trySh('h1', given.holds).code === 0 : given.holds();
  const unexplained = (changes: readonly string[], outcome: Outcome): string[] =>
    unlisted(changes, outcome).filter((change) => !kept.some((pattern) => pattern.test(change)));

  // The test that every system has a case reads the names in the brackets.
  const names = [implementation ? `${system}/${implementation}` : system, ...also].join(' ');
  it(`conforms [${names}]: ${title}`, { timeout: TIME_LIMIT }, async () => {
    site.lab.write({ 'host_vars/h1.yml': given.vars ?? {} });
    await act(given.prepare);
    expect(await holds(), 'the state holds before it is applied').toBe(false);
    const changes = site.watch();

    const rolledBack = site.rollBack(state, rest);
    expect(unexplained(rolledBack.left, rolledBack), 'left by the rollback').toEqual([]);
    expect(await holds(), 'the state holds after the rollback').toBe(false);

    const applied = site.converge(state, rest);
    expect(applied.status, applied.text).toBe('changed');
    expect(await holds(), `the state holds after:\n${applied.text}`).toBe(true);

    await act(given.drift);
    expect(await holds(), 'the state holds after the drift').toBe(false);
    const checked = site.lab.ordain(['check', ...site.role(state, rest)]);
    expect(checked.code, checked.text).toBe(2);
    const mended = site.converge(state, rest);
    expect(await holds(), `the state holds after:\n${mended.text}`).toBe(true);

    const revoked = site.revoke(String(rest?.name ?? 'trial'));
    if (!given.outlives) expect(await holds(), `the state holds after:\n${revoked.text}`).toBe(false);
    const listed = { ...revoked, kept: [...rolledBack.kept, ...revoked.kept] };
    expect(unexplained(changes(), listed), 'left by the revocation').toEqual([]);
  });
}
