import type { Look } from './look.ts';
import { count, indent, paragraphs, printable, series } from './text.ts';

const NAMES = 6;

/** What is said about one host: a few words beside its name, and paragraphs below it. */
export interface HostText {
  readonly caption: string;
  readonly blocks: readonly (readonly string[])[];
}

/** Each host under its name. A paragraph that several hosts share, under the same caption, is shown once. */
export function hostSections<T>(
  hosts: Readonly<Record<string, T>>,
  describe: (host: T, name: string) => HostText | undefined,
  look: Look,
): string[] {
  const shared = new Map<string, { caption: string; block: readonly string[]; names: Set<string> }>();
  for (const [name, host] of Object.entries(hosts)) {
    const text = describe(host, name);
    if (!text) continue;
    const blocks = text.blocks.filter((block) => block.length > 0);
    for (const block of blocks.length > 0 ? blocks : [[]]) {
      const key = JSON.stringify([text.caption, block]);
      const found = shared.get(key) ?? { caption: text.caption, block, names: new Set<string>() };
      shared.set(key, found);
      found.names.add(name);
    }
  }
  const sections = new Map<string, { heading: string; blocks: (readonly string[])[] }>();
  for (const { caption, block, names } of shared.values()) {
    const key = JSON.stringify([caption, ...names]);
    const heading = `${look.style.bold(hostNames([...names], look))}  ${caption}`.trimEnd();
    const section = sections.get(key) ?? { heading, blocks: [] };
    sections.set(key, section);
    section.blocks.push(block);
  }
  return paragraphs([...sections.values()].map(({ heading, blocks }) => [heading, ...indent(paragraphs(blocks))]));
}

function hostNames(names: readonly string[], { verbose }: Look): string {
  if (verbose || names.length <= NAMES) return printable(names.join(', '));
  return printable(series([names.slice(0, NAMES - 1).join(', '), count(names.length - NAMES + 1, 'more host')]));
}
