import { elementsOf, operatorsOf } from '../../core/conditions.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { checkName } from './entries.ts';
import { passwordOf } from './observe.ts';

/** What crypt(3) gives: `$ID$...`, or 13 characters of the old kind. */
const HASH = /^!?(\$[\w-]+[$,][!-9;-~]+|[./\w]{13}|[!*])$/;

export function normalize({ key, fields }: Declared): Declared {
  checkName(key, 'user');
  checkName(fields.group ?? null, 'group', 'group');
  for (const group of Object.values(operatorsOf(fields.groups ?? [], true) ?? {}).flatMap(elementsOf)) {
    checkName(group, 'group', 'groups');
  }
  for (const field of ['comment', 'home', 'shell']) checkText(fields[field], field);
  return {
    key,
    fields: {
      ...fields,
      ...(typeof fields.home === 'string' && { home: fields.home.replace(/(?<=.)\/+$/, '') }),
      ...(fields.system === true && { create_home: fields.create_home ?? false }),
      ...(typeof fields.password === 'string' && passwordFields(fields.password, fields.locked)),
    },
  };
}

function checkText(value: Json | undefined, field: string): void {
  if (typeof value !== 'string') return;
  if (/[:\p{Cc}]/u.test(value)) {
    throw new GoalError(`/etc/passwd cannot hold a ${field} with a colon or a control character.`, { field });
  }
  if (field !== 'comment' && !value.startsWith('/')) {
    throw new GoalError(`The ${field} ${JSON.stringify(value)} is not an absolute path.`, { field });
  }
}

function passwordFields(hash: string, declaredLock: Json | undefined): Fields {
  if (!HASH.test(hash)) {
    const hint = 'Give the output of `openssl passwd -6`, or false for no password.';
    throw new GoalError('The password is not a hash.', { field: 'password', hint });
  }
  const { password = null, locked } = passwordOf(['', hash]);
  if (locked && declaredLock === false) {
    throw new GoalError('A hash that starts with "!" is locked, and the goal says `locked: false`.', {
      field: 'locked',
    });
  }
  return locked ? { password, locked } : { password };
}
