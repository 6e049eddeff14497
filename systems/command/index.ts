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
  run: script('A script, or a program and its arguments.'),
  check: script('Succeeds once the command is done.'),
  undo: script('Reverses the command.'),
  creates: { type: 'string', description: 'A path that exists once the command is done.' },
  env: { type: 'object' },
  user: TEXT,
  cwd: TEXT,
  timeout: { type: ['string', 'number'], description: 'Seconds, or text such as 5m.' },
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
      watch: { ...TEXTS, 'x-watch': true },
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
