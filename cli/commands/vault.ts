import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { InputError, openVault, type VaultFiles } from '../../index.ts';
import { addExamples, addVaultFlags, type VaultFlags } from '../flags.ts';
import { print, printError } from '../output.ts';
import { askPassword } from '../prompt.ts';
import { printable } from '../render/text.ts';

interface Flags extends VaultFlags {
  readonly output?: string;
  readonly encryptVaultId?: string;
  readonly name?: string;
}

export function register(program: Command): void {
  const vault = program
    .command('vault')
    .description("encrypt, decrypt, view and edit secrets, in ansible-vault's format");
  addExamples(
    vault,
    'vault encrypt group_vars/all/vault.yml',
    'vault edit group_vars/all/vault.yml',
    'vault encrypt-string --name db_password',
  );
  const add = (usage: string, description: string, example: string): Command =>
    addExamples(addVaultFlags(vault.command(usage).description(description)), `vault ${example}`);
  const output = ['--output <file>', 'write here instead; "-" is standard output'] as const;
  const label = ['--encrypt-vault-id <label>', 'which of several passwords encrypts'] as const;

  add('encrypt [files...]', 'encrypt files in place, or standard input', 'encrypt group_vars/all/vault.yml')
    .option(...output)
    .option(...label)
    .action((files: string[], flags: Flags) => convert(files, flags, 'encrypt'));
  add('decrypt [files...]', 'decrypt files in place, or standard input', 'decrypt roles/web/files/site.key --output -')
    .option(...output)
    .action((files: string[], flags: Flags) => convert(files, flags, 'decrypt'));
  add('view <files...>', 'print the plain text', 'view group_vars/all/vault.yml').action(
    async (files: string[], flags: Flags) => {
      const opened = await open(flags, false);
      for (const plaintext of files.map((file) => opened.decrypt(file))) print(plaintext);
    },
  );
  add('edit <file>', 'edit the plain text in $EDITOR; a new file is made', 'edit group_vars/all/vault.yml')
    .option(...label)
    .action(async (file: string, flags: Flags) => {
      const changed = (await open(flags, !existsSync(file))).edit(file, flags.encryptVaultId);
      printError(changed ? `Saved ${printable(file)}.\n` : 'Nothing changed.\n');
    });
  add('encrypt-string', 'make an inline !vault value from standard input', 'encrypt-string --name db_password')
    .alias('encrypt_string')
    .option('-n, --name <variable>', "the variable's name")
    .option(...label)
    .action(async (flags: Flags) => {
      const opened = await open(flags, true);
      const typed = process.stdin.isTTY ? await askPassword('Value to encrypt: ') : undefined;
      print(opened.encryptValue(typed, flags.name, flags.encryptVaultId));
    });
}

/** Converts every file before it writes any, so that one bad file leaves them all as they were. */
async function convert(given: readonly string[], flags: Flags, direction: 'encrypt' | 'decrypt'): Promise<void> {
  const files = given.length > 0 ? given : ['-'];
  if (flags.output !== undefined && files.length > 1) throw new InputError('--output takes one file at a time.');
  const encrypting = direction === 'encrypt';
  const vault = await open(flags, encrypting);
  const results = files.map(
    (file) =>
      [flags.output ?? file, encrypting ? vault.encrypt(file, flags.encryptVaultId) : vault.decrypt(file)] as const,
  );
  vault.write(new Map(results.filter(([destination]) => destination !== '-')));
  for (const [destination, content] of results) {
    if (destination === '-') print(content);
    else printError(`${encrypting ? 'Encrypted' : 'Decrypted'} ${printable(destination)}.\n`);
  }
}

/** Asks for a password if none is given or configured; twice if it is to encrypt something new. */
async function open(flags: Flags, isNew: boolean): Promise<VaultFiles> {
  const ask = async (label: string): Promise<{ label: string; password: string }> => {
    const password = await askPassword(
      `${isNew ? 'New vault' : 'Vault'} password${label === 'default' ? '' : ` (${label})`}: `,
    );
    if (isNew && password !== (await askPassword('Again: '))) throw new InputError('The two passwords differ.');
    return { label, password };
  };
  const vaultIds: string[] = [];
  const passwords = flags.askVaultPass ? [await ask('default')] : [];
  for (const id of flags.vaultId ?? []) {
    const prompted = /^(?:(.+)@)?prompt$/.exec(id);
    if (prompted) passwords.push(await ask(prompted[1] ?? 'default'));
    else vaultIds.push(id);
  }
  const vault = await openVault({ vaultPasswordFiles: flags.vaultPasswordFile, vaultIds, vaultPasswords: passwords });
  return vault.hasPassword || !process.stderr.isTTY ? vault : openVault({ vaultPasswords: [await ask('default')] });
}
