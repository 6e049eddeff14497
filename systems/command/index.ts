import { mapValues } from '../../core/collections.ts';
import { type ActionDefinition, type Contract, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FOLDER } from '../file/actions.ts';
import { optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { normalize } from './normalize.ts';
import { observe } from './observe.ts';
import { body, isGuarded } from './programs.ts';

const PROGRAM = { type: ['string', 'array'], items: { type: ['string', 'number'] }, minItems: 1 };
const script = (description: string) => ({ ...PROGRAM, description, 'x-script': true });

const INPUTS = {
  run: script('A script for `sh -eu`, never rendered; or a list, which is a program and its rendered arguments.'),
  check: script('Succeeds once the command is done. It also runs for `plan`, so it must change nothing.'),
  undo: script('Reverses it. Without this the step is irreversible, and revocation lists it as kept.'),
  creates: {
    type: 'string',
    description: 'In place of `check`: a path that exists once it is done, absolute or relative to `cwd`. No globs.',
  },
  env: {
    type: 'object',
    description: "Variables for all its scripts, over the role's params. They are in no process's arguments.",
  },
  user: {
    ...TEXT,
    description:
      'Whom to run as; it must exist or be declared. Root switches with `runuser` or `su`, others with `sudo -n`.',
  },
  cwd: { ...TEXT, description: 'The working directory, made if it is missing. Without it, `/`.' },
  timeout: {
    type: ['string', 'number'],
    description: 'Seconds, or `90s`, `5m`, `1h`. Without it, an hour for `run` and `undo`, and 30 s for `check`.',
  },
};

const PARAMS = { name: TEXT, ...mapValues(INPUTS, ({ type }) => optional({ type })) };
const REQUIRED = { type: PROGRAM.type };

const when = (exists: boolean): Contract => ({
  command: { $name: { exists } },
  user: { $user: { exists: true } },
  file: { $cwd: FOLDER },
});

/** `save` asks for the folder in which a step marks that it began. */
const COMMON: ActionDefinition = { declared_only: true, save: ':' };
const lacksUndo = (args: Fields): boolean => args.undo === undefined;

const MARK = '/tmp/ordain-example.mark';
const MARKING = { run: `touch ${MARK}`, creates: MARK, undo: `rm -f ${MARK}` };

export const command: SystemDefinition = defineSystem({
  system: 'command',
  description: 'A script that runs until a check says that it is done, or when something that it watches changes.',
  enumerable: false,
  state: {
    properties: {
      ...mapValues(INPUTS, (schema) => ({ ...schema, 'x-input': true })),
      watch: {
        ...TEXTS,
        description: 'Addresses, with globs. The command runs after them, whenever they change.',
        'x-watch': true,
      },
    },
  },
  normalize,
  observe,
  examples: [{ key: 'leave a mark', states: [MARKING, { ...MARKING, exists: false }] }],
  actions: {
    run: {
      description: 'Run a command that is not done.',
      ...COMMON,
      params: { ...PARAMS, run: REQUIRED, watch: optional(TEXT) },
      pre: when(false),
      post: { command: { $name: { exists: true, watch: '$watch' } } },
      run: (call) => body(call.args.watch === undefined ? 'perform_if_needed' : 'perform', 'run')(call),
      undo: body('reverse', 'undo'),
      irreversible: lacksUndo,
    },
    rerun: {
      description: 'Run a command again, as something that it watches has changed.',
      ...COMMON,
      params: { ...PARAMS, run: REQUIRED, watch: TEXT },
      pre: when(true),
      post: { command: { $name: { watch: '$watch' } } },
      run: body('perform', 'run'),
      // One that was done before must be done afterwards, with what it watches as it was.
      undo: (call) => body('reverse', isGuarded(call.args) ? 'run' : 'undo')(call),
      irreversible: lacksUndo,
    },
    revert: {
      description: "Run a command's undo.",
      ...COMMON,
      params: { ...PARAMS, undo: REQUIRED },
      pre: when(true),
      post: { command: { $name: { exists: false } } },
      run: body('perform', 'undo'),
      undo: body('reverse', 'run'),
      irreversible: (args) => args.run === undefined,
    },
  },
});
