import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { isCanonical } from '../file/path.ts';
import { input, TEXT } from '../shared/contracts.ts';
import { FILE_IS_THERE, MEMORY, partOfText, removing, setting } from '../shared/edits/contracts.ts';
import { IN_FILE } from '../shared/edits/goals.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { ANCHORS } from '../shared/edits/placement.ts';
import { editor } from './edit.ts';
import { normalize } from './normalize.ts';
import { selectorOf } from './selector.ts';

export const kind: Kind = {
  system: 'line',
  editor,
  fields: ['line'],
  remedy: 'give them one `match`, or patterns that do not overlap',
  sourceOf: ({ key, inputs }) => [selectorOf(key, inputs).path].find(isCanonical),
};

const properties = {
  line: { ...TEXT, description: 'The text. One final newline is dropped; an inner one is an error.' },
  ...IN_FILE,
  match: input(
    TEXT,
    'A regular expression. The last line that matches is replaced; with `exists: false`, all are removed.',
  ),
  ...ANCHORS,
  ...MEMORY,
};

const EXAMPLE = '/tmp/ordain-example.conf';

export const line: SystemDefinition = defineSystem({
  system: 'line',
  description: 'One line of a text file whose other lines are left alone.',
  ...partOfText(kind, properties),
  normalize,
  identify: (fields) => fields.line ?? undefined,
  actions: {
    set: { description: 'Add or replace a line.', ...setting(kind, properties), ...FILE_IS_THERE },
    remove: { description: 'Remove every such line.', ...removing(kind, properties) },
  },
  examples: [
    {
      key: 'the port',
      given: { file: { [EXAMPLE]: { content: 'name shop\nlog off\n' } } },
      states: [
        { path: EXAMPLE, match: '^port ', line: 'port 80', after: '^name ' },
        { path: EXAMPLE, match: '^port ', line: 'port 8080' },
        { path: EXAMPLE, match: '^port ', exists: false },
      ],
    },
    { key: 'in a new file', states: [{ path: EXAMPLE, line: 'port 80', create: true }] },
  ],
});
