import { type Converter, Unconvertible } from '../call.ts';
import { ACCOUNTS } from './accounts.ts';
import { APACHE } from './apache.ts';
import { COMMANDS } from './commands.ts';
import { CONTROL } from './control.ts';
import { EDITS } from './edits.ts';
import { FETCHING } from './fetching.ts';
import { FILES } from './files.ts';
import { PACKAGES } from './packages.ts';
import { POSTGRES } from './postgres.ts';
import { REPOSITORIES } from './repositories.ts';
import { SERVICES } from './services.ts';
import { SETTINGS } from './settings.ts';
import { VARIABLES } from './variables.ts';

const FAMILIES = [
  ACCOUNTS,
  APACHE,
  COMMANDS,
  CONTROL,
  EDITS,
  FETCHING,
  FILES,
  PACKAGES,
  POSTGRES,
  REPOSITORIES,
  SERVICES,
  SETTINGS,
  VARIABLES,
];
const CONVERTERS = new Map(FAMILIES.flatMap((family) => Object.entries(family)));

/** For modules that have a better way in Ordain than a command. */
const ADVICE: Readonly<Record<string, string>> = {
  apt_key: 'Declare a "repository" with "key_url" and "fingerprint", or with "key_file".',
  rpm_key: 'Declare a "repository" with "key_url" and "fingerprint", or with "key_file".',
  replace: 'Declare the text that you want, as a "line" with "match" or as a "setting".',
  wait_for: 'Add a "port" to the role\'s "checks", with "within".',
  uri: 'Add an "http" to the role\'s "checks", or write a command with a check.',
  synchronize: 'Declare a "directory_tree".',
  find: 'To remove what you do not declare, use "directory_tree" with "exact".',
  getent: 'Read the account with query(), as in query(".user.ada").',
  slurp: 'Read the file through the system "output".',
  script: 'Declare the script as a "file", and run it in a command with a check.',
  group_by: 'Name the groups in the inventory, or use "when".',
  add_host: 'Name the host in the inventory.',
};

export function converterOf(module: string): Converter {
  return (
    CONVERTERS.get(module) ??
    (() => {
      const advice = Object.hasOwn(ADVICE, module) ? ADVICE[module] : undefined;
      throw new Unconvertible(
        `Ordain has no system for the module ${module}.`,
        advice ?? 'Write a command with a check, or a system of your own.',
      );
    })
  );
}
