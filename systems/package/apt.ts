import {
  type ActionDefinition,
  type Body,
  type Call,
  type Declared,
  defineSystem,
  GoalError,
  type SystemDefinition,
} from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, insisting } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import changeText from './change.sh';
import commonText from './common.sh';
import journalText from './journal.sh';
import { observe } from './observe.ts';
import salvageText from './salvage.sh';
import undoText from './undo.sh';

const LOCK_TIMEOUT = 120;
const SOURCES = ['sources.list*', 'preferences*', 'trusted.gpg*', 'keyrings/*'].map((name) => `file:/etc/apt/${name}`);

const specOf = ({ name, version }: Fields): string => (version === undefined ? `${name}` : `${name}=${version}`);

/** The function gets each package as NAME[=VERSION], and the names to mark or purge in variables. */
function calling(text: string, call: string): Body {
  return (...calls: Call[]) => {
    const all = calls.map(({ args }) => args);
    const those = (param: string, value: boolean): string =>
      all.flatMap((args) => (args[param] === value ? String(args.name) : [])).join(' ');
    const timeouts = all.flatMap((args) => (typeof args.lock_timeout === 'number' ? args.lock_timeout : []));
    return {
      text: `${commonText}\n${journalText}\n${text}\n${call} "$@"`,
      args: all.map(specOf),
      env: {
        to_hold: those('held', true),
        to_release: those('held', false),
        to_auto: those('auto', true),
        to_manual: those('auto', false),
        to_purge: those('purge', true),
        salvages: [...new Set(all.flatMap((args) => args.salvage ?? []))].join(' '),
        must_refresh: String(all.some((args) => args.refresh === true || args.sources !== undefined)),
        lock_timeout: String(timeouts.length > 0 ? Math.max(...timeouts) : LOCK_TIMEOUT),
      },
    };
  };
}

/** What must be saved is known only once apt has chosen what to do, so the run saves it, and `save` only asks for the folder. */
const bodies = (call: string): ActionDefinition => ({
  save: ':',
  run: calling(`${changeText}\n${salvageText}`, call),
  undo: calling(undoText, 'undo_packages'),
});

const trial = (field: string): string => `.apt_trial[$trial].${field}`;
const ALLOWED: Demand = [`${trial('refusal')} == null`, `"\\($trial): \\(${trial('refusal')})"`];
const AVAILABLE: Demand = [
  `${trial('unavailable')} == null or $refreshes or $is_saved or ${trial('index_is_current')} != true`,
  `"\\($trial): \\(${trial('unavailable')}). The index is current; if a step changes the sources, set \`refresh: true\`"`,
];
const REAL: Demand = [
  '.package[$name].provider == null',
  '"\\($name) is a virtual name, which \\(.package[$name].provider) provides: declare that"',
];
/** It reads the trial, which no step changes: releasing the hold must not be a way round it. */
const NOT_HELD: Demand = [
  `${trial('is_held')} != true or $declares_hold == true`,
  '"\\($name) is held at \\(.package[$name].version); to change it, say `held: true` or `held: false` beside the version"',
];

/** Whatever apt would remove on the way must be declared absent. */
const ALONE = { package: { $displaces: { exists: false } } };

function fetching(demands: readonly Demand[]): ActionDefinition {
  return {
    ...insisting([...demands, ALLOWED, AVAILABLE], {
      trial: (args) => `install ${specOf(args)}`,
      refreshes: ({ refresh, sources }) => refresh === true || sources !== undefined,
      is_saved: ({ salvage }) => salvage !== undefined,
      displaces: trial('displaces'),
    }),
    pre: ALONE,
    ...bodies('install_packages'),
  };
}

export const apt: SystemDefinition = defineSystem({
  system: 'apt',
  implements: 'package',
  platform: '.pkg_mgr == "apt"',
  normalize,
  observe,
  actions: {
    install: fetching([]),
    set_version: fetching([REAL, NOT_HELD]),
    remove: {
      ...insisting([ALLOWED], {
        trial: ({ name, purge }) => `${purge ? 'purge' : 'remove'} ${name}`,
        displaces: trial('displaces'),
        takes_along: trial('takes_along'),
        deletes: trial('deletes'),
      }),
      pre: ALONE,
      post: { package: { $takes_along: { exists: false } } },
      preview: ({ args }) => ({
        before: linesOf(args.deletes),
        after: '',
      }),
      ...bodies('remove_packages'),
    },
    mark: { ...insisting([REAL]), ...bodies('mark_packages') },
    refresh: { ...insisting(), run: calling(changeText, 'refresh_index'), undo: ':' },
  },
});

function normalize({ key, fields }: Declared): Declared {
  // To apt-get, a final "-" means "remove".
  if (!/^[a-z0-9][a-z0-9+.-]*[a-z0-9+.](:[a-z0-9]+(-[a-z0-9]+)*)?$/.test(key)) {
    const hint = key.includes('=')
      ? 'Give the version in `version`.'
      : 'It has lower-case letters, digits and + . - only.';
    throw new GoalError(`${JSON.stringify(key)} cannot be the name of a package.`, { hint });
  }
  if (typeof fields.version === 'string' && !/^\d([\w.+~:-]*[\w.+~])?$/.test(fields.version)) {
    const hint = 'Give the whole version, as `apt-cache policy` shows it.';
    throw new GoalError(`${JSON.stringify(fields.version)} is not a version.`, { field: 'version', hint });
  }
  return { key, fields: fields.exists === false ? fields : { sources: SOURCES, ...fields } };
}
