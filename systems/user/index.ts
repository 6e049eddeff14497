import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, input, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { actions, PASSWORD } from './actions.ts';
import { ID } from './entries.ts';
import { examples } from './examples.ts';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';

export const user: SystemDefinition = defineSystem({
  system: 'user',
  description: 'An account, by its name.',
  state: {
    properties: {
      uid: { ...ID, description: 'Without it, a new user gets a free one.', examples: [2001] },
      group: { ...TEXT, description: 'The name of the primary group.' },
      groups: { ...TEXTS, description: 'The other groups.', 'x-set': true },
      shell: { ...TEXT, description: 'The login shell.', examples: ['/bin/sh'] },
      home: { ...TEXT, description: 'The home. A change neither moves nor makes a folder.' },
      comment: { ...TEXT, description: 'The GECOS field, which holds the full name.' },
      password: { ...PASSWORD, description: 'A hash, or false for none.' },
      locked: { ...FLAG, description: 'Whether the password is locked.' },
      create_home: input(FLAG, 'Whether a new user gets a home. True, but for a system user.'),
      system: input(FLAG, "Whether a new user gets a uid from the system's range."),
      local: readOnly(FLAG, 'It is in /etc/passwd.'),
    },
  },
  normalize,
  observe,
  actions,
  examples,
});
