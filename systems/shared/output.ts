import { elementsOf } from '../../core/conditions.ts';
import type { Json } from '../../core/json.ts';

/** The lines under each `== NAME` heading of an observer's output. */
export function sectionsOf(output: Buffer, withEmpty = false): (name: string) => readonly string[] {
  const sections = new Map<string, string[]>();
  let current: string[] = [];
  for (const line of output.toString().split('\n')) {
    if (line.startsWith('== ')) {
      current = sections.get(line.slice(3)) ?? [];
      sections.set(line.slice(3), current);
    } else if (withEmpty || line !== '') {
      current.push(line);
    }
  }
  return (name) => sections.get(name) ?? [];
}

/** `NAME=value` lines. */
export function settingsOf(lines: readonly string[]): ReadonlyMap<string, string> {
  return new Map(lines.map((line) => [line.split('=', 1)[0] ?? '', line.slice(line.indexOf('=') + 1)]));
}

export function wordsOf(text: string | undefined): string[] {
  return text?.match(/\S+/g) ?? [];
}

/** What `systemctl show` prints for several units, in the section `name`. Each kind of unit has its own properties. */
export function blocksOf(output: Buffer, name: string): ReadonlyMap<string, string>[] {
  const blocks = sectionsOf(
    output,
    true,
  )(name)
    .join('\n')
    .split(/\n{2,}/);
  return blocks.filter((block) => block.trim() !== '').map((block) => settingsOf(block.trim().split('\n')));
}

/** A list as the sorted lines of a preview. */
export function linesOf(list: Json | undefined): string {
  return elementsOf(list)
    .map((element) => `${element}\n`)
    .sort()
    .join('');
}
