import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import accountText from '../shared/account.sh';
import { FLAG, input, TEXT } from '../shared/contracts.ts';
import {
  FOLDER_IS_THERE,
  MEMORY,
  PART_OF_FILE_OR_USER,
  partOfText,
  removing,
  setting,
} from '../shared/edits/contracts.ts';
import { textIn } from '../shared/edits/goals.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { editor } from './edit.ts';
import { normalize } from './normalize.ts';
import observeText from './observe.sh';

export const kind: Kind = {
  system: 'authorized_key',
  editor,
  fields: ['key', 'options', 'comment'],
  remedy: 'list the key in the exclusive goal, or drop `exclusive`',
  sourceOf: ({ inputs: { user, path } }) => (typeof user === 'string' ? `${user}:${textIn(path)}` : undefined),
  sources: { observing: `${accountText}\n${observeText}` },
};

const IS_KNOWN = '.user[$resident].uid != null and .user[$resident].locked != ""';

// Of all zeros: nobody has its private key.
const key = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`;
const user = 'ordain-example';

const properties = {
  user: input(TEXT, 'Whose key it is.'),
  key: {
    type: ['string', 'array'],
    items: TEXT,
    description: 'The line of a .pub file, with or without options. With `exclusive`, several lines or a list.',
  },
  options: { ...TEXT, description: 'As sshd reads them; "" for none.', examples: ['from="10.0.0.1,10.0.0.2",no-pty'] },
  comment: { ...TEXT, description: 'In place of the comment in `key`.' },
  exclusive: input(FLAG, 'These keys are the only ones in the file.'),
  path: input(TEXT, "The file, in place of .ssh/authorized_keys in the user's home."),
  ...MEMORY,
};

export const authorizedKey: SystemDefinition = defineSystem({
  system: 'authorized_key',
  description: 'A public key with which a user may log in over SSH.',
  ...partOfText(kind, properties, PART_OF_FILE_OR_USER),
  normalize,
  actions: {
    set: {
      description: 'Add a key, or change its options or comment.',
      ...setting(kind, properties),
      let: {
        ...FOLDER_IS_THERE.let,
        resident: ({ user, path }) => (path === undefined ? (user ?? null) : null),
        // A new user's home may come along. Reading fields that are unknown until then makes the key wait and see.
        home: `if $resident and ${IS_KNOWN} then .user[$resident].home else null end`,
      },
      pre: { ...FOLDER_IS_THERE.pre, user: { $user: { exists: true } } },
      guard: '$home == null or .file[$home] != null',
      refusal: 'the home of $user, $home, does not exist. Declare it as a directory, or give the key a `path`.',
    },
    remove: { description: 'Remove every line that has the key.', ...removing(kind, properties) },
  },
  examples: [
    {
      key: 'ordain-example',
      given: { user: { [user]: 'present' } },
      states: [
        { user, key },
        { user, key, options: 'restrict' },
        { user, key, exists: false },
      ],
    },
  ],
});
