import type { Command } from 'commander';
import { InputError, openProject } from '../../index.ts';
import { addExamples, addVaultFlags, type VaultFlags, vaultOptions } from '../flags.ts';
import { print, printLines } from '../output.ts';
import { styleFor } from '../render/style.ts';
import { printable } from '../render/text.ts';

interface Flags extends VaultFlags {
  readonly out?: string;
  readonly check?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('types')
    .description("write TypeScript types of the project's systems and roles")
    .option('-o, --out <file>', 'where, in place of the project\'s ordain-types.d.ts; "-" prints them')
    .option('--check', 'write nothing, and fail if the file is stale')
    .action(run);
  addExamples(addVaultFlags(command), 'types', 'types --check');
}

async function run(flags: Flags): Promise<void> {
  const project = await openProject({ withoutRoles: true, ...(await vaultOptions(flags)) });
  const missing = project.warnings.filter(({ kind }) => kind.endsWith('_package'));
  if (missing.length > 0) throw new InputError(missing);
  if (flags.out === '-') return print(await project.types());
  const { file, written } = await project.writeTypes(flags);
  const style = styleFor(process.stdout);
  printLines([written ? `${style.green('wrote')} ${printable(file)}` : `${printable(file)} is up to date.`]);
}
