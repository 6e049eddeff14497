import {
  type ActionDefinition,
  type Call,
  defineSystem,
  type Schema,
  type SystemDefinition,
} from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Script } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import fetchText from '../download/fetch.sh';
import { clientsFor, KEYS, REQUEST, requestOf, shown } from '../download/request.ts';
import { ACCOUNTS, FOLDER } from '../file/actions.ts';
import { FLAG, input, optional, TEXT, TEXTS, tools } from '../shared/contracts.ts';
import { ACCOUNTS_EXIST, attributes, HIDDEN, parameters, withdrawing } from '../tree/contracts.ts';
import { treeObserver } from '../tree/observe.ts';
import { expressionOf, patterns } from '../tree/patterns.ts';
import { changing, surveying, treeBodies } from '../tree/scripts.ts';
import differencesText from './differences.sh';
import extractText from './extract.sh';
import { normalize } from './normalize.ts';
import unpackText from './unpack.sh';

const system = 'archive';

const INPUTS = {
  path: input(TEXT, 'The folder to unpack into, where the key is a name. Several archives may share one.'),
  from: input(TEXT, 'An archive on the host, such as a `download`.'),
  ...REQUEST,
  strip_components: input({ type: 'integer', minimum: 0, maximum: 100 }, 'How many leading folders to take off.'),
  include: patterns('Globs for all that is unpacked, as paths are once they are stripped.'),
  exclude: patterns('Globs for what is not unpacked.'),
  preserve: patterns('Globs for files that others may change: those are not drift, and are not replaced once changed.'),
  outside_links: input(FLAG, 'Allow symbolic links that point out of the folder. Nothing is written through them.'),
  as_packed: input(FLAG, "Keep the archive's own owners and modes as tar does, where the goal gives no others."),
  ...attributes('what is unpacked'),
  ...HIDDEN,
};

const PROGRAMS: readonly (readonly [RegExp, string[]])[] = [
  [/\.(zip|jar|war|whl)$/i, ['unzip']],
  [/\.t?gz$/i, ['tar', 'gzip']],
  [/\.(bz2|tbz2?)$/i, ['tar', 'bzip2']],
  [/\.t?xz$/i, ['tar', 'xz']],
  [/\.t?zst$/i, ['tar', 'zstd']],
];

/** What its name says that it needs. The step goes by its first bytes. */
function programsFor({ from, url }: Fields): Json {
  return PROGRAMS.find(([ending]) => ending.test(shown(from ?? url)))?.[1] ?? null;
}

function unpackingScript({ args }: Call): Script {
  const { url, from, strip_components = 0, include, exclude, preserve } = args;
  const call = url !== undefined ? 'unpack_url "$@"' : from !== undefined ? 'unpack_file' : 'unpack_source';
  return {
    text: changing(`${fetchText}\n${extractText}\n${unpackText}\nbegin_step; ${call}`),
    args: url === undefined ? [] : requestOf(args),
    env: {
      shown: url === undefined ? String(from ?? "the role's archive") : shown(url),
      strip: String(strip_components),
      included: expressionOf(include),
      excluded: expressionOf(exclude),
      preserved: expressionOf(preserve),
    },
  };
}

const SAVE_CONTENT = surveying(
  'find_record "$tree_id"; [ ! -f "$record/content" ] || ln "$record/content" "$ORDAIN_SAVED/content"',
);

/** Only an undo knows `sha256` beforehand. So what may watch the archive is decided after it. */
const LATER = { archives: optional(TEXT), sha256: optional(TEXT) };

function unpacking(description: string, params: Record<string, Schema>, content: Json): ActionDefinition {
  return {
    description,
    params: { ...parameters(INPUTS), key: TEXT, path: TEXT, unpacked: TEXT, ...LATER, ...params },
    let: { ...ACCOUNTS, programs: programsFor, clients: clientsFor },
    pre: { file: { $path: FOLDER }, ...ACCOUNTS_EXIST, ...tools('$programs', '$clients') },
    post: { [system]: { $key: { unpacked: '$unpacked', content, archives: '$archives', sha256: '$sha256' } } },
    declared_only: true,
    // An archive's bytes make no diff.
    preview: () => ({ before: '', after: '' }),
    disturbs: ['file:$path', 'directory_tree:$path', 'command', 'service', 'tool', 'output'],
    ...treeBodies(system, unpackingScript, SAVE_CONTENT),
  };
}

/** A tar archive of one empty file, `x`: its name, mode, owner, group, size, time and checksum, and then nothing. */
const ONE_EMPTY_FILE = [
  'x'.padEnd(99, '\0'),
  '0000644',
  '0000000',
  '0000000',
  '00000000000',
  '00000000000',
  '004706',
  ' 0',
]
  .join('\0')
  .padEnd(1536, '\0');
const EXAMPLE = '/tmp/ordain-example-archive';

export const archive: SystemDefinition = defineSystem({
  system,
  description: 'The contents of a tar or zip archive, unpacked into a folder.',
  enumerable: false,
  state: {
    properties: {
      source: { ...input(TEXT, "An archive of the role's, to send."), 'x-source': 'content' },
      ...INPUTS,
      content: { type: ['string', 'null'], description: 'Ordain fills it in, from `source`.', 'x-content': true },
      unpacked: { ...TEXT, description: 'What was unpacked and how, in words. Ordain fills it in.' },
      sha256: {
        ...TEXT,
        description: 'The digest of the archive that was unpacked. Ordain fills it in.',
        'x-follows': ['unpacked', 'content'],
      },
      archives: { ...TEXTS, description: 'The goals that bring `from`.', readOnly: true, 'x-watch': true },
      ...KEYS,
    },
  },
  normalize,
  observe: treeObserver({
    system,
    text: differencesText,
    settings: ({ preserve, owner, group, mode, directory_mode }) => [
      expressionOf(preserve),
      [owner && 'u', group && 'g', mode && 'f', directory_mode && 'd'].join(''),
    ],
    describe: (unpacked, sha256, content) => ({ unpacked, sha256, ...(content && { content }) }),
  }),
  actions: {
    unpack: unpacking('Unpack an archive from the host or from a URL, in the place of an earlier one.', {}, null),
    send: unpacking("Send an archive of the role's, and unpack it.", { content: TEXT }, '$content'),
    withdraw: withdrawing(system, 'Remove what was unpacked, and bring back what it replaced.', SAVE_CONTENT),
  },
  examples: [
    {
      key: EXAMPLE,
      given: {
        command: {
          'ordain-example-archive': {
            run: `tar -cf ${EXAMPLE}.tar -C /etc passwd group`,
            creates: `${EXAMPLE}.tar`,
            undo: `rm ${EXAMPLE}.tar`,
          },
        },
      },
      states: [
        { from: `${EXAMPLE}.tar` },
        { from: `${EXAMPLE}.tar`, exclude: ['group'], mode: '0600' },
        { content: ONE_EMPTY_FILE },
        'absent',
      ],
    },
  ],
});
