import { type Declared, GoalError } from '../../core/definition.ts';

/** Where unit files are looked for, the one that wins first. */
export const UNIT_FOLDERS = ['/etc', '/usr/local/lib', '/lib', '/usr/lib'].map((root) => `${root}/systemd/system`);

const OTHER_TYPE = /\.(socket|timer|path|target|mount|automount|swap|slice)$/;

export const unitOf = (key: string): string => (OTHER_TYPE.test(key) ? key : `${key}.service`);
export const keyOf = (unit: string): string => unit.replace(/\.service$/, '');

/** The unit, and for an instance its template too. */
function fileNamesOf(key: string): string[] {
  return [...new Set([unitOf(key), unitOf(key).replace(/@.+(?=\.\w+$)/, '@')])];
}

export function faultInName(key: string): string | undefined {
  if (key.endsWith('@')) return 'it names a template: add the instance after the @';
  if (unitOf(key).length > 255) return "a unit's name has at most 255 characters";
  return /^[\w:.\\-][\w:.\\@-]*$/.test(key)
    ? undefined
    : "a unit's name has only ASCII letters, digits and : _ . \\ @ -";
}

export function normalize(goal: Declared): Declared {
  const key = keyOf(goal.key);
  const fault = faultInName(key);
  if (fault) throw new GoalError(`${JSON.stringify(goal.key)} cannot be the name of a service: ${fault}.`);
  if (goal.fields.exists === false) return { key, fields: goal.fields };
  // The * takes in the drop-ins.
  const definition = UNIT_FOLDERS.flatMap((folder) => fileNamesOf(key).map((name) => `file:${folder}/${name}*`));
  return { key, fields: { definition, ...goal.fields } };
}
