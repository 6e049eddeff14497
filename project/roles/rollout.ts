import { type Amount, parseAmount, type Requirement, type RoleRollout } from '../../core/rollout.ts';
import roleSchema from '../../schemas/role.schema.json' with { type: 'json' };
import { checked } from '../checked.ts';
import type { Findings } from '../findings.ts';
import { toJson } from '../values.ts';
import type { Written } from '../written.ts';

const SCHEMAS = roleSchema.properties.rollout.properties;

export interface RolloutSpec {
  readonly value: RoleRollout;
  readonly requirements: readonly Omit<Requirement, 'role'>[];
}

/** It speaks for all the role's hosts at once, so nothing in it is rendered. */
export function parseRollout(written: Written, findings: Findings): RolloutSpec {
  for (const [key, part] of written.entries('"rollout"'))
    if (!Object.hasOwn(SCHEMAS, key)) findings.add([part.unknownKey(key, Object.keys(SCHEMAS), '"rollout"')]);
  const read = <T>(key: keyof typeof SCHEMAS, parse: (part: Written) => T): T | undefined => {
    const part = written.get(key);
    return part && findings.attempt(() => parse(part));
  };
  const serial = read('serial', (part) => amountOf(part, 'serial', 1));
  const maxFail = read('max_fail', (part) => amountOf(part, 'max_fail', 0));
  const atomic = read('atomic', (part) => checked(part, SCHEMAS.atomic, 'atomic') === true);
  const named = read('requires', (part) => checked(part, SCHEMAS.requires, 'requires') && part.items()) || [];
  const requirements = named.map((item) => ({ requires: String(item.value), source: item.source() }));
  const value = {
    ...(serial !== undefined && { serial }),
    ...(maxFail !== undefined && { maxFail }),
    ...(atomic && { atomic }),
    ...(named.length > 0 && { requires: [...new Set(requirements.map(({ requires }) => requires))] }),
  };
  return { value, requirements };
}

export function amountOf(written: Written, name: string, least: number): Amount {
  const value = toJson(written.value);
  const amount = parseAmount(value, least);
  if (amount === value) return amount;
  const hint =
    amount === undefined
      ? `Write a whole number, ${least} or more, or a percentage such as 25%. It is never a template.`
      : `Write ${amount}, without quotes.`;
  throw written.error('invalid_value', `"${name}" must be a number of hosts, or a share of them.`, hint);
}
