import {
  type ActionDefinition,
  type Call,
  defineSystem,
  type Schema,
  type SystemDefinition,
} from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { hint } from '../file/state.ts';
import { FLAG, input, insisting, TEXT } from '../shared/contracts.ts';
import { FOLDER_IS_THERE, MEMORY, partOfText, removing, setting } from '../shared/edits/contracts.ts';
import { textIn } from '../shared/edits/goals.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { editor } from './fstab.ts';
import { ENTRY_FIELDS, inImage, normalize } from './normalize.ts';
import { runningIn } from './operations.ts';
import { isBind, SWITCH_FIELDS } from './options.ts';
import { running } from './running.ts';

/** The folders that are made to mount on, and what was mounted there that fstab does not tell. */
function remember(call: Call, siblings: readonly Fields[]): Fields {
  const { volume, missing } = runningIn(call);
  const shared = siblings.map(({ made }) => textIn(made)).find((made) => made !== '' && missing.startsWith(`${made}/`));
  return {
    ...(missing !== '' && call.args.mounted === true && { made: shared ?? missing }),
    ...(volume && !call.before.source && { transient: volume }),
  };
}

export const kind: Kind = { system: 'mount', editor, fields: ENTRY_FIELDS, vital: 'source', live: running, remember };

const lacking = (type: string, description: string): Schema => ({ type: [type, 'null'], description });
const reported = (option: string): Schema =>
  lacking('boolean', `It is mounted with ${option}. Goals set this through \`options\`.`);

const properties = {
  source: { ...lacking('string', 'The device, UUID=, LABEL=, share or folder.'), examples: ['UUID=0a1b2c3d', 'tmpfs'] },
  type: { ...lacking('string', 'The kind of file system, or swap.'), examples: ['ext4', 'tmpfs'] },
  options: {
    ...lacking('string', 'Separated by commas. A new entry without them gets "defaults".'),
    examples: ['noatime,nodev'],
  },
  dump: { ...lacking('integer', "fstab's fifth column."), minimum: 0 },
  pass: { ...lacking('integer', "fstab's sixth column: its turn for fsck."), minimum: 0 },
  mounted: { ...FLAG, description: 'It is mounted, or swapped to. True is implied, unless the options hold noauto.' },
  read_only: reported('ro'),
  nosuid: reported('nosuid'),
  nodev: reported('nodev'),
  noexec: reported('noexec'),
  live: input(FLAG, 'False edits only fstab, and neither mounts nor unmounts.'),
  persist: input(FLAG, 'False leaves fstab alone.'),
  path: input(TEXT, 'The file, in place of /etc/fstab.'),
  transient: hint({ type: 'object' }, 'What to mount where fstab does not say.'),
  nominal: hint(FLAG, 'The goal only unmounts, so it holds where there is nothing at all.'),
  made: hint(TEXT, 'The highest folder that Ordain made to mount on.'),
  ...MEMORY,
};

/** What lies beneath the point is another thing afterwards, so goals on it are decided then. */
const covering = (values: ActionDefinition['let']): ActionDefinition => ({
  ...insisting([], {
    covered: ({ name, live }) => (live !== false && /^\/./.test(textIn(name)) ? textIn(name) : null),
    ...values,
  }),
  disturbs: ['file:$covered'],
});

const bound = ({ source, options, mounted }: Fields): string | null =>
  mounted === true && isBind({ options: textIn(options) }) ? textIn(source) || null : null;

const path = '/tmp/ordain-example.fstab';

export const mount: SystemDefinition = defineSystem({
  system: 'mount',
  only_on: '.system != "Darwin"',
  description: 'A file system by its mount point, or swap by its source: in fstab, and mounted.',
  ...partOfText(kind, properties),
  normalize,
  inImage,
  actions: {
    set: {
      description: 'Write the entry, and mount, remount or unmount.',
      ...setting(kind, properties, [...ENTRY_FIELDS, 'mounted', ...SWITCH_FIELDS]),
      ...covering({ ...FOLDER_IS_THERE.let, bound }),
      pre: { file: { ...FOLDER_IS_THERE.pre.file, $bound: { exists: true } } },
    },
    remove: { description: 'Unmount, and remove the entry.', ...removing(kind, properties), ...covering({}) },
  },
  examples: [
    {
      key: '/tmp/ordain-example-mount',
      given: { file: { '/tmp/ordain-example-mount': { type: 'directory' } } },
      states: [
        { path, source: 'tmpfs', type: 'tmpfs', options: 'size=1m' },
        { path, source: 'tmpfs', type: 'tmpfs', options: 'size=1m,noexec' },
        { path, exists: false },
      ],
    },
  ],
});
