import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, input, TEXT } from '../shared/contracts.ts';
import { FILE_IS_THERE, MEMORY, partOfText, removing, setting } from '../shared/edits/contracts.ts';
import { IN_FILE } from '../shared/edits/goals.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { ANCHORS } from '../shared/edits/placement.ts';
import { editor } from './edit.ts';
import { normalize } from './normalize.ts';

export const kind: Kind = {
  system: 'block',
  editor,
  fields: ['block', 'marked'],
  remedy: 'give them different markers',
};

const properties = {
  block: { ...TEXT, description: 'The lines between the markers.', examples: ['10.0.0.2 db\n10.0.0.3 cache\n'] },
  ...IN_FILE,
  marker: input(TEXT, 'The marker lines, with {mark} for the word that differs. Without it, "# {mark} ORDAIN NAME".'),
  marker_begin: input(TEXT, 'That word in the first marker, in place of BEGIN.'),
  marker_end: input(TEXT, 'That word in the last marker, in place of END.'),
  ...ANCHORS,
  prepend_newline: input(FLAG, 'A new block gets an empty line above it.'),
  append_newline: input(FLAG, 'A new block gets an empty line below it.'),
  marked: {
    ...FLAG,
    description: "False for Ansible's block without a name, until it is taken over. Any goal implies true.",
  },
  ...MEMORY,
};

const path = '/tmp/ordain-example.conf';

export const block: SystemDefinition = defineSystem({
  system: 'block',
  description: 'Lines between two markers, in a text file whose other lines are left alone.',
  ...partOfText(kind, properties),
  normalize,
  actions: {
    set: { description: 'Add or replace a block.', ...setting(kind, properties), ...FILE_IS_THERE },
    remove: { description: 'Remove a block and its markers.', ...removing(kind, properties) },
  },
  examples: [
    {
      key: 'ordain-example',
      given: { file: { [path]: { content: 'first\n' } } },
      states: [
        { path, block: 'one\ntwo\n' },
        { path, block: 'three\n' },
        { path, exists: false },
      ],
    },
  ],
});
