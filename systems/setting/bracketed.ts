import { isObject, type Json } from '../../core/json.ts';
import type { Line } from '../shared/edits/document.ts';
import { type Editor, memoryToRestore } from '../shared/edits/editor.ts';
import type { Memory } from '../shared/edits/memory.ts';
import { range } from '../shared/edits/spans.ts';
import { inline, nested } from './spelling.ts';
import { containerAt, follow, indentationOf, type Member, type Node, type Path, type Tree, treeOf } from './tree.ts';

/** A member as it was written, and what stood around it in its mapping. */
type Written = {
  readonly container: string;
  readonly member: string;
  /** The comma between two members, with its white space. */
  readonly gap: string;
  /** Before the first member and after the last. */
  readonly lead: string;
  readonly trail: string;
  /** The mapping's keys, those that other claims have removed included. Only a removal needs them. */
  readonly order: readonly string[];
};

const writtenIn = ({ within }: Memory): Written | undefined => (isObject(within) ? (within as Written) : undefined);

function linesOf(text: string): Line[] {
  return [...text.matchAll(/([^\n]*?)(\r?\n)|([^\n]+)$/g)].map(([, whole, ending = '', open = '']) => ({
    text: whole ?? open,
    ending,
  }));
}

function splice({ text }: Tree, start: number, end: number, fresh = ''): Line[] {
  return linesOf(text.slice(0, start) + fresh + text.slice(end));
}

function indentAt({ text }: Tree, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';
}

/** The comma that leaves with the member. */
function gapOf({ text }: Tree, parent: Node, member: Member): string | undefined {
  const index = parent.members.indexOf(member);
  const [left, right] = parent.members.slice(Math.max(index - 1, 0));
  return left && right && text.slice(left.node.end, right.start);
}

/** For a mapping of one member. */
function likelyGap({ text }: Tree, parent: Node, member: Member): string {
  const lead = /\r?\n[ \t]*$/.exec(text.slice(parent.start, member.start))?.[0];
  return `,${lead ?? (/:\s/.test(text.slice(member.keyEnd, member.node.start)) ? ' ' : '')}`;
}

function removed(tree: Tree, parent: Node, member: Member): Line[] {
  const index = parent.members.indexOf(member);
  const [previous, next] = [parent.members[index - 1], parent.members[index + 1]];
  if (previous) return splice(tree, previous.node.end, member.node.end);
  return next ? splice(tree, member.start, next.start) : splice(tree, parent.start + 1, parent.end - 1);
}

function putBack(tree: Tree, parent: Node, name: string, { member, gap, lead, trail, order }: Written): Line[] {
  const [first] = parent.members;
  if (!first) return splice(tree, parent.start + 1, parent.end - 1, lead + member + trail);
  const earlier = new Set(order.slice(0, order.indexOf(name)));
  const previous = parent.members.findLast((other) => order.length === 0 || earlier.has(`${other.name}`));
  if (previous) return splice(tree, previous.node.end, previous.node.end, gap + member);
  return splice(tree, first.start, first.start, member + gap);
}

/** Takes away the empty mappings on the path that were made for keys, the innermost first. */
function tidied(lines: readonly Line[], path: Path, made: NonNullable<Memory['made']>): readonly Line[] {
  let rest = lines;
  for (let depth = path.length - 1; depth >= 0; depth--) {
    const tree = treeOf(rest);
    const [{ holder, found }, was] = [follow(tree, path.slice(0, depth)), made[containerAt(path, depth)]];
    if (was === undefined || holder?.kind !== 'mapping' || holder.members.length > 0) break;
    if (was !== null) return splice(tree, holder.start, holder.end, was);
    if (!found) return splice(tree, holder.start, tree.text.length);
    if (found.parent.isFlow) rest = removed(tree, found.parent, found.member);
  }
  return rest;
}

/** Writes new text in the manner of the text around it. */
class Speller {
  constructor(
    private readonly tree: Tree,
    private readonly isJson: boolean,
    private readonly ending: string,
  ) {}

