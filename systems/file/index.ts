import { digestOf } from '../../core/contents.ts';
import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { actions } from './actions.ts';
import contentText from './content.sh';
import { examples } from './examples.ts';
import insideText from './inside.sh';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';
import { isPrivate } from './privacy.ts';
import { reading } from './scripts.ts';
import { state } from './state.ts';

export const file: SystemDefinition = defineSystem({
  system: 'file',
  description: 'A file, a directory or a symbolic link, by its absolute path.',
  enumerable: false,
  state,
  normalize,
  observe,
  content: reading(contentText),
  inside: insideText,
  confidential: isPrivate,
  kindOf: ({ type }) => (typeof type === 'string' ? type : undefined),
  unclaimed: ({ type }, { user_id, user_uid, user_group, user_gid }) => ({
    ...(type === 'file' && { content: digestOf(''), mode: '0644' }),
    ...(type === 'directory' && { mode: '0755' }),
    owner: user_id ?? null,
    uid: user_uid ?? null,
    group: user_group ?? null,
    gid: user_gid ?? null,
  }),
  actions,
  examples,
});
