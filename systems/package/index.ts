import { type Contract, defineSystem, GoalError, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FLAG, input, optional, readOnly, TEXT, TEXTS } from '../shared/contracts.ts';

const about = (fields: Fields): Contract => ({ package: { $name: fields } });

const SECONDS = { type: 'integer', minimum: 0 } as const;
const SUBJECT = { name: TEXT, lock_timeout: optional(SECONDS) };
const MARKS = { held: optional(FLAG), auto: optional(FLAG) };
const FETCHING = { ...SUBJECT, ...MARKS, sources: optional(TEXT), refresh: optional(FLAG), salvage: optional(TEXT) };
const FETCHED = about({ exists: true, version: '$version', held: '$held', auto: '$auto', sources: '$sources' });

/** A package's scripts may do anything. */
const SWEEPING = {
  declared_only: true,
  batch: true,
  disturbs: ['file', 'user', 'group', 'uid', 'gid', 'user_activity', 'service', 'command', 'tool', 'output', 'debconf'],
} as const;

export const packages: SystemDefinition = defineSystem({
  system: 'package',
  description: "A package of the host's package manager.",
  state: {
    properties: {
      version: { type: ['string', 'null'], description: 'The whole version, as the package manager writes it.' },
      held: { ...FLAG, description: 'Whether upgrades leave it alone.' },
      auto: { ...FLAG, description: 'Whether it counts as a mere dependency. A declared package does not.' },
      sources: { ...TEXTS, description: 'The files that say where packages come from.', 'x-watch': true },
      refresh: input(FLAG, 'Refresh the index before installing it, however new the index is.'),
      start: input(FLAG, 'Let its scripts start services as it is installed.'),
      purge: input(FLAG, 'Remove its configuration with it.'),
      lock_timeout: input(SECONDS, 'How many seconds to wait for another package manager. 120 by default.'),
      declares_hold: { ...input(FLAG, 'Its goal has `held`, and so may change it while it is held.'), readOnly: true },
      salvage: { ...input(TEXT, 'Where the history has the package, for undoing its transaction.'), readOnly: true },
      provider: readOnly(TEXT, 'The installed package that stands for this virtual name.'),
    },
  },
  normalize: ({ key, fields }) => {
    if (fields.exists === false) return { key, fields };
    if (fields.purge) throw new GoalError('`purge` goes with `exists: false`.', { field: 'purge' });
    return { key, fields: { auto: false, ...fields, ...('held' in fields && { declares_hold: true }) } };
  },
  actions: {
    install: {
      description: 'Install a package and what it depends on. Without `start`, it starts nothing.',
      params: { ...FETCHING, version: optional(TEXT), start: optional(FLAG) },
      pre: about({ exists: false }),
      post: FETCHED,
      ...SWEEPING,
    },
    set_version: {
      description: 'Upgrade or downgrade a package. Edited configuration files stay as they are.',
      params: { ...FETCHING, version: TEXT, declares_hold: optional(FLAG) },
      pre: about({ version: { $not: '$version' } }),
      post: FETCHED,
      ...SWEEPING,
    },
    remove: {
      description: 'Remove a package, with the dependencies that Ordain brought and nothing else needs.',
      params: { ...SUBJECT, purge: optional(FLAG) },
      pre: about({ exists: true }),
      post: about({ exists: false }),
      ...SWEEPING,
    },
    mark: {
      description: 'Hold or release a package, or say whether it is a mere dependency.',
      params: { ...SUBJECT, ...MARKS },
      pre: about({ exists: true }),
      post: about({ held: '$held', auto: '$auto' }),
      declared_only: true,
      batch: true,
    },
    refresh: {
      description: 'Refresh the index, as its sources have changed.',
      params: { ...SUBJECT, sources: TEXT },
      pre: about({ exists: true }),
      post: about({ sources: '$sources' }),
      batch: true,
    },
  },
});
