import { isObject, type Json } from '../core/json.ts';
import type { OwnChannel } from '../core/target.ts';
import { Fault } from './inventory/faults.ts';

/** What the variables of Ansible's docker and podman plugins say. */
export interface Container {
  readonly program: string;
  /** For the engine, before its command. */
  readonly extraArgs: readonly string[];
  readonly name: string;
  readonly user: string | undefined;
  readonly isPrivileged: boolean;
  readonly env: OwnChannel['env'];
}

/** The values of the container's variables stay off the engine's arguments. */
export function execChannel({ program, extraArgs, name, user, isPrivileged, env }: Container): OwnChannel {
  const options = [
    ...(user === undefined ? [] : [`--user=${user}`]),
    ...(isPrivileged ? ['--privileged'] : []),
    ...Object.keys(env).map((variable) => `--env=${variable}`),
  ];
  return { argv: [program, ...extraArgs, 'exec', '-i', ...options, name], env, joins: false };
}

export function environmentIn(value: Json, name: string): OwnChannel['env'] {
  const entries = isObject(value) ? Object.entries(value) : undefined;
  if (entries?.every(([key, each]) => /^[A-Za-z_]\w*$/.test(key) && typeof each === 'string'))
    return Object.fromEntries(entries.map(([key, each]) => [key, String(each)]));
  throw new Fault(`${name} must map the names of variables to text.`, 'Quote numbers and yes or no.', 'connection');
}
