import { isUtf8 } from 'node:buffer';
import { mapValues } from '../../core/collections.ts';
import { digestOf } from '../../core/contents.ts';
import {
  type Call,
  type Declared,
  GoalError,
  type Observed,
  type Observer,
  type SystemDefinition,
} from '../../core/definition.ts';
import { isObject } from '../../core/json.ts';
import type { Script } from '../../core/script.ts';
import { type Fields, Unknown } from '../../core/state.ts';
import { insisting } from '../shared/contracts.ts';
import changeText from './change.sh';
import keysText from './keys.sh';
import observeText from './observe.sh';
import { dearmor, fingerprintsOf } from './openpgp.ts';
import { type Paths, pathOf } from './paths.ts';

/** What differs between package managers. */
interface Manager {
  readonly paths: Paths;
  /** The system that says what can be installed. */
  readonly trials: string;
  /** Shell with `accept_binary_key`, `files_changed` and `prove`. */
  readonly text: string;
  /** The definition's text. `options` are the further settings, and `key` is the path of the key if there is one. */
  render(name: string, fields: Fields, options: Record<string, string>, key: string | undefined): string;
}

/** The inputs from which a definition is made. */
const SETTINGS = ['url', 'suites', 'components', 'architectures', 'enabled', 'trusted', 'options'];

export function implementationOf(
  manager: Manager,
): Pick<SystemDefinition, 'normalize' | 'observe' | 'content' | 'actions'> {
  const calling =
    (command: string) =>
    ({ args }: Call): Script => {
      const paths = Object.entries(manager.paths).map(([field, path]) => [`${field}_path`, pathOf(path, args.name)]);
      const texts = ['definition', 'list'].filter(
        (field) => command === 'write_all' && typeof args[field] === 'string',
      );
      const lacking = ['definition', 'list'].filter((field) => args[field] === null);
      const hasNoKey = (args.key === null || args.fingerprint === null) && !args.key && !args.fingerprint;
      return {
        text: [keysText, changeText, manager.text, command].join('\n'),
        env: { ...Object.fromEntries(paths), lacking: [...lacking, ...(hasNoKey ? ['key'] : [])].join(' ') },
        files: Object.fromEntries(texts.map((field) => [`${field}_file`, String(args[field])])),
      };
    };
  const common = {
    ...insisting(),
    disturbs: [manager.trials],
    save: calling('save_all'),
    undo: calling('restore_all'),
  };
  const textOf = ({ list, definition }: Fields): string => `${list ?? ''}${definition ?? ''}`;
  return {
    normalize: (goal) => withDefinition(goal, manager),
    observe: observerOf(manager.paths),
    content: `cat "${pathOf(manager.paths.key, '$1')}"`,
    actions: {
      write: {
        ...common,
        run: calling('write_all'),
        preview: ({ args, before }) => ({ before: textOf(before), after: textOf({ ...before, ...args }) }),
      },
      remove: { ...common, run: calling('remove_all') },
    },
  };
}

function withDefinition({ key: name, fields }: Declared, { paths, render }: Manager): Declared {
  if (fields.exists === false) return { key: name, fields };
  const given = SETTINGS.filter((field) => field in fields);
  if (typeof fields.definition === 'string') {
    if (given.length === 0) return { key: name, fields };
    throw new GoalError(`\`definition\` is the whole file, so \`${given[0]}\` cannot go with it.`, { field: given[0] });
  }
  const options = mapValues(isObject(fields.options) ? fields.options : {}, String);
  const definition = render(
    name,
    fields,
    options,
    fields.key || fields.fingerprint ? pathOf(paths.key, name) : undefined,
  );
  const rest = Object.entries(fields).filter(([field]) => !given.includes(field));
  return { key: name, fields: { ...Object.fromEntries(rest), definition } };
}

function observerOf(paths: Paths): Observer {
  const patterns = Object.values(paths);
  return {
    script: ({ keys, all }) => ({
      text: observeText,
      args: all ? [] : keys.flatMap((name) => patterns.map((pattern) => pathOf(pattern, name))),
      env: { patterns: all ? patterns.join(' ') : '' },
    }),
    *parse(output, request): Iterable<[string, Observed | Unknown]> {
      const records = [...output.toString('latin1').matchAll(/(.*?)\0(.*?)\0/gs)];
      const files = new Map(records.map(([, path = '', text = '']) => [path, Buffer.from(text, 'latin1')]));
      const listed = [...files.keys()].flatMap((path) => /\/([^/]+)\.(?:sources|list|repo)$/.exec(path)?.[1] ?? []);
      for (const name of new Set([...request.keys, ...listed])) {
        const [definition, list, key] = [paths.definition, paths.list, paths.key].map((pattern) =>
          pattern === undefined ? undefined : files.get(pathOf(pattern, name)),
        );
        const texts = [definition, list].filter((text) => text !== undefined);
        if (texts.length === 0 && !key) continue;
        const fields = { definition: definition?.toString(), list: list?.toString() };
        if (texts.every((text) => isUtf8(text)))
          yield [name, { ...fields, ...(key && keyAs(request.wanted(name), key)) }];
        else yield [name, new Unknown('its file is not in UTF-8')];
      }
    },
  };
}

/** A goal names its key by the content, by the fingerprint or by both; what it leaves out is not reported. */
function keyAs(wanted: Fields | undefined, armored: Buffer): Observed {
  const packets = dearmor(armored.toString());
  const { key, fingerprint } = wanted ?? {};
  return {
    // A binary key is armored as it is installed.
    ...((key || !fingerprint) && { key: key === digestOf(packets) ? key : digestOf(armored) }),
    ...((fingerprint || !key) && { fingerprint: fingerprintsOf(packets).join(' ') || null }),
  };
}
