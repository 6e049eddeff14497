import { filterEntries } from '../../core/collections.ts';
import { GoalError } from '../../core/definition.ts';
import { isObject, type Json } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';

/** change.sh puts the draft's path here: it holds nothing that a shell reads as code, whatever quotes are round it. */
const DRAFT = '@ORDAIN_DRAFT@';
const USES_ARGUMENT = /\$(1|@|\{1\b)/;

/** Checks `validate`, and keeps of `env` only what it names: two roles may then share the goal. */
export function normalizeValidation(fields: Fields): Fields {
  const { validate, env, ...others } = fields;
  if (typeof validate !== 'string') return others;
  if (!USES_ARGUMENT.test(validate) && !validate.includes('%s')) {
    throw new GoalError('`validate` does not name the file to check, so it would check the old one.', {
      field: 'validate',
      hint: 'Put %s or "$1" where the path belongs, as in: visudo -cf %s',
    });
  }
  const words = new Set(validate.match(/\w+/g));
  const used = filterEntries(isObject(env) ? env : {}, (name) => words.has(name));
  return { ...others, validate, ...(Object.keys(used).length > 0 && { env: used }) };
}

/** Shell that exports `env`. Values other than text are JSON. */
export function exportsOf(env: Json | undefined): string {
  return Object.entries(isObject(env) ? env : {})
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${quote(typeof value === 'string' ? value : JSON.stringify(value))}\n`)
    .join('');
}

/** A script that validates the file `$1`; empty where the goal has no `validate`. */
export function validatorOf({ validate, env }: Fields): string {
  if (typeof validate !== 'string') return '';
  return exportsOf(env) + (USES_ARGUMENT.test(validate) ? validate : validate.replaceAll('%s', DRAFT));
}
