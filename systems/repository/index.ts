import {
  type ActionDefinition,
  type Declared,
  defineSystem,
  GoalError,
  type SystemDefinition,
} from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FLAG, input, optional, TEXT, TEXTS } from '../shared/contracts.ts';

const TEXT_OR_NONE = { type: ['string', 'null'] } as const;
const FINGERPRINTS = { type: ['string', 'array', 'null'], items: TEXT } as const;

/** What was there before Ordain goes back whether or not it still works. */
const COMMON: ActionDefinition = { declared_only: true, remember: () => ({ verify: false }) };

export const repository: SystemDefinition = defineSystem({
  system: 'repository',
  description: 'A source of packages and the key that signs it, by the name of its file.',
  precedes: ['package'],
  state: {
    properties: {
      url: input(TEXT, 'Where it is.'),
      suites: input(TEXTS, 'For apt: the releases, such as bookworm; or ["./"] for a flat repository.'),
      components: input(TEXTS, 'For apt: the parts of each suite, such as main.'),
      architectures: input(TEXTS, "For apt: the architectures to fetch. By default, the host's."),
      enabled: input(FLAG, 'Whether packages come from it. True by default.'),
      trusted: input(FLAG, 'Install from it without checking signatures.'),
      options: input(
        { type: 'object', additionalProperties: { type: ['string', 'integer'] } },
        "Further settings, under the package manager's own names.",
      ),
      definition: { ...TEXT_OR_NONE, description: 'The whole text of its file, in place of `url` and the settings.' },
      list: { ...TEXT_OR_NONE, description: 'For apt: the text of NAME.list, which gives way to the definition.' },
      key: { ...TEXT_OR_NONE, description: 'The public key that signs it, in ASCII armor.', 'x-content': true },
      key_file: { ...input(TEXT, "A file of the role's that holds the key."), 'x-source': 'key' },
      key_url: input(TEXT, 'Where the host downloads the key. It needs `fingerprint`.'),
      fingerprint: { ...FINGERPRINTS, description: "The key's whole fingerprint; of several keys, a list of all." },
      verify: input(FLAG, 'Fetch its index when it is written, and fail if that does. True by default.'),
      salvage: { ...input(TEXT, 'Where the history has the key, for undoing its transaction.'), readOnly: true },
    },
  },
  normalize,
  actions: {
    write: {
      description: 'Write a repository and its key, and fetch its index to prove them.',
      params: {
        name: TEXT,
        definition: optional(TEXT_OR_NONE),
        list: optional(TEXT_OR_NONE),
        key: optional(TEXT_OR_NONE),
        fingerprint: optional(TEXT_OR_NONE),
        key_url: optional(TEXT),
        verify: optional(FLAG),
        salvage: optional(TEXT),
      },
      post: {
        repository: {
          $name: { exists: true, definition: '$definition', list: '$list', key: '$key', fingerprint: '$fingerprint' },
        },
      },
      ...COMMON,
    },
    remove: {
      description: 'Remove a repository and its key. The packages that came from it stay.',
      params: { name: TEXT },
      pre: { repository: { $name: { exists: true } } },
      post: { repository: { $name: { exists: false } } },
      ...COMMON,
    },
  },
});

function normalize({ key: name, fields }: Declared): Declared {
  if (!/^\w[\w.-]{0,127}$/.test(name)) {
    const hint = 'It names a file, and has letters, digits and _ . - only. The address goes in `url`.';
    throw new GoalError(`${JSON.stringify(name)} cannot be the name of a repository.`, { hint });
  }
  if (fields.exists === false) return { key: name, fields };
  checkSettings(fields);
  const { key = null, key_url, fingerprint = null, trusted } = fields;
  if (key !== null && key_url !== undefined)
    throw new GoalError('A repository has one of `key`, `key_file` and `key_url`.', { field: 'key_url' });
  if (key_url !== undefined && !/^(https?|file):\/[^\s"\\]+$/.test(String(key_url)))
    throw new GoalError('`key_url` must be an https, http or file URL.', { field: 'key_url' });
  if (key_url !== undefined && fingerprint === null) {
    const hint = "Take it from the publisher's instructions. `gpg --show-keys FILE` shows a key's.";
    throw new GoalError('A key that is downloaded needs its `fingerprint`.', { field: 'key_url', hint });
  }
  if (fingerprint !== null && key === null && key_url === undefined)
    throw new GoalError('`fingerprint` goes with `key`, `key_file` or `key_url`.', { field: 'fingerprint' });
  if (trusted && (key !== null || key_url !== undefined))
    throw new GoalError('With `trusted: true` the key would not be checked: leave one out.', { field: 'trusted' });
  const fingerprints = fingerprint === null ? null : canonicalFingerprints([fingerprint].flat().map(String));
  return { key: name, fields: { list: null, ...fields, key, fingerprint: fingerprints } };
}

/** Nothing may add a line to the definition. */
function checkSettings(fields: Fields): void {
  if (fields.url !== undefined && !/^[a-z][a-z0-9+.-]*:\S+$/.test(String(fields.url))) {
    const hint = 'It starts with a scheme, such as https:, and has no white space.';
    throw new GoalError(`${JSON.stringify(fields.url)} is not a URL.`, { field: 'url', hint });
  }
  for (const [option, value] of Object.entries(fields.options ?? {})) {
    if (!/^[A-Za-z][\w-]*$/.test(option) || /[\0\r\n]/.test(String(value)))
      throw new GoalError(`The option ${JSON.stringify(option)} needs a plain name, and one line.`, {
        field: 'options',
      });
  }
}

/** In capitals, sorted, and joined by spaces. */
function canonicalFingerprints(written: readonly string[]): string {
  const all = written.map((text) => text.replace(/^0x|\s/g, '').toUpperCase());
  if (all.length === 0 || all.some((text) => !/^([0-9A-F]{40}|[0-9A-F]{64})$/.test(text))) {
    const hint = 'It has 40 or 64 hex digits. A shorter key id can be forged.';
    throw new GoalError(`${JSON.stringify(written.join(', '))} is not a fingerprint.`, { field: 'fingerprint', hint });
  }
  return [...new Set(all)].sort().join(' ');
}