  /** With `indent`, JSON is spread over lines. */
  value(value: Json, indent: string | undefined): string {
    if (!this.isJson) return inline(value);
    if (indent === undefined) return JSON.stringify(value);
    return JSON.stringify(value, null, indentationOf(this.tree)).replaceAll('\n', this.ending + indent);
  }

  /** The indentation of a member that has a line of its own. */
  indentOf({ start }: Member): string | undefined {
    const indent = indentAt(this.tree, start);
    return this.tree.text[start - indent.length - 1] === '\n' ? indent : undefined;
  }

  added(holder: Node | undefined, owner: Member | undefined, [name = '', ...deeper]: Path, value: Json): Line[] {
    const { tree } = this;
    const [last, inner] = [holder?.members.at(-1), nested(deeper, value)];
    if (!holder || !last) {
      const whole = this.value(nested([name], inner), owner ? this.indentOf(owner) : '');
      if (!holder) return splice(tree, tree.text.length, tree.text.length, whole + this.ending);
      return splice(tree, holder.start, holder.end, holder.end > holder.start ? whole : ` ${whole}`);
    }
    const gap = gapOf(tree, holder, last);
    const colon = /^ *: ?/.exec(tree.text.slice(last.keyEnd, last.node.start))?.[0] ?? ': ';
    const member = this.value(name, undefined) + (this.isJson ? colon : ': ') + this.value(inner, this.indentOf(last));
    const comma = gap !== undefined && !gap.includes('#') ? gap : likelyGap(tree, holder, last);
    return splice(tree, last.node.end, last.node.end, comma + member);
  }
}

/** The editor of a key between braces, as all of JSON's are, and of an item of a list. */
export function bracketed(current: readonly Line[], path: Path, isJson: boolean): Editor {
  const tree = treeOf(current);
  const { members, holder, found } = follow(tree, path);
  const fields = found && { value: found.member.node.value };
  const container = containerAt(path, path.length - 1);

  return {
    read: () => fields,

    edit(lines, part, { ending }) {
      const memory = memoryToRestore(part, fields);
      const [written, speller] = [memory && writtenIn(memory), new Speller(tree, isJson, ending)];
      if (!part.aim) return found ? tidied(removed(tree, found.parent, found.member), path, memory?.made ?? {}) : lines;
      const { value = null } = part.aim;
      if (found) {
        const { start, node } = found.member;
        if (written) return splice(tree, start, node.end, written.member);
        const space = node.end > node.start ? '' : ' ';
        return splice(tree, node.start, node.end, space + speller.value(value, speller.indentOf(found.member)));
      }
      if (written && holder?.kind === 'mapping' && members.length === path.length - 1) {
        return putBack(tree, holder, `${path.at(-1)}`, written);
      }
      return speller.added(holder, members.at(-1), path.slice(members.length), value);
    },

    recall(_, { aim }, earlier) {
      const made = range(0, path.length - 1).flatMap((depth): [string, string | null][] => {
        const name = containerAt(path, depth);
        const inherited = earlier.map((memory) => memory.made?.[name]).find((was) => was !== undefined);
        if (inherited !== undefined) return [[name, inherited]];
        if (depth > members.length || !holder) return [[name, null]];
        return depth === members.length && holder.members.length === 0
          ? [[name, tree.text.slice(holder.start, holder.end)]]
          : [];
      });
      const common = { lines: [], ...(made.length > 0 && { made: Object.fromEntries(made) }) };
      if (!found || !fields) return common;
      const { member, parent } = found;
      const kin = earlier.flatMap((memory) => writtenIn(memory) ?? []).filter((each) => each.container === container);
      const fullest = kin.find(({ order }) => order.includes(`${member.name}`));
      const within: Written = {
        container,
        member: tree.text.slice(member.start, member.node.end),
        gap: gapOf(tree, parent, member) ?? kin[0]?.gap ?? likelyGap(tree, parent, member),
        lead: tree.text.slice(parent.start + 1, parent.members[0]?.start),
        trail: tree.text.slice(parent.members.at(-1)?.node.end, parent.end - 1),
        order: aim ? [] : (fullest?.order ?? parent.members.map(({ name }) => `${name}`)),
      };
      return { ...common, was: fields, within };
    },
  };
}
