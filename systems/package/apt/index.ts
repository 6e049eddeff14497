import { type Declared, defineSystem, GoalError, type SystemDefinition } from '../../../core/definition.ts';
import { actionsOf } from '../actions.ts';
import changeText from './change.sh';
import commonText from './common.sh';
import journalText from './journal.sh';
import lockText from './lock.sh';
import { observe } from './observe.ts';
import salvageText from './salvage.sh';
import undoText from './undo.sh';

const SOURCES = ['sources.list*', 'preferences*', 'trusted.gpg*', 'keyrings/*'].map((name) => `file:/etc/apt/${name}`);
const LIBRARY = [commonText, lockText, journalText].join('\n');

export const apt: SystemDefinition = defineSystem({
  system: 'apt',
  implements: 'package',
  platform: '.pkg_mgr == "apt"',
  normalize,
  observe,
  actions: actionsOf({
    trials: 'apt_trial',
    change: [LIBRARY, changeText, salvageText].join('\n'),
    undo: [LIBRARY, undoText].join('\n'),
  }),
  examples: [{ key: 'tree', states: ['present', { held: true }, { held: false }, 'absent'] }],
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
