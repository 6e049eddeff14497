import type { ActionDefinition, Contract, Schema } from '../../core/definition.ts';

export const TEXT = { type: 'string' } as const;
export const TEXTS = { type: 'array', items: TEXT } as const;
export const FLAG = { type: 'boolean' } as const;

export const optional = (schema: Schema): Schema => ({ ...schema, 'x-optional': true });
export const readOnly = (schema: Schema, description: string): Schema => ({ ...schema, description, readOnly: true });
export const input = (schema: Schema, description: string): Schema => ({ ...schema, description, 'x-input': true });

/** For `pre` or `needs`: the host has these programs. `a|b` is either, and `$name` a parameter or a `let` value. */
export function tools(...programs: readonly string[]): Contract {
  return { tool: Object.fromEntries(programs.map((program) => [program, { exists: true }])) };
}

/** A jq test, and a jq expression that says what is wrong when it fails. */
export type Demand = readonly [test: string, otherwise: string];

const ROOT: Demand = ['.host.self.user_uid == 0', '"only root can do that: run with -b"'];

/** The guard of an action that needs root and has these demands, refusing with the first that fails. */
export function insisting(demands: readonly Demand[] = [], values: ActionDefinition['let'] = {}): ActionDefinition {
  return demanding([ROOT, ...demands], values);
}

/** The same, for an action that any user may take. */
export function demanding(all: readonly Demand[], values: ActionDefinition['let'] = {}): ActionDefinition {
  const obstacle = `${all.map(([test, otherwise]) => `if (${test}) | not then ${otherwise} el`).join('')}se "" end`;
  return { let: { ...values, obstacle }, guard: all.map(([test]) => `(${test})`).join(' and '), refusal: '$obstacle' };
}
