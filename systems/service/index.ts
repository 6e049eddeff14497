import { type ActionDefinition, type Contract, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, FLAG, input, insisting, optional, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';
import { inImage } from './image.ts';

export const about = (fields: Fields): Contract => ({ service: { $name: fields } });

const able = (verb: string): Demand => [
  `.service[$name].cannot_${verb} == null`,
  `"\\($name) \\(.service[$name].cannot_${verb})"`,
];
const obstacle = (verb: string) => readOnly(TEXT, `Why the service manager will not ${verb} it.`);

const ACCOUNTS = { user: '.service[$name].user', group: '.service[$name].group' };
const HAS_ACCOUNTS: Contract = { user: { $user: { exists: true } }, group: { $group: { exists: true } } };

/** The service manager goes by this file, so a service is stopped and disabled before the file is removed. */
const DEFINITION = { defined_in: '.service[$name].defined_in' };
const IS_DEFINED: Contract = { file: { $defined_in: { exists: true } } };

const onChange = (reaction: string): ActionDefinition['params'] => ({
  name: TEXT,
  watch: TEXT,
  on_change: { const: reaction },
});

/** Contracts for the actions by which an implementation follows a declared unit file or script. */
export const DEFINING: Readonly<Record<'reread' | 'load' | 'unload', ActionDefinition>> = {
  reread: {
    description: 'Have the service manager read the changed files of a service.',
    params: { name: TEXT, definition: TEXT },
    ...insisting(),
    pre: about({ exists: true }),
    post: about({ definition: '$definition' }),
    batch: true,
  },
  // `definition` has a value only where a role declares one of the service's files.
  load: {
    description: 'Have the service manager read a new service.',
    params: { name: TEXT, definition: TEXT },
    ...insisting(),
    pre: about({ exists: false }),
    post: about({ definition: '$definition' }),
    declared_only: true,
  },
  unload: {
    description: 'Have the service manager forget a service whose file has gone.',
    params: { name: TEXT },
    ...insisting([['$defined_in != null', '"\\($name) has no file to remove"']], DEFINITION),
    pre: { ...about({ running: false, enabled: false, masked: false }), file: { $defined_in: { exists: false } } },
    post: about({ exists: false }),
    declared_only: true,
  },
};

export const service: SystemDefinition = defineSystem({
  system: 'service',
  description: "A service of the host's service manager.",
  state: {
    properties: {
      running: {
        ...FLAG,
        description: 'Whether it runs. One that waits to be restarted after a crash does not.',
        'x-restore': true,
      },
      enabled: {
        ...FLAG,
        description: 'Whether it starts at boot. `enabled-runtime` and `static` count as not enabled.',
      },
      masked: { ...FLAG, description: 'Whether it is barred from starting. Only `masked: false` lifts a mask.' },
      watch: {
        ...TEXTS,
        description: 'Addresses, with globs. A running service takes up a change in them; a stopped one stays stopped.',
        'x-watch': true,
      },
      on_change: input(
        { enum: ['restart', 'reload'] },
        'How it takes up a change in what it watches. Without it, `restart`.',
      ),
      definition: { ...TEXTS, description: 'The files that define it. Filled in by itself.', 'x-watch': true },
      linked: input({ ...TEXT, readOnly: true }, "An init script's runlevel links, remembered for revocation."),
      defined_in: readOnly(TEXT, 'The file that defines it.'),
      user: readOnly(TEXT, 'The user that it runs as.'),
      group: readOnly(TEXT, 'The group that it runs as.'),
      triggered_by: readOnly(TEXTS, 'The sockets, timers and paths that start it on demand.'),
      cannot_start: obstacle('start'),
      cannot_stop: obstacle('stop'),
      cannot_reload: obstacle('reload'),
      cannot_enable: obstacle('enable'),
      cannot_disable: obstacle('disable'),
      cannot_mask: obstacle('mask'),
    },
  },
  normalize: ({ key, fields }) => ({ key, fields: fields.watch ? { on_change: 'restart', ...fields } : fields }),
  inImage,
  actions: {
    start: {
      params: { name: TEXT, watch: optional(TEXT) },
      ...insisting([able('start')], { ...ACCOUNTS, ...DEFINITION }),
      pre: { ...about({ exists: true, running: false, masked: false }), ...HAS_ACCOUNTS, ...IS_DEFINED },
      post: about({ running: true, watch: '$watch' }),
    },
    stop: {
      params: { name: TEXT, watch: optional(TEXT) },
      ...insisting([able('stop')], DEFINITION),
      pre: { ...about({ running: true }), ...IS_DEFINED },
      post: about({ running: false, watch: '$watch' }),
    },
    restart: {
      params: onChange('restart'),
      ...insisting([able('start'), able('stop')], ACCOUNTS),
      pre: { ...about({ running: true, masked: false }), ...HAS_ACCOUNTS },
      during: about({ running: false }),
      post: about({ watch: '$watch' }),
    },
    reload: {
      params: onChange('reload'),
      ...insisting([able('reload')]),
      pre: about({ running: true }),
      post: about({ watch: '$watch' }),
    },
    skip_restart: {
      description: 'Leave a stopped service stopped: it reads its files when it next starts.',
      params: { name: TEXT, watch: TEXT },
      pre: about({ running: false }),
      post: about({ watch: '$watch' }),
      run: ':',
      undo: ':',
    },
    enable: {
      params: { name: TEXT },
      ...insisting([able('enable')], DEFINITION),
      pre: { ...about({ exists: true, masked: false }), ...IS_DEFINED },
      post: about({ enabled: true }),
    },
    disable: {
      params: { name: TEXT },
      ...insisting([able('disable')], DEFINITION),
      pre: { ...about({ exists: true }), ...IS_DEFINED },
      post: about({ enabled: false }),
    },
    // What the goal says of running and enabled comes first, and so is in both parts of the contract.
    mask: {
      params: { name: TEXT, running: optional(FLAG), enabled: optional(FLAG) },
      ...insisting([able('mask')]),
      pre: about({ masked: false, running: '$running', enabled: '$enabled' }),
      post: about({ masked: true, running: '$running', enabled: '$enabled' }),
      declared_only: true,
    },
    unmask: {
      params: { name: TEXT },
      ...insisting([['.service[$name].defined_in != null', '"\\($name) is masked, and nothing defines it"']]),
      pre: about({ masked: true }),
      post: about({ masked: false }),
      declared_only: true,
    },
  },
});
