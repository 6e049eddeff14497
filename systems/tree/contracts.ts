import { type ActionDefinition, type Contract, GoalError, type Schema } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import { account } from '../file/normalize.ts';
import { canonicalPath } from '../file/path.ts';
import { hint } from '../file/state.ts';
import { input, optional, TEXT, TEXTS } from '../shared/contracts.ts';
import { treeMode } from './modes.ts';
import { changing, treeBodies } from './scripts.ts';

const ACCOUNT = { type: ['string', 'integer'] };

export const HIDDEN = {
  salvage: hint(TEXT, 'Where the history has the step to reverse, for undoing its transaction.'),
};

/** The input that has a goal come after others, if they are declared. */
export const after = (description: string): Schema => ({ ...TEXTS, description, readOnly: true, 'x-after': true });

/** The inputs that say whose `things` are, and what their modes are. */
export function attributes(things: string): Record<string, Schema> {
  const mode = 'Octal in quotes, or clauses such as "u=rwX,g=rX,o=".';
  return {
    owner: input(ACCOUNT, `The owner of ${things}: a name, or a number.`),
    group: input(ACCOUNT, `The group of ${things}: a name, or a number.`),
    mode: input(TEXT, `The mode of the files. ${mode}`),
    directory_mode: input(TEXT, `The mode of the folders. ${mode}`),
  };
}

/** Those inputs, checked, and all as text. */
export function canonicalAttributes({ owner, group, mode, directory_mode }: Fields): Record<string, string> {
  const name = (field: string, value: Json): string => String(Object.values(account(field, field, value, undefined)));
  return {
    ...(owner !== undefined && { owner: name('owner', owner) }),
    ...(group !== undefined && { group: name('group', group) }),
    ...(mode !== undefined && { mode: treeMode('mode', mode) }),
    ...(directory_mode !== undefined && { directory_mode: treeMode('directory_mode', directory_mode) }),
  };
}

/** A folder's path, which a listing of lines can hold. */
export function folderPath(path: string, field?: string): string {
  if (/\p{Cc}/u.test(path))
    throw new GoalError(`The path ${JSON.stringify(path)} holds a control character.`, { field });
  return canonicalPath(path, field);
}

/** Each input as a parameter that may stay unbound. */
export function parameters(inputs: Record<string, Schema>): Record<string, Schema> {
  return Object.fromEntries(Object.entries(inputs).map(([name, { type = 'string' }]) => [name, optional({ type })]));
}

/** For a `pre`, beside `ACCOUNTS` in its `let`. */
export const ACCOUNTS_EXIST: Contract = {
  user: { $user_name: { exists: true } },
  group: { $group_name: { exists: true } },
};

/** Settings in words, for a field that says what a tree was made to be. */
export function inWords(settings: Fields): string[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([name, value]) => (value === true ? name : `${name} ${[value].flat().join(' ')}`).replace(/\p{Cc}/gu, '?'));
}

/** The action that takes back all that a tree's record tells of. */
export function withdrawing(system: string, description: string, save?: string): ActionDefinition {
  return {
    description,
    params: { key: TEXT, path: TEXT },
    pre: { [system]: { $key: { exists: true } } },
    post: { [system]: { $key: { exists: false } } },
    declared_only: true,
    ...treeBodies(system, () => ({ text: changing('withdraw') }), save),
  };
}
