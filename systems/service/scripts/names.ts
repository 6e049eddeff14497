import { type Declared, GoalError } from '../../../core/definition.ts';
import { keyOf, unitOf } from '../units.ts';

/** Scripts in /etc/init.d that are parts of init, and halt the machine or change its runlevel. */
export const RESERVED = 'rc rcS single reboot halt killall killprocs sendsigs functions functions.sh skeleton'.split(
  ' ',
);

export function faultInName(key: string): string | undefined {
  if (unitOf(key) === key) return 'only systemd has units of that type';
  if (RESERVED.includes(key)) return 'that script is a part of init itself';
  return /^\w[\w.+@:-]{0,254}$/.test(key)
    ? undefined
    : "a script's name has only ASCII letters, digits and _ . + @ : -, and starts with a letter, a digit or _";
}

/** `.service` is dropped, so that one role serves hosts with and without systemd. */
export function normalize(goal: Declared): Declared {
  const key = keyOf(goal.key);
  const fault = faultInName(key);
  if (fault) throw new GoalError(`${JSON.stringify(goal.key)} cannot be the name of a service: ${fault}.`);
  if (goal.fields.exists === false) return { key, fields: goal.fields };
  // As a glob it names the file only where a role declares it.
  return { key, fields: { definition: [`file:/etc/init?d/${key}`], ...goal.fields } };
}
