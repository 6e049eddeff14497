import { groupBy } from '../../index.ts';
import type { Look } from './look.ts';
import { count, indent, paragraphs, printable, series } from './text.ts';

const NAMES = 6;
const ANY_HOST = '‹host›';

type Block = readonly string[];

/** What is said about one host: a few words beside its name, and paragraphs below it. */
export interface HostText {
  readonly caption: string;
  readonly blocks: readonly Block[];
  /** It is data, in which the host's own name must stay as it is. */
  readonly literal?: boolean;
}

interface Paragraph {
  readonly name: string;
  readonly caption: string;
  readonly block: Block;
  readonly literal?: boolean;
}

/**
 * Each host under its name. A paragraph that several hosts share under the same caption is shown once, even where
 * each has its own name in it.
 */
export function hostSections<T>(
  hosts: Readonly<Record<string, T>>,
  describe: (host: T, name: string) => HostText | undefined,
  look: Look,
): string[] {
  const all = Object.entries(hosts).flatMap(([name, host]): Paragraph[] => {
    const text = describe(host, name);
    if (!text) return [];
    const blocks = text.blocks.filter((block) => block.length > 0);
    return (blocks.length > 0 ? blocks : [[]]).map((block) => ({
      name,
      caption: text.caption,
      block,
      literal: text.literal,
    }));
  });
  const shared = groups(withNamesTakenOut(all), textKey).map((group) => ({
    ...group[0],
    names: [...new Set(group.map(({ name }) => name))],
  }));
  const sections = groups(shared, ({ caption, names }) => JSON.stringify([caption, names])).map((group) => [
    `${look.style.bold(hostNames(group[0].names, look))}  ${group[0].caption}`.trimEnd(),
    ...indent(paragraphs(group.map(({ block }) => block))),
  ]);
  return paragraphs(sections);
}

/** Only where that makes paragraphs equal that were not. */
function withNamesTakenOut(all: readonly Paragraph[]): Paragraph[] {
  const unique = groups(all, textKey).flatMap((group) => (group.length === 1 && !group[0].literal ? group : []));
  const candidates = unique.map((original) => {
    const name = printable(original.name).replace(/[^\w]/g, '\\$&');
    const ownName = new RegExp(`(?<!\\w)${name}(?!\\w)`, 'g');
    return { ...original, original, block: original.block.map((line) => line.replace(ownName, ANY_HOST)) };
  });
  const general = groups(candidates, textKey).flatMap((group) => (group.length > 1 ? group : []));
  const replacements = new Map(general.map((paragraph) => [paragraph.original, paragraph]));
  return all.map((paragraph) => replacements.get(paragraph) ?? paragraph);
}

function groups<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, keyOf).values()] as [T, ...T[]][];
}

function textKey({ caption, block }: Paragraph): string {
  return [caption, ...block].join('\n');
}

function hostNames(names: readonly string[], { verbose }: Look): string {
  if (verbose || names.length <= NAMES) return printable(names.join(', '));
  return printable(series([names.slice(0, NAMES - 1).join(', '), count(names.length - NAMES + 1, 'more host')]));
}
