import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../connection.ts';
import { sectionOf } from '../shell/sections.ts';

// A run locks its own hosts, and only then looks at the others that count for an invariant. Of two runs at once, at
// least one therefore finds the other's hosts locked, and leaves them out of its count.

const PROBE = `[ ! -f "$ordain_state/lock" ] || (ordain_try_lock) 9<"$ordain_state/lock" || ordain_say taken`;
const SECOND_TRY_MS = 300;

/** For a host that is only being read. Another reader holds the lock for an instant, so one refusal is not final. */
export async function isLockedElsewhere({ session }: Connection): Promise<boolean> {
  const isTaken = async (): Promise<boolean> => sectionOf(await session.job(PROBE), 'taken') !== undefined;
  return (await isTaken()) && sleep(SECOND_TRY_MS * (0.5 + Math.random())).then(isTaken);
}
