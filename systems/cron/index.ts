import { defineSystem, type Schema, type SystemDefinition } from '../../core/definition.ts';
import { hint } from '../file/state.ts';
import { FLAG, input, TEXT, tools } from '../shared/contracts.ts';
import {
  FOLDER_IS_THERE,
  MEMORY,
  PART_OF_FILE_OR_USER,
  partOfText,
  removing,
  setting,
} from '../shared/edits/contracts.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { ANCHORS } from '../shared/edits/placement.ts';
import changeText from './change.sh';
import crontabText from './crontab.sh';
import { editor } from './edit.ts';
import { normalize } from './normalize.ts';
import observeText from './observe.sh';

export const kind: Kind = {
  system: 'cron',
  editor,
  fields: ['job', 'schedule', 'disabled', 'runs_as', 'marked', 'value'],
  sourceOf: ({ inputs: { path, user } }) =>
    typeof path === 'string' ? path : typeof user === 'string' ? `the crontab of ${user}` : undefined,
  sources: { observing: `${crontabText}\n${observeText}`, changing: `${crontabText}\n${changeText}` },
};

const column = (what: string): Schema =>
  input({ type: ['string', 'integer'] }, `${what}, in place of \`schedule\`; else *.`);

const properties = {
  job: { ...TEXT, description: 'The command. cron takes a bare % for a newline: write \\%.', examples: ['true'] },
  schedule: { ...TEXT, description: 'Five columns, or a word such as @daily or @reboot.', examples: ['30 2 * * *'] },
  minute: column('The minutes'),
  hour: column('The hours'),
  day: column('The days of the month'),
  month: column('The months'),
  weekday: column('The days of the week'),
  disabled: { ...FLAG, description: 'The job is commented out.' },
  user: input(TEXT, 'Whose crontab it is in, or as whom it runs if there is a `path`. Without it, root.'),
  path: input(TEXT, "A name in /etc/cron.d, or the path of such a file, in place of the user's crontab."),
  value: { type: ['string', 'integer'], description: 'With this it is a variable of that name, and no job.' },
  variable: input(FLAG, 'It is a variable: needed only to declare one absent.'),
  ...ANCHORS,
  runs_as: { ...TEXT, description: 'The user in the line of a file. Goals set it through `user`.' },
  marked: {
    ...FLAG,
    description: 'False for a job that was written by hand, until it is adopted. Any goal implies true.',
  },
  alike: hint({ type: 'object' }, 'The job that is to go, should it have no marker.'),
  ...MEMORY,
};

const user = 'ordain-example';

export const cron: SystemDefinition = defineSystem({
  system: 'cron',
  description: "A job or a variable, by its name, in a user's crontab or a file of cron.d.",
  ...partOfText(kind, properties, PART_OF_FILE_OR_USER),
  normalize,
  actions: {
    set: {
      description: 'Add, adopt or change a job or a variable.',
      ...setting(kind, properties),
      let: { ...FOLDER_IS_THERE.let, program: ({ path }) => (path === undefined ? 'crontab' : null) },
      pre: { ...FOLDER_IS_THERE.pre, ...tools('$program'), user: { $user: { exists: true } } },
    },
    remove: { description: 'Remove a job with its marker, or a variable.', ...removing(kind, properties) },
  },
  examples: [
    {
      key: 'ordain-example',
      given: { user: { [user]: 'present' } },
      states: [
        { path: '/tmp/ordain-example.cron', user, job: 'true', schedule: '@daily' },
        { path: '/tmp/ordain-example.cron', user, job: 'true', hour: 2, minute: 30, disabled: true },
        { path: '/tmp/ordain-example.cron', user, exists: false },
      ],
    },
  ],
});
