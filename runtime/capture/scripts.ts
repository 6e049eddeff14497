import type { Script } from '../../core/script.ts';
import type { Connection } from '../connection.ts';
import { lastLines } from '../failure.ts';
import { replyIn } from '../observe/observer.ts';
import { OBSERVING_LIMIT } from '../observe/state.ts';
import { ShellWriter } from '../shell/scripts.ts';

type Printed = { readonly output: Buffer } | { readonly failure: string };

/** Runs scripts that only read, in one round trip. No trace shows what they print. */
export async function runForEach({ session }: Connection, scripts: readonly Script[]): Promise<Printed[]> {
  if (scripts.length === 0) return [];
  const writer = new ShellWriter();
  for (const [index, script] of scripts.entries()) writer.script(script, `ordain_look ${index}`);
  const sections = await session.job(writer.toString(), { conceal: () => true, limit: OBSERVING_LIMIT });
  return scripts.map((_, index) => {
    const { output, errors, status } = replyIn(sections, String(index));
    return status === '0' ? { output } : { failure: lastLines(errors).at(-1) ?? `its script exited with ${status}` };
  });
}
