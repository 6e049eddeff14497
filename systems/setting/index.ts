import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { hint } from '../file/state.ts';
import { FLAG, input, TEXT } from '../shared/contracts.ts';
import { FILE_IS_THERE, MEMORY, partOfText, removing, setting as setter } from '../shared/edits/contracts.ts';
import { IN_FILE } from '../shared/edits/goals.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { editor } from './edit.ts';
import { normalize } from './normalize.ts';

export const kind: Kind = { system: 'setting', editor, fields: ['value'], bare: { value: null } };

const properties = {
  value: {
    description: 'In JSON and YAML, any value. Else text; a list repeats the key, and null writes it alone.',
    examples: ['on', 8080],
  },
  ...IN_FILE,
  format: input(
    { enum: ['ini', 'key_value', 'json', 'yaml'] },
    "Needed where the file's name or a `section` does not tell.",
  ),
  section: input(TEXT, 'The INI section, or the Match or Host line of an SSH file. Without it, the top of the file.'),
  key: input(
    { type: ['string', 'array'], items: { type: ['string', 'integer'] } },
    "In place of the goal's name. In JSON and YAML a path: a.b.c, or a list of names.",
  ),
  separator: input(TEXT, 'What a new line has between key and value. Without it, as the other lines have.'),
  exclusive: input(FLAG, 'False makes it one value among others of a repeated key.'),
  ignore_case: input(FLAG, "Keys and sections are found in either case. SSH's files imply it for keys."),
  whole_section: input(FLAG, 'With `exists: false`, the section goes with all its keys.'),
  among: hint(TEXT, 'That one value.'),
  ...MEMORY,
};

const path = '/tmp/ordain-example.ini';

export const setting: SystemDefinition = defineSystem({
  system: 'setting',
  description: 'One key of an INI, `key value`, JSON or YAML file, the rest of which is left as it is.',
  ...partOfText(kind, properties),
  normalize,
  actions: {
    set: { description: 'Add a key, or change its value.', ...setter(kind, properties), ...FILE_IS_THERE },
    remove: { description: 'Remove a key.', ...removing(kind, properties) },
  },
  examples: [
    {
      key: 'port',
      given: { file: { [path]: { content: '[shop]\nname = shop\n' } } },
      states: [
        { path, section: 'shop', value: 8080 },
        { path, section: 'shop', value: 8081 },
        { path, section: 'shop', exists: false },
      ],
    },
  ],
});
