import type { Script } from '../../core/script.ts';
import { ShellWriter } from '../shell/scripts.ts';

/** One observer that is to run on the host. */
export interface Look {
  readonly name: string;
  readonly script: Script;
  /** How many it is asked about. */
  readonly keys: number;
}

/** Below this many keys, the process that gathers an observer's output costs more than is saved. */
const WORTH_A_PROCESS = 8;

/** The largest of those that may runs beside the others, and its output waits in a pipe until they have ended. */
export function shellFor(looks: readonly Look[]): string {
  const [beside] = looks
    .filter(({ script, keys }) => script.concurrent && keys >= WORTH_A_PROCESS)
    .sort((a, b) => b.keys - a.keys);
  if (!beside) return inTurn(looks);
  const others = inTurn(looks.filter((look) => look !== beside));
  return `{\n${inTurn([beside])}} | {\n{ :\n${others}} </dev/null\nordain_gather\n}\n`;
}

function inTurn(looks: readonly Look[]): string {
  const writer = new ShellWriter();
  for (const { name, script } of looks) writer.script(script, `ordain_look ${name}`);
  return looks.length > 0 ? writer.toString() : '';
}
