import type { Schema } from '../../core/definition.ts';
import { FLAG, input, TEXT } from '../shared/contracts.ts';

/** An input that no role writes: it reaches revocation through the ledger. */
export const hint = (schema: Schema, description: string): Schema => ({
  ...input(schema, description),
  readOnly: true,
});

/** The inputs with which new content is tried before it replaces the old. */
export const VALIDATION = {
  validate: {
    type: 'string',
    description: 'A script that must accept the new content before it replaces the old. `%s` or `"$1"` is its path.',
    'x-input': true,
    'x-script': true,
  },
  env: {
    type: 'object',
    description: "Variables for `validate`, which gets those of these and of the role's params that it names.",
    'x-input': true,
  },
} as const;

export const OWNERSHIP_FIELDS = {
  owner: {
    type: ['string', 'integer'],
    description: 'A name, which must exist or be declared; or a number, which is compared as `uid`.',
    'x-follows': ['uid'],
  },
  group: {
    type: ['string', 'integer'],
    description: 'A name, which must exist or be declared; or a number, which is compared as `gid`.',
    'x-follows': ['gid'],
  },
  uid: { type: 'integer', minimum: 0, maximum: 4294967294, description: "The owner's number.", 'x-follows': ['owner'] },
  gid: { type: 'integer', minimum: 0, maximum: 4294967294, description: "The group's number.", 'x-follows': ['group'] },
  mode: { type: ['string', 'null'], description: 'Three or four octal digits, in quotes: "0644".' },
} as const;

export const state: Schema = {
  properties: {
    type: {
      enum: ['file', 'directory', 'link', 'other'],
      description: 'Content implies a file, and `target` a link. `file` alone makes an empty file if there is none.',
    },
    content: { type: ['string', 'null'], description: 'The bytes, as text.', 'x-content': true },
    source: {
      type: 'string',
      description: "A file in the role's `files/`, to copy. It is streamed.",
      'x-input': true,
      'x-source': 'content',
    },
    template: {
      type: 'string',
      description: "A file in the role's `templates/`, to render.",
      'x-input': true,
      'x-template': 'content',
    },
    target: { type: ['string', 'null'], description: 'What a link points to, as written.' },
    ...OWNERSHIP_FIELDS,
    ...VALIDATION,
    never_replace: input(
      { enum: ['file', 'directory'] },
      'Refuse a path of this type, or a link to one, instead of replacing it.',
    ),
    resolved: { type: 'string', description: 'Where a link leads that was looked through.', readOnly: true },
    entries: {
      type: 'array',
      items: { type: 'string' },
      description: 'The declared paths inside a directory that is to go.',
      readOnly: true,
      'x-volatile': true,
    },
    holds: {
      type: 'string',
      description: 'What else is in a directory that is to go.',
      readOnly: true,
      'x-volatile': true,
    },
    placeholder: hint(FLAG, 'The goal makes the file, and something else fills it.'),
    itself: hint(FLAG, 'The goal is about a link, not about what it leads to.'),
    salvage: hint(TEXT, 'Where the history has a removed directory, for undoing its transaction.'),
    vouched: hint(TEXT, 'The digest of a setuid or setgid file before Ordain gave it away.'),
  },
};
