import type { ActionDefinition, Contract, Schema } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { optional, TEXT } from '../shared/contracts.ts';
import { parentOf } from './path.ts';
import { bodies } from './scripts.ts';

/** Not a `const`, which would bind by itself: a goal with only a mode must not make a directory. */
const only = (type: string): Schema => ({ type: 'string', pattern: `^${type}$` });

/** A parent may be a link, as /lib is; the observer refuses one that leads to no directory. */
export const FOLDER: Fields = { type: { $in: ['directory', 'link'] } };
export const VALIDATOR = { validate: optional(TEXT), env: optional({ type: 'object' }) };

const OWNERSHIP = {
  path: TEXT,
  owner: optional(TEXT),
  group: optional(TEXT),
  uid: optional({ type: 'integer' }),
  gid: optional({ type: 'integer' }),
};
export const ATTRIBUTES = { ...OWNERSHIP, mode: optional(TEXT) };
const OWNED = { owner: '$owner', group: '$group', uid: '$uid', gid: '$gid' };
export const GIVEN = { ...OWNED, mode: '$mode' };

/** An id that has no name is observed as its digits, and needs no account to be put back. */
const accountIn =
  (param: string) =>
  (args: Fields): Json =>
    /^\d+$/.test(String(args[param])) ? null : (args[param] ?? null);

export const ACCOUNTS = { user_name: accountIn('owner'), group_name: accountIn('group') };
export const PLACE = { ...ACCOUNTS, parent: (args: Fields): Json => parentOf(String(args.path)) };
const ENTRIES = { entries: '.file[$path].entries', holds: '.file[$path].holds' };

const about = (fields: Fields): Contract => ({ file: { $path: fields } });
const given = (files: Contract[string]): Contract => ({
  file: files,
  user: { $user_name: { exists: true } },
  group: { $group_name: { exists: true } },
});

const NEW = { let: PLACE, pre: given({ $path: { exists: false }, $parent: FOLDER }) };
const GONE = { params: { path: TEXT }, post: about({ exists: false }), declared_only: true };
const EMPTIED = { $entries: { exists: false } };

/** The contract for taking the place of one of these types. A directory gives way only when it is empty. */
function replacing(...types: string[]): ActionDefinition {
  return {
    let: { ...ACCOUNTS, ...ENTRIES },
    pre: given({ $path: { type: { $in: types } }, ...EMPTIED }),
    guard: '$holds == null',
    refusal: '$path is a directory that holds $holds. Move that away, or declare the directory absent in a run first.',
    declared_only: true,
  };
}

const WRITE = bodies('save_for_writing', 'write_file "${content_file-}"');
const MKDIR = bodies('save_for_directory', 'make_directory');
const LINK = bodies('save_entry', 'write_link');
const REMOVE = bodies('save_entry', 'remove_entry');

export const actions: Record<string, ActionDefinition> = {
  create: {
    description: 'Make a file.',
    params: { ...ATTRIBUTES, ...VALIDATOR, type: only('file'), content: optional(TEXT) },
    ...NEW,
    post: about({ type: '$type', content: '$content', target: null, ...GIVEN }),
    declared_only: true,
    ...WRITE,
  },
  write: {
    description: "Replace a file's content.",
    params: { ...ATTRIBUTES, ...VALIDATOR, content: TEXT },
    let: ACCOUNTS,
    pre: given({ $path: { type: 'file' } }),
    post: about({ content: '$content', ...GIVEN }),
    declared_only: true,
    ...WRITE,
  },
  mkdir: {
    description: 'Make a directory.',
    params: { ...ATTRIBUTES, type: only('directory'), salvage: optional(TEXT) },
    ...NEW,
    post: about({ type: '$type', content: null, target: null, ...GIVEN }),
    ...MKDIR,
  },
  link: {
    description: 'Make a symbolic link.',
    params: { ...OWNERSHIP, target: TEXT },
    ...NEW,
    post: about({ type: 'link', target: '$target', content: null, mode: null, ...OWNED }),
    declared_only: true,
    ...LINK,
  },
  set: {
    description: 'Change the owner, group or mode.',
    params: ATTRIBUTES,
    let: ACCOUNTS,
    pre: given({}),
    guard: '.file[$path] != null',
    refusal: '$path does not exist, and its goal does not say what it is. Add `type`, `content` or `target`.',
    post: about({ exists: true, ...GIVEN }),
    declared_only: true,
    ...bodies('save_attributes; save_capabilities', 'set_attributes'),
  },
  replace_with_file: {
    description: 'Put a file where a link or an empty directory is.',
    params: {
      ...OWNERSHIP,
      ...VALIDATOR,
      type: only('file'),
      content: optional(TEXT),
      mode: optional({ ...TEXT, default: '0644' }),
    },
    ...replacing('link', 'directory'),
    post: about({ type: '$type', content: '$content', target: null, ...GIVEN }),
    ...WRITE,
  },
  replace_with_directory: {
    description: 'Put a directory where a file or a link is.',
    params: {
      ...OWNERSHIP,
      type: only('directory'),
      mode: optional({ ...TEXT, default: '0755' }),
      salvage: optional(TEXT),
    },
    ...replacing('file', 'link'),
    post: about({ type: '$type', content: null, target: null, ...GIVEN }),
    ...MKDIR,
  },
  replace_with_link: {
    description: 'Put a link where a file, another link or an empty directory is.',
    params: { ...OWNERSHIP, type: only('link'), target: TEXT },
    ...replacing('file', 'link', 'directory'),
    post: about({ type: '$type', target: '$target', content: null, mode: null, ...OWNED }),
    ...LINK,
  },
  remove: {
    description: 'Remove anything but a directory.',
    ...GONE,
    pre: about({ type: { $in: ['file', 'link', 'other'] } }),
    ...REMOVE,
  },
  rmdir: {
    description: 'Remove a directory, once what is declared in it has gone.',
    ...GONE,
    let: ENTRIES,
    pre: { file: { $path: { type: 'directory' }, ...EMPTIED } },
    guard: '$holds == null',
    refusal: '$path holds $holds, which Ordain did not write.',
    ...REMOVE,
  },
  remove_tree: {
    description: 'Remove a directory with all that is in it.',
    ...GONE,
    let: ENTRIES,
    pre: { file: { $path: { type: 'directory' }, ...EMPTIED } },
    guard: '$holds != null',
    destroys: true,
    ...bodies('save_tree', 'remove_tree'),
  },
};
