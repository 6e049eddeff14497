import { digestOf } from '../../core/contents.ts';
import {
  type ActionDefinition,
  type Call,
  type Contract,
  type Declared,
  defineSystem,
  GoalError,
  type SystemDefinition,
} from '../../core/definition.ts';
import type { Script } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import { ATTRIBUTES, FOLDER, GIVEN, PLACE, VALIDATOR } from '../file/actions.ts';
import { file } from '../file/index.ts';
import { normalize as normalizeFile } from '../file/normalize.ts';
import { LIBRARY, variablesOf } from '../file/scripts.ts';
import { hint, OWNERSHIP_FIELDS, VALIDATION } from '../file/state.ts';
import { FLAG, input, readOnly, TEXT, tools } from '../shared/contracts.ts';
import { ACCOUNTS_EXIST, parameters } from '../tree/contracts.ts';
import downloadText from './download.sh';
import fetchText from './fetch.sh';
import { observe } from './observe.ts';
import { expectedOf } from './origin.ts';
import { canonicalRequest, clientsFor, isPinned, KEYS, REQUEST, requestOf, shown } from './request.ts';

function normalize({ key, fields }: Declared): Declared {
  if (fields.exists === false) return normalizeFile({ key, fields });
  if (fields.content !== undefined) {
    throw new GoalError("A download's content follows from its checksum.", { field: 'content' });
  }
  const request = canonicalRequest(fields);
  if (fields.force && isPinned(request.checksum)) {
    throw new GoalError('With a checksum there is nothing newer to look for.', { field: 'force', hint: 'Remove it.' });
  }
  const { key: path, fields: all } = normalizeFile({ key, fields: { ...fields, content: expectedOf(request) } });
  const { type: _, ...own } = all;
  return { key: path, fields: { ...own, ...request } };
}

/** The scripts are those of `file`, and so is what they take. */
function bodies(save: string, run: string, args?: (fields: Fields) => string[]): ActionDefinition {
  const body =
    (text: string, withArgs = false) =>
    (call: Call): Script => {
      const { content = '', ...before } = call.before;
      // The name of a request is no digest.
      const known = {
        ...before,
        ...(before.exists && { type: 'file' }),
        content: /-/.test(`${content}`) ? '' : content,
      };
      return { text, env: variablesOf({ ...call, before: known }), args: withArgs ? args?.(call.args) : [] };
    };
  return {
    declared_only: true,
    save: body(`${LIBRARY.save}\n${save}`),
    run: body(`${LIBRARY.run}\n${fetchText}\n${downloadText}\n${run}`, true),
    undo: body(`${LIBRARY.undo}\n${downloadText}\nforget_origin; restore`),
    remember: (): Fields => ({ returning: 'yes' }),
  };
}

const about = (fields: Fields): Contract => ({ download: { $path: fields } });
const IN_PLACE = { file: { $parent: FOLDER }, ...ACCOUNTS_EXIST };

const EXAMPLE = '/tmp/ordain-example-download';

export const download: SystemDefinition = defineSystem({
  system: 'download',
  description: 'A file that the host fetches from a URL, by its absolute path.',
  enumerable: false,
  state: {
    properties: {
      ...REQUEST,
      force: input(FLAG, 'Without a pinned checksum: ask the server in every run whether the file is still the same.'),
      ...OWNERSHIP_FIELDS,
      ...VALIDATION,
      content: { ...TEXT, description: 'Ordain fills it in, from the checksum.', 'x-content': true },
      resolved: readOnly(TEXT, 'Where a link leads that was looked through.'),
      ...KEYS,
      returning: hint(TEXT, 'The goal brings back what was there before.'),
    },
  },
  normalize,
  observe,
  content: file.content,
  unclaimed: (resource, facts) => {
    const { content: _, ...others } = file.unclaimed?.({ ...resource, type: 'file' }, facts) ?? {};
    return others;
  },
  actions: {
    fetch: {
      description: 'Download a file, verify it, and only then put it in place.',
      params: { ...ATTRIBUTES, ...VALIDATOR, ...parameters(REQUEST), url: TEXT, checksum: TEXT },
      let: { ...PLACE, expected: expectedOf, clients: clientsFor },
      pre: { ...IN_PLACE, ...tools('$clients') },
      post: about({ content: '$expected', ...GIVEN }),
      disturbs: ['file:$path', 'command', 'tool', 'output'],
      preview: ({ args }) => ({ before: '', after: `(from ${shown(args.url)})\n` }),
      ...bodies('save_for_writing', 'download "$@"', requestOf),
    },
    set: {
      description: 'Change the owner, group or mode.',
      params: ATTRIBUTES,
      let: PLACE,
      pre: { ...about({ exists: true }), ...ACCOUNTS_EXIST },
      post: about(GIVEN),
      ...bodies('save_attributes; save_capabilities', 'set_attributes'),
    },
    put_back: {
      description: 'Bring back the file that a download replaced.',
      params: { ...ATTRIBUTES, content: TEXT, returning: TEXT },
      let: PLACE,
      pre: IN_PLACE,
      post: about({ content: '$content', ...GIVEN }),
      ...bodies('save_for_writing', 'write_file "$content_file"'),
    },
    remove: {
      description: 'Remove the file.',
      params: { path: TEXT },
      pre: about({ exists: true }),
      post: about({ exists: false }),
      ...bodies('save_entry', 'remove_entry'),
    },
  },
  examples: [
    {
      key: EXAMPLE,
      given: { file: { [`${EXAMPLE}.source`]: { content: 'one\n' } } },
      states: [
        { url: `file://${EXAMPLE}.source`, checksum: `sha256:${digestOf('one\n')}` },
        { url: `file://${EXAMPLE}.source`, checksum: `sha256:${digestOf('one\n')}`, mode: '0600' },
        'absent',
      ],
    },
  ],
});
