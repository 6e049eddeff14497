import type { Fields } from '../../core/state.ts';
import { optionsIn, type Volume } from './fstab.ts';

/** The options that the kernel reports just as they are written, so that they can be compared: field, on, off. */
const SWITCHES = [
  ['read_only', 'ro', 'rw'],
  ['nosuid', 'nosuid', 'suid'],
  ['nodev', 'nodev', 'dev'],
  ['noexec', 'noexec', 'exec'],
] as const;

export const SWITCH_FIELDS: readonly string[] = SWITCHES.map(([field]) => field);

/** A remount keeps these unless it is told the opposite. */
const RESETS: ReadonlyMap<string, string> = new Map([
  ...SWITCHES.map(([, on, off]) => [on, off] as const),
  ['noatime', 'relatime'],
  ['size', 'size=50%'],
]);

const CREDENTIAL = /^(?:pass|password2?|secret)=/;

/** What the options say of each switch. The last word counts. */
export function switchesIn(options: string): Fields {
  const words = optionsIn(options);
  return Object.fromEntries(
    SWITCHES.flatMap(([field, on, off]) => {
      const word = words.findLast((each) => each === on || each === off);
      return word === undefined ? [] : [[field, word === on]];
    }),
  );
}

export function runningSwitches(options: string): Fields {
  return { ...Object.fromEntries(SWITCH_FIELDS.map((field) => [field, false])), ...switchesIn(options) };
}

export function optionsFor(switches: Fields): string[] {
  return SWITCHES.flatMap(([field, on, off]) =>
    typeof switches[field] === 'boolean' ? (switches[field] ? on : off) : [],
  );
}

export function isBind(volume: Pick<Volume, 'options'> | undefined): boolean {
  return optionsIn(volume?.options ?? '').some((option) => option === 'bind' || option === 'rbind');
}

export function hasCredential(options: string): boolean {
  return optionsIn(options).some((option) => CREDENTIAL.test(option));
}

/** The options of a remount from `previous` to `next`. They are arguments of a program, so they hold no password. */
export function remounting(previous: readonly string[], next: readonly string[]): string {
  const nameOf = (option: string): string => option.split('=', 1)[0] ?? '';
  const staying = new Set(next.map(nameOf));
  const resets = previous.map(nameOf).flatMap((name) => (staying.has(name) ? [] : (RESETS.get(name) ?? [])));
  const usable = next.filter((option) => !CREDENTIAL.test(option) && !['loop', 'defaults'].includes(nameOf(option)));
  return [...resets, ...usable].map((option) => (option === 'rbind' ? 'bind' : option)).join(',');
}
