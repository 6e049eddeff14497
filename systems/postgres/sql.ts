import { GoalError } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';

/** The server would cut a longer name short. */
const LONGEST_NAME = 63;

export function identifier(name: Json | undefined): string {
  return `"${String(name).replaceAll('"', '""')}"`;
}

/** The `E` form means the same whatever `standard_conforming_strings` says. */
export function literal(text: Json | undefined): string {
  return `E'${String(text).replace(/['\\]/g, '$&$&')}'`;
}

export function checkName(name: Json | undefined, kind: 'role' | 'database', field?: string): void {
  if (typeof name !== 'string') return;
  const refuse = (reason: string): never => {
    throw new GoalError(`${JSON.stringify(name)} cannot be the name of a ${kind}: ${reason}.`, { field });
  };
  if (name === '') refuse('it is empty');
  if (/[\p{Cc}\p{Cs}]/u.test(name)) refuse('it holds a control character');
  if (Buffer.byteLength(name) > LONGEST_NAME) refuse(`it is longer than ${LONGEST_NAME} bytes`);
  if (kind === 'role' && ['public', 'none'].includes(name)) refuse('PostgreSQL reserves it');
}
