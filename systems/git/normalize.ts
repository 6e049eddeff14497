import { type Declared, GoalError } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { keysOf } from '../download/request.ts';
import { folderPath } from '../tree/contracts.ts';

/** What git-check-ref-format forbids, and what git would take for an option. */
const NO_REF = /^[-/.]|^@?$|[/.]$|\.lock(\/|$)|[\p{Cc}\s~^:?*[\\]|\.\.|\/[/.]|@\{/u;

export function normalize({ key, fields }: Declared): Declared {
  const path = folderPath(key);
  if (path === '/') throw new GoalError('The root directory cannot be a checkout.');
  const keys = [...keysOf(fields), `file:${path}`, 'package:git'];
  if (fields.exists === false) return { key: path, fields: { exists: false } };
  const { version = 'HEAD', remote = 'origin' } = fields;
  for (const [field, value] of Object.entries(fields)) {
    if ([value].flat().some((text) => typeof text === 'string' && /\p{Cc}/u.test(text))) {
      throw new GoalError(`\`${field}\` holds a line break or another control character.`, { field });
    }
  }
  checkRepository(fields);
  for (const [field, name] of Object.entries({ version, remote })) {
    if (typeof name !== 'string' || NO_REF.test(name)) {
      const what = field === 'version' ? 'a branch, a tag or a commit' : 'a remote';
      throw new GoalError(`${JSON.stringify(name)} cannot name ${what}.`, { field });
    }
  }
  const named = String(version).replace(/^refs\/(heads|tags)\//, '');
  const canonical = /^[\da-f]{40}$/i.test(named) ? named.toLowerCase() : named;
  return { key: path, fields: { ...fields, version: canonical, keys } };
}

function checkRepository({ repository, username, password }: Fields): void {
  if (typeof repository !== 'string') throw new GoalError('A checkout needs `repository`.');
  if (/^\w+:\/\/[^/@]*:[^/@]*@/.test(repository)) {
    throw new GoalError('`repository` holds a password, which git would store and show to other users.', {
      hint: 'Give it as `username` and `password`.',
    });
  }
  if (!/^(\/|(https?|ssh|git|file):\/\/[^-]|\w[\w.@-]*:(?!:|\/\/))/.test(repository)) {
    throw new GoalError('`repository` is not a URL, USER@HOST:PATH or an absolute path.', { field: 'repository' });
  }
  if ((username === undefined) !== (password === undefined)) {
    throw new GoalError('`username` and `password` go together.', { hint: 'A token is a password.' });
  }
  if (username !== undefined && !repository.startsWith('http')) {
    throw new GoalError('`username` is for https and http.', { field: 'username', hint: 'For SSH, give `key_file`.' });
  }
}

/** git runs as the owner of the folder, so `owner` is a goal on that. */
export function expand(goal: Declared): (Declared & { system: string })[] {
  const { owner } = goal.fields;
  const folder = { system: 'file', key: goal.key, fields: { exists: true, type: 'directory', owner: owner ?? null } };
  return [{ system: 'git', ...goal }, ...(owner === undefined ? [] : [folder])];
}
