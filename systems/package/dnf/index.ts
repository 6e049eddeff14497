import { type Declared, defineSystem, GoalError, type SystemDefinition } from '../../../core/definition.ts';
import { actionsOf } from '../actions.ts';
import changeText from './change.sh';
import commonText from './common.sh';
import copiesText from './copies.sh';
import lockText from './lock.sh';
import marksText from './marks.sh';
import { observe, withoutEmptyEpoch } from './observe.ts';
import undoText from './undo.sh';

const SOURCES = ['yum.repos.d/*', 'pki/rpm-gpg/*', 'dnf/vars/*'].map((name) => `file:/etc/${name}`);
const LIBRARY = [commonText, lockText, copiesText, marksText].join('\n');

export const dnf: SystemDefinition = defineSystem({
  system: 'dnf',
  implements: 'package',
  platform: '.pkg_mgr == "dnf"',
  normalize,
  observe,
  actions: actionsOf({ trials: 'dnf_trial', change: `${LIBRARY}\n${changeText}`, undo: `${LIBRARY}\n${undoText}` }),
  examples: [{ key: 'tree', states: ['present', { held: true }, { held: false }, 'absent'] }],
});

function normalize({ key, fields }: Declared): Declared {
  // To dnf, a final ".rpm" means a file.
  if (!/^\w[\w.+-]*$/.test(key) || key.endsWith('.rpm')) {
    const hint = key.includes('=')
      ? 'Give the version in `version`.'
      : 'It has letters, digits and _ + . - only. Groups, modules, paths and files are not supported.';
    throw new GoalError(`${JSON.stringify(key)} cannot be the name of a package.`, { hint });
  }
  if (fields.exists === false) return { key, fields };
  const { version } = fields;
  if (typeof version !== 'string') return { key, fields: { sources: SOURCES, ...fields } };
  if (!/^(\d+:)?[\w.+~^]+-[\w.+~^]+$/.test(version)) {
    const hint = 'Give the whole version, [EPOCH:]VERSION-RELEASE, as `dnf list` shows it.';
    throw new GoalError(`${JSON.stringify(version)} is not a version.`, { field: 'version', hint });
  }
  return { key, fields: { sources: SOURCES, ...fields, version: withoutEmptyEpoch(version) } };
}
