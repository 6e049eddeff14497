import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder for secrets: in memory where the system allows it, so that they reach no disk. */
export function makePrivateFolder(): string {
  for (const base of [process.env.XDG_RUNTIME_DIR, '/dev/shm']) {
    try {
      if (base) return mkdtempSync(join(base, 'ordain-'));
    } catch {
      // The next place may do.
    }
  }
  return mkdtempSync(join(tmpdir(), 'ordain-'));
}
