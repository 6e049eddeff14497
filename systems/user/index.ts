import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, input, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { actions, PASSWORD } from './actions.ts';
import { ID } from './entries.ts';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';

export const user: SystemDefinition = defineSystem({
  system: 'user',
  description: 'An account, by its name.',
  state: {
    properties: {
      uid: ID,
      group: { ...TEXT, description: 'The name of the primary group.' },
      groups: { ...TEXTS, description: 'The other groups.', 'x-set': true },
      shell: TEXT,
      home: TEXT,
      comment: TEXT,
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
});
