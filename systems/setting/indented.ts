import type { Line } from '../shared/edits/document.ts';
import type { Editor } from '../shared/edits/editor.ts';
import { outsideBlocks } from '../shared/edits/placement.ts';
import { range, spanning } from '../shared/edits/spans.ts';
import { inline, isSpread, nested, spread } from './spelling.ts';
import { containerAt, follow, indentationOf, type Member, type Path, type Tree, treeOf } from './tree.ts';

function lineOf({ text }: Tree, offset: number): number {
  let line = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

function columnOf({ text }: Tree, offset: number): number {
  return offset === 0 ? 0 : offset - text.lastIndexOf('\n', offset - 1) - 1;
}

function extentOf(tree: Tree, { start, node }: Member): [first: number, last: number] {
  return [lineOf(tree, start), lineOf(tree, node.end - 1)];
}

/** The editor of a key in a mapping of YAML's block style, where a key and its value are whole lines. */
export function indented(current: readonly Line[], path: Path): Editor {
  const tree = treeOf(current);
  const { members, holder, found } = follow(tree, path);
  const step = indentationOf(tree).replaceAll('\t', '  ');
  const indent = (column: number) => (line: string) => ' '.repeat(column) + line;

  return spanning({
    find: () => ({
      selected: found ? range(...extentOf(tree, found.member)) : [],
      fields: found && { value: found.member.node.value },
    }),

    rewrite(old, { value = null }) {
      if (!found) return [];
      const { start, keyEnd, node } = found.member;
      const [column, [first = '']] = [columnOf(tree, start), old];
      const offset = start - column;
      const head = first.slice(0, first.indexOf(':', keyEnd - offset) + 1);
      const isOnOneLine = old.length === 1 && node.isFlow;
      const comment = isOnOneLine
        ? first.slice(node.end - offset)
        : (/^\s+#.*/s.exec(first.slice(head.length))?.[0] ?? '');
      // What stands between the key and the value, such as an anchor, stays.
      const lead = isOnOneLine ? first.slice(0, node.start - offset) : head;
      if (!isSpread(value)) return [`${/\s$/.test(lead) ? lead : `${lead} `}${inline(value)}${comment}`];
      return [lead.trimEnd() + comment, ...spread(value, step).map(indent(column + step.length))];
    },

    insert(lines, { value = null }) {
      const [sibling, parent] = [holder?.members[0], members.at(-1)];
      const column = sibling ? columnOf(tree, sibling.start) : parent ? columnOf(tree, parent.start) + step.length : 0;
      const at = holder && (sibling ?? parent) ? lineOf(tree, holder.end - 1) + 1 : lines.length;
      return {
        at: outsideBlocks(lines, at),
        texts: spread(nested(path.slice(members.length), value), step).map(indent(column)),
      };
    },

    containers: () => range(1, path.length - 1).map((depth) => [containerAt(path, depth), depth <= members.length]),

    tidy(lines, _, made) {
      let rest = lines;
      for (let depth = path.length - 1; made.has(containerAt(path, depth)); depth--) {
        const member = follow(treeOf(rest), path.slice(0, depth)).found?.member;
        if (!member || member.node.end > member.node.start) break;
        rest = rest.toSpliced(lineOf(treeOf(rest), member.start), 1);
      }
      return rest;
    },

    settle(lines, _, place) {
      const now = treeOf(lines);
      const trail = follow(now, path.slice(0, -1));
      if (trail.members.length < path.length - 1) return undefined;
      const extents = (trail.holder?.members ?? []).map((member) => extentOf(now, member));
      const parent = trail.members.at(-1);
      if (!parent) return after(extents, place);
      const [first, last] = extentOf(now, parent);
      const beyond = lines.findIndex(({ text }, index) => index > last && !/^\s*(#|$)/.test(text));
      return after(extents, Math.min(Math.max(place, first + 1), beyond < 0 ? lines.length : beyond));
    },
  });
}

/** Never inside another key's value. */
function after(extents: readonly (readonly [number, number])[], place: number): number {
  const [, last = place - 1] = extents.find(([first, last]) => first < place && place <= last) ?? [];
  return last + 1;
}
