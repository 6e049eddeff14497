import { type Command, Option } from 'commander';
import type { VaultOptions } from '../index.ts';
import { askPassword } from './prompt.ts';

export interface VaultFlags {
  readonly vaultPasswordFile?: string[];
  readonly vaultId?: string[];
  readonly askVaultPass?: boolean;
}

export interface InventoryFlags extends VaultFlags {
  readonly inventory?: string[];
  readonly limit?: string;
  readonly extraVars?: string[];
}

export function addVaultFlags(command: Command): Command {
  const group = 'Vault:';
  return command
    .addOption(
      repeatable('--vault-password-file <file>', 'read a vault password from a file or script').helpGroup(group),
    )
    .addOption(
      repeatable('--vault-id <label@source>', 'the same with a label; the source may be "prompt"').helpGroup(group),
    )
    .addOption(new Option('-J, --ask-vault-pass', 'ask for a vault password').helpGroup(group));
}

/** `-i`, `-l`, `-e` and the vault's flags. */
export function addInventoryFlags(command: Command): Command {
  const group = 'Hosts:';
  command
    .addOption(repeatable('-i, --inventory <source>', 'a file, folder, script, or "host1,host2,"').helpGroup(group))
    .addOption(new Option('-l, --limit <pattern>', 'only the hosts that match').helpGroup(group))
    .addOption(repeatable('-e, --extra-vars <vars>', 'variables as key=value, YAML, JSON or @file').helpGroup(group));
  return addVaultFlags(command);
}

/** Asks for the passwords that the flags call for. */
export async function vaultOptions(flags: VaultFlags): Promise<VaultOptions> {
  const vaultIds: string[] = [];
  const vaultPasswords = flags.askVaultPass ? [await askPassword('Vault password: ')] : [];
  for (const id of flags.vaultId ?? []) {
    const asked = /^(?:(.*)@)?prompt$/.exec(id);
    if (asked) vaultPasswords.push(await askPassword(`Vault password (${asked[1] ?? 'default'}): `));
    else vaultIds.push(id);
  }
  return { vaultPasswordFiles: flags.vaultPasswordFile ?? [], vaultIds, vaultPasswords };
}

/** Ends a command's help with examples, each a command line without the leading `ordain`. */
export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ordain ${line}`).join('\n')}`);
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value: string, earlier: string[] = []) => [...earlier, value]);
}
