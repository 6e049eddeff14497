import {
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  type ScalarEvent,
  YAMLException,
} from 'js-yaml';
import type { Json } from '../../core/json.ts';
import { type Line, once } from '../shared/edits/document.ts';

export type Path = readonly (string | number)[];

/** A value of a JSON or YAML text, and where it is written. */
export interface Node {
  readonly kind: 'mapping' | 'sequence' | 'scalar';
  /** Between brackets or quotes, or a plain scalar. */
  readonly isFlow: boolean;
  readonly start: number;
  readonly end: number;
  readonly value: Json;
  readonly members: readonly Member[];
}

export interface Member {
  readonly name: string | number;
  /** Of its key; an item of a list has none. */
  readonly start: number;
  readonly keyEnd: number;
  readonly node: Node;
}

export interface Tree {
  readonly text: string;
  /** Undefined if the text has no document. */
  readonly root: Node | undefined;
}

/** As much of a path as a tree has: `holder` is where it ends. */
interface Trail {
  readonly members: readonly Member[];
  readonly holder: Node | undefined;
  /** The member at the end of the path, and what holds that, if all of it is there. */
  readonly found?: { readonly member: Member; readonly parent: Node };
}

export function textOf(lines: readonly Line[]): string {
  return lines.map(({ text, ending }) => text + ending).join('');
}

/** No message quotes the text, which may hold secrets. */
export const treeOf = once((lines: readonly Line[]): Tree => {
  const text = textOf(lines);
  if (/\p{Surrogate}/u.test(text)) throw new Error('the file is not UTF-8');
  try {
    const events = parseEvents(text, {});
    if (events.filter(({ type }) => type === EVENT_ID.DOCUMENT).length > 1)
      throw new Error('the file holds several documents');
    return { text, root: events.length > 0 ? new Reader(text, events).node() : undefined };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Error(`the file cannot be parsed at line ${(error.mark?.line ?? 0) + 1}: ${error.reason}`);
  }
});

export function follow({ root }: Tree, path: Path): Trail {
  const members: Member[] = [];
  let [holder, parent] = [root, root];
  for (const step of path) {
    const [member, twin] = holder?.members.filter(({ name }) => `${name}` === `${step}`) ?? [];
    if (twin) throw new Error(`the file has the key ${step} twice`);
    if (!member) return { members, holder };
    members.push(member);
    [parent, holder] = [holder, member.node];
  }
  const member = members.at(-1);
  return { members, holder, ...(member && parent && { found: { member, parent } }) };
}

/** Tells a mapping from the others in a memory. */
export function containerAt(path: Path, depth: number): string {
  return `at ${JSON.stringify(path.slice(0, depth))}`;
}

/** The step of the file's indentation. */
export function indentationOf({ text }: Tree): string {
  return /^([ \t]+)[^\s#-]/m.exec(text)?.[1] ?? '  ';
}

/** By YAML 1.2's core schema, which agrees with JSON. */
function plainValue(text: string): Json {
  if (/^(?:~|null|Null|NULL|)$/.test(text)) return null;
  if (/^(?:true|True|TRUE|false|False|FALSE)$/.test(text)) return /^t/i.test(text);
  const isNumber = /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0o[0-7]+|0x[\da-fA-F]+)$/.test(text);
  return isNumber && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** Builds nodes from the parser's events. An alias is only its name, and a tagged value has its tag in front. */
class Reader {
  private next = 1;
  /** The end of the last thing that was read. */
  private cursor = 0;
  private readonly anchors = new Set<string>();

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
  ) {}

  node(): Node {
    const event = this.events[this.next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT)
      throw new Error('the file ends early');
    const anchor = this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      if (!this.anchors.has(anchor)) throw new Error('an alias in the file has no anchor');
      return this.leaf(event.anchorStart - 1, event.anchorEnd, `*${anchor}`, true);
    }
    this.anchors.add(anchor);
    if (event.type === EVENT_ID.SCALAR) return this.scalar(event);
    const isFlow = event.style === COLLECTION_STYLE.FLOW;
    const kind = event.type === EVENT_ID.MAPPING ? 'mapping' : 'sequence';
    const hasBrackets = isFlow && this.text[event.start] === (kind === 'mapping' ? '{' : '[');
    this.cursor = event.start + Number(hasBrackets);
    const members = this.members(kind);
    if (hasBrackets) this.skip(/(?:[\s,]|#.*\r?\n)*[\]}]/y);
    const value =
      kind === 'mapping'
        ? Object.fromEntries(members.map(({ name, node }) => [name, node.value]))
        : members.map(({ node }) => node.value);
    return { kind, isFlow, start: event.start, end: this.cursor, value, members };
  }

  private members(kind: Node['kind']): Member[] {
    const members: Member[] = [];
    while (this.events[this.next]?.type !== EVENT_ID.POP) {
      const keyEvent = this.events[this.next];
      const key = kind === 'mapping' ? this.node() : undefined;
      const name =
        key && keyEvent?.type === EVENT_ID.SCALAR ? getScalarValue(this.text, keyEvent) : JSON.stringify(key?.value);
      this.skip(key ? /(?:\s|#.*\r?\n)*:/y : /(?:\s|#.*\r?\n)*-(?!\S)/y);
      const node = this.node();
      members.push({
        name: key ? name : members.length,
        start: (key ?? node).start,
        keyEnd: key?.end ?? node.start,
        node,
      });
    }
    this.next++;
    return members;
  }

  private scalar(event: ScalarEvent): Node {
    const { valueStart, valueEnd, tagStart, tagEnd, anchorEnd, style } = event;
    const written = valueStart < 0 ? '' : getScalarValue(this.text, event);
    const tag = this.text.slice(tagStart, tagEnd);
    const value = tag !== '' ? `${tag} ${written}` : style === SCALAR_STYLE.PLAIN ? plainValue(written) : written;
    if (valueStart < 0) {
      const end = Math.max(this.cursor, tagEnd, anchorEnd);
      return this.leaf(tagStart < 0 ? end : tagStart, end, value, true);
    }
    if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
      const end = this.cursor + this.text.slice(this.cursor, valueEnd).trimEnd().length;
      return this.leaf(this.cursor + this.text.slice(this.cursor, end).search(/[|>]/), end, value, false);
    }
    const quote = Number(style !== SCALAR_STYLE.PLAIN);
    return this.leaf(tagStart < 0 ? valueStart - quote : tagStart, valueEnd + quote, value, true);
  }

  private leaf(start: number, end: number, value: Json, isFlow: boolean): Node {
    this.cursor = end;
    return { kind: 'scalar', isFlow, start, end, value, members: [] };
  }

  private skip(pattern: RegExp): void {
    pattern.lastIndex = this.cursor;
    if (pattern.test(this.text)) this.cursor = pattern.lastIndex;
  }
}
