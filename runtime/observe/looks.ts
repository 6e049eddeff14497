import type { Script } from '../../core/script.ts';
import { ShellWriter } from '../shell/scripts.ts';

/** One observer that is to run on the host. */
export interface Look {
  readonly name: string;
  readonly script: Script;
  /** How many it is asked about. */
  readonly keys: number;
}

/** With fewer observers, the processes of a second lane cost more than it saves. */
const WORTH_A_LANE = 3;

/**
 * Of those that may, every second one runs beside the others, and its output waits in a pipe until they have ended.
 * The largest goes first, so that the controller reads its reply while the rest run.
 */
export function shellFor(looks: readonly Look[]): string {
  const free = looks.filter(({ script }) => script.concurrent).sort((a, b) => b.keys - a.keys);
  if (looks.length < WORTH_A_LANE || free.length < 2) return inTurn(looks);
  const beside = free.filter((_, index) => index % 2 === 1);
  const others = [...new Set([...free, ...looks])].filter((look) => !beside.includes(look));
  return `{\n${inTurn(beside)}} | {\n{\n${inTurn(others)}} </dev/null\nordain_gather\n}\n`;
}

function inTurn(looks: readonly Look[]): string {
  const writer = new ShellWriter();
  for (const { name, script } of looks) writer.script(script, `ordain_look ${name}`);
  return looks.length > 0 ? writer.toString() : '';
}
