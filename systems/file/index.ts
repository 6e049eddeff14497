import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { actions } from './actions.ts';
import contentText from './content.sh';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';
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
  actions,
});
