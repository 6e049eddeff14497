import type { ObserveRequest } from '../../core/definition.ts';
import type { System } from '../../core/system.ts';
import type { Connection } from '../connection.ts';
import { observerScript } from '../observe/observer.ts';
import { ShellWriter } from '../shell/scripts.ts';
import { textOf } from '../shell/sections.ts';
import writesText from './writes.sh';

const PLACE = /\$\{?([A-Z_][A-Z0-9_]*)\}?((?:\/[\w.@+-]+)*)|(?<![\w.$}/-])((?:\/[\w.@+-]+)+)/g;
/** Whether the observer runs in each. A file counts if it is written in every one where it does, and in no other. */
const WINDOWS = [true, false, true, false, true];

/** The files that an observer writes whenever it runs, among those at and below the paths that it names. */
export async function filesWrittenBy({ state, session }: Connection, system: System, key: string): Promise<string[]> {
  const address = { system: system.name, key };
  const { inputs } = state.interestIn(address);
  const places = placesIn(system, {
    keys: [key],
    all: false,
    inputs: () => inputs,
    wanted: () => undefined,
    settings: system.settings,
  });
  const listing = new ShellWriter().script({ text: writesText, args: places }, 'ordain_look written').toString();
  let suspects: string[] | undefined;
  for (const observes of places.length > 0 ? WINDOWS : []) {
    // A file's time is only as fine as the kernel's tick.
    await session.job('echo >"$ordain_scratch/mark"; sleep 0.02 2>/dev/null || sleep 1');
    if (observes) await state.refresh([address]);
    const written = new Set(textOf(await session.job(listing), 'out')?.split('\n'));
    suspects = (suspects ?? [...written].filter(Boolean)).filter((path) => written.has(path) === observes);
    if (suspects.length === 0) break;
  }
  return suspects ?? [];
}

function placesIn(system: System, request: ObserveRequest): string[] {
  try {
    const { text, args = [], env = {} } = observerScript(system, request);
    const words = [text.replace(/["']/g, ''), ...args, ...Object.values(env)].join('\n');
    return [...new Set([...words.matchAll(PLACE)].map(([, name = '', rest, path]) => `${name}:${rest ?? path}`))];
  } catch {
    // Observing has reported that already.
    return [];
  }
}
