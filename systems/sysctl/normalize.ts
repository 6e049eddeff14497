import { type Declared, GoalError, type InImage } from '../../core/definition.ts';
import { canonicalPath } from '../file/path.ts';
import { oneLine } from '../shared/edits/goals.ts';
import { canonicalName, canonicalValue, fileOnlyKey, isName } from './names.ts';

const DEFAULT_PATH = '/etc/sysctl.d/99-ordain.conf';

/** The key stays, so that the same goal takes over the claim once the image has booted. */
export function inImage({ fields: { running, ...fields } }: Declared): InImage {
  if (running === undefined) return { fields };
  if (fields.value === undefined) return { omitted: 'is not set: it has `persist: false`' };
  return { fields: { ...fields, live: false }, omitted: 'is written to its file, and not set in the kernel' };
}

/** `value` is for the file and the kernel alike, unless the goal turns one of them off. */
export function normalize({ key, fields }: Declared): Declared {
  const name = canonicalName(key);
  if (!isName(name)) {
    throw new GoalError(`${JSON.stringify(key)} is not the name of a kernel parameter.`, {
      hint: 'Write it as sysctl does: net.ipv4.ip_forward',
    });
  }
  const { exists, value, running, live = true, persist = true } = fields;
  if (running !== undefined) {
    throw new GoalError('`running` is not declared by itself.', {
      field: 'running',
      hint: 'Give `value` and `persist: false`.',
    });
  }
  if (!persist && (!live || exists === false)) {
    throw new GoalError('This leaves both the file and the kernel alone.', { field: 'persist' });
  }
  const path = canonicalPath(String(fields.path ?? DEFAULT_PATH), 'path');
  if (exists === false) return { key: fileOnlyKey(name, path), fields: { exists, path } };
  if (value === undefined) throw new GoalError('A kernel parameter needs its `value`.');
  if (value === null) return { key: name, fields: { exists: true, value, path } };
  const text = canonicalValue(oneLine(value, 'value'));
  if (!live) return { key: fileOnlyKey(name, path), fields: { exists: true, value: text, path } };
  if (name.includes('*')) {
    throw new GoalError('A pattern can only be written to the file.', {
      hint: 'Add `live: false`, or name each parameter.',
    });
  }
  return { key: name, fields: { exists: true, running: text, ...(persist && { value: text, path }) } };
}
