import { decoded, readRecords } from './records.ts';

export interface Node {
  readonly type: 'file' | 'directory' | 'link' | 'other';
  readonly permissions: number;
  readonly uid: number;
  readonly gid: number;
  readonly links: number;
  readonly size: number;
  /** The id as text, where it has no name. */
  readonly owner: string;
  readonly group: string;
  readonly target?: string;
}

export interface Identity {
  readonly uid: number;
  readonly name: string;
  /** Ids and names. */
  readonly groups: readonly string[];
}

/** What observe.sh saw, by path. */
export interface Survey {
  me: Identity;
  readonly nodes: Map<string, Node>;
  /** Some of "rwx", for each path that is there. */
  readonly access: Map<string, string>;
  readonly digests: Map<string, string>;
  readonly listings: Map<string, readonly string[]>;
  /** The real path that a link leads to. */
  readonly resolved: Map<string, string>;
  /** Why a link must not be followed. */
  readonly distrusted: Map<string, string>;
}

const TYPES: Readonly<Record<number, Node['type']>> = { 4: 'directory', 8: 'file', 10: 'link' };

export function readSurvey(output: Buffer): Survey {
  const survey: Survey = {
    me: { uid: 0, name: 'root', groups: [] },
    nodes: new Map(),
    access: new Map(),
    digests: new Map(),
    listings: new Map(),
    resolved: new Map(),
    distrusted: new Map(),
  };
  for (const record of readRecords(output)) {
    const [letter, path = '', ...parts] = record.map(decoded);
    const value = parts[0] ?? '';
    if (letter === 'i') survey.me = readIdentity(path);
    else if (letter === 's') survey.nodes.set(path, readNode(path, parts));
    else if (letter === 'a') survey.access.set(path, value);
    else if (letter === 'A') readRights(survey, path.split(' '), value.split('\n').slice(0, -1));
    else if (letter === 'l') survey.listings.set(path, parts);
    else if (letter === 'r') survey.resolved.set(path, value);
    else if (letter === 'x' && value !== '') survey.distrusted.set(path, value);
    else if (letter === 'd') survey.digests.set(path, value.slice(0, 64));
    else if (letter === 'h') {
      for (const line of path.split('\n')) survey.digests.set(line.slice(line.indexOf('/')), line.slice(0, 64));
    }
  }
  return survey;
}

function readRights({ access }: Survey, rights: readonly string[], paths: readonly string[]): void {
  for (const [index, path] of paths.entries()) access.set(path, rights[index] ?? '');
}

/** From `uid=1000(ada) gid=1000(ada) groups=1000(ada),27(sudo)`. */
function readIdentity(text: string): Identity {
  const [user, ...groups] = [...text.matchAll(/[=,](\d+)(?:\(([^)]*)\))?/g)].map((match) => match.slice(1));
  return { uid: Number(user?.[0]), name: user?.[1] ?? `uid ${user?.[0]}`, groups: groups.flat() };
}

function readNode(path: string, [numbers = '', size, owner, group, arrow = '']: readonly string[]): Node {
  const [raw = '', uid = '', gid = '', links] = numbers.split(' ');
  const bits = Number.parseInt(raw, 16);
  const type = TYPES[bits >> 12] ?? 'other';
  const named = (name: string | undefined, id: string): string => (!name || name === 'UNKNOWN' ? id : name);
  return {
    type,
    permissions: bits & 0o7777,
    uid: Number(uid),
    gid: Number(gid),
    links: Number(links),
    size: Number(size),
    owner: named(owner, uid),
    group: named(group, gid),
    ...(type === 'link' && { target: readTarget(path, arrow) }),
  };
}

/** BusyBox and older GNU stat put quotes round both sides of the arrow. */
function readTarget(path: string, arrow: string): string {
  return arrow.startsWith('/') ? arrow.slice(path.length + 4) : arrow.slice(path.length + 7, -1);
}
