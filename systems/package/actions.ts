import type { ActionDefinition, Body, Call } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, insisting } from '../shared/contracts.ts';
import { linesOf } from '../shared/output.ts';
import journalText from './journal.sh';
import lockText from './lock.sh';
import recordsText from './records.sh';

export const LOCK_TIMEOUT = 120;

/** What differs between package managers. */
interface Manager {
  /** The system that says what a change would do. */
  readonly trials: string;
  /** Shell with install_packages, remove_packages, mark_packages and refresh_index. */
  readonly change: string;
  /** Shell with undo_packages. */
  readonly undo: string;
}

const specOf = ({ name, version }: Fields): string => (version === undefined ? `${name}` : `${name}=${version}`);

/** The function gets each package as NAME[=VERSION], and the names to mark or purge in variables. */
function calling(text: string, call: string): Body {
  return (...calls: Call[]) => {
    const all = calls.map(({ args }) => args);
    const those = (param: string, value: boolean): string =>
      all.flatMap((args) => (args[param] === value ? String(args.name) : [])).join(' ');
    const timeouts = all.flatMap((args) => (typeof args.lock_timeout === 'number' ? args.lock_timeout : []));
    return {
      text: [recordsText, lockText, journalText, text, `${call} "$@"`].join('\n'),
      args: all.map(specOf),
      env: {
        to_hold: those('held', true),
        to_release: those('held', false),
        to_auto: those('auto', true),
        to_manual: those('auto', false),
        to_purge: those('purge', true),
        salvages: [...new Set(all.flatMap((args) => args.salvage ?? []))].join(' '),
        must_refresh: String(all.some((args) => args.refresh === true || args.sources !== undefined)),
        may_start: String(all.some((args) => args.start === true)),
        lock_timeout: String(timeouts.length > 0 ? Math.max(...timeouts) : LOCK_TIMEOUT),
      },
    };
  };
}

const REAL: Demand = [
  '.package[$name].provider == null',
  '"\\($name) is a virtual name, which \\(.package[$name].provider) provides: declare that"',
];

/** Whatever the manager would remove on the way must be declared absent. */
const ALONE = { package: { $displaces: { exists: false } } };

/** The guards and bodies of an implementation. */
export function actionsOf({ trials, change, undo }: Manager): Record<string, ActionDefinition> {
  // What must be saved is known only once the manager has chosen, so the run saves it: `save` only asks for the folder.
  const bodies = (call: string): ActionDefinition => ({
    save: ':',
    run: calling(change, call),
    undo: calling(undo, 'undo_packages'),
  });
  const trial = (field: string): string => `.${trials}[$trial].${field}`;
  const allowed: Demand = [`${trial('refusal')} == null`, `"\\($trial): \\(${trial('refusal')})"`];
  const available: Demand = [
    `${trial('unavailable')} == null or $refreshes or $is_saved or ${trial('index_is_current')} != true`,
    `"\\($trial): \\(${trial('unavailable')}). The index is current; if a step changes the sources, set \`refresh: true\`"`,
  ];
  // It reads the trial, which no step changes: releasing the hold must not be a way round it.
  const notHeld: Demand = [
    `${trial('is_held')} != true or $declares_hold == true`,
    '"\\($name) is held at \\(.package[$name].version); to change it, say `held: true` or `held: false` beside the version"',
  ];
  const fetching = (demands: readonly Demand[]): ActionDefinition => ({
    ...insisting([...demands, allowed, available], {
      trial: (args) => `install ${specOf(args)}`,
      refreshes: ({ refresh, sources }) => refresh === true || sources !== undefined,
      is_saved: ({ salvage }) => salvage !== undefined,
      displaces: trial('displaces'),
    }),
    pre: ALONE,
    ...bodies('install_packages'),
  });
  return {
    install: fetching([]),
    set_version: fetching([REAL, notHeld]),
    remove: {
      ...insisting([allowed], {
        trial: ({ name, purge }) => `${purge ? 'purge' : 'remove'} ${name}`,
        displaces: trial('displaces'),
        takes_along: trial('takes_along'),
        deletes: trial('deletes'),
      }),
      pre: ALONE,
      post: { package: { $takes_along: { exists: false } } },
      preview: ({ args }) => ({ before: linesOf(args.deletes), after: '' }),
      ...bodies('remove_packages'),
    },
    mark: { ...insisting([REAL]), ...bodies('mark_packages') },
    refresh: { ...insisting(), run: calling(change, 'refresh_index'), undo: ':' },
  };
}
