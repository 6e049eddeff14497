import { alike, groups, hostNames, withoutName } from './alike.ts';
import type { Look } from './look.ts';
import { indent, paragraphs, printable } from './text.ts';

type Block = readonly string[];

/** What is said about one host: a few words beside its name, and paragraphs below it. */
export interface HostText {
  readonly caption: string;
  readonly blocks: readonly Block[];
  /** It is data, in which the host's own name must stay as it is. */
  readonly literal?: boolean;
}

interface Paragraph {
  readonly caption: string;
  readonly block: Block;
  readonly literal?: boolean;
}

type Describe<T> = (host: T, name: string) => HostText | undefined;

/** Each host under its name, with what several share shown once. */
export function hostSections<T>(hosts: Readonly<Record<string, T>>, describe: Describe<T>, look: Look): string[] {
  return paragraphs(
    sharedTexts(hosts, describe).map(({ names, caption, lines }) => [
      `${look.style.bold(hostNames(names, look))}  ${caption}`.trimEnd(),
      ...indent(lines),
    ]),
  );
}

/** A paragraph that several hosts have under the same caption is given once, even where each has its own name in it. */
export function sharedTexts<T>(
  hosts: Readonly<Record<string, T>>,
  describe: Describe<T>,
): { names: readonly string[]; caption: string; lines: string[] }[] {
  const all = Object.entries(hosts).flatMap(([name, host]) => {
    const text = describe(host, name);
    if (!text) return [];
    const { caption, literal } = text;
    const blocks = text.blocks.filter((block) => block.length > 0);
    return (blocks.length > 0 ? blocks : [[]]).map((block): [string, Paragraph] => [name, { caption, block, literal }]);
  });
  const general = (paragraph: Paragraph, name: string | undefined): Paragraph =>
    paragraph.literal ? paragraph : withoutName(paragraph, name && printable(name));
  const shared = alike(all, general).map(({ names, value }) => ({ ...value, names: [...new Set(names)] }));
  return groups(shared, ({ caption, names }) => JSON.stringify([caption, names])).map((group) => ({
    names: group[0].names,
    caption: group[0].caption,
    lines: paragraphs(group.map(({ block }) => block)),
  }));
}
