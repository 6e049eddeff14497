import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FOLDER, VALIDATOR } from '../file/actions.ts';
import { parentOf } from '../file/path.ts';
import { hint, VALIDATION } from '../file/state.ts';
import { FLAG, input, optional, TEXT } from '../shared/contracts.ts';
import { bodies } from './bodies.ts';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';

const WHICH = {
  name: TEXT,
  path: TEXT,
  match: optional(TEXT),
  memory: optional({ type: 'object' }),
  ...VALIDATOR,
};

export const line: SystemDefinition = defineSystem({
  system: 'line',
  description: 'One line of a text file whose other lines are left alone.',
  enumerable: false,
  part_of: { system: 'file', key: 'path', fields: ['content'] },
  state: {
    properties: {
      line: TEXT,
      path: input(TEXT, 'The file.'),
      match: input(TEXT, 'A regular expression for the line to replace, or the lines to remove.'),
      before: input(TEXT, 'A new line goes before the first line that matches this; BOF is the top.'),
      after: input(TEXT, 'A new line goes after the last line that matches this.'),
      create: input(FLAG, 'Make the file if it is missing.'),
      ...VALIDATION,
      memory: hint({ type: 'object' }, 'Where the line was.'),
    },
  },
  normalize,
  observe,
  identify: (fields) => fields.line ?? undefined,
  actions: {
    set: {
      description: 'Add or replace a line.',
      params: {
        ...WHICH,
        line: TEXT,
        before: optional(TEXT),
        after: optional(TEXT),
        create: optional(FLAG),
      },
      let: {
        whole: (args) => (args.create ? null : String(args.path)),
        folder: (args) => (args.create ? parentOf(String(args.path)) : null),
      },
      pre: { file: { $whole: { type: { $in: ['file', 'link'] } }, $folder: FOLDER } },
      post: { line: { $name: { line: '$line' } } },
      declared_only: true,
      ...bodies,
    },
    remove: {
      description: 'Remove every such line.',
      params: WHICH,
      pre: { line: { $name: { exists: true } } },
      post: { line: { $name: { exists: false } } },
      declared_only: true,
      ...bodies,
    },
  },
});
