import type { Command } from 'commander';
import { type BundleSummary, writeBundles } from '../../index.ts';
import { printWarnings } from '../failure.ts';
import { addExamples, addInventoryFlags, type InventoryFlags, vaultOptions } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { printable } from '../render/text.ts';

interface Flags extends InventoryFlags {
  readonly out: string;
  readonly signingKey?: string;
  readonly alone?: boolean;
  readonly user?: string;
  readonly verbose?: boolean;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('bundle')
    .description('write a signed, encrypted bundle for each host to pull')
    .option('-o, --out <folder>', 'where the bundles go', 'bundles')
    .option('--signing-key <file>', 'sign with this key, not the one that "keys init" made')
    .option('--alone', 'do without the rollouts, invariants across hosts and reboots that a pull cannot keep to')
    .option('-u, --user <name>', 'what templates see as ansible_user, as with apply')
    .option('-v, --verbose', 'list the files in each bundle')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(
    addInventoryFlags(command),
    'bundle -l web --out /srv/www/bundles',
    'bundle -v --vault-password-file ~/.vault',
  );
}

async function run(flags: Flags): Promise<void> {
  const { out, signingKey, alone, user, inventory, limit, extraVars } = flags;
  const vault = await vaultOptions(flags);
  const summary = await writeBundles({ out, signingKey, alone, user, inventory, limit, extraVars, ...vault });
  printWarnings(summary.warnings);
  if (flags.json) printJson(summary);
  else printLines(linesOf(summary, flags).map(printable));
}

function linesOf({ hosts }: BundleSummary, { verbose, out }: Flags): string[] {
  const lines = Object.entries(hosts).flatMap(([name, { bytes, roles, files, ofOthers }]) => {
    const variables = [...new Set(ofOthers.map((each) => each.slice(each.lastIndexOf('.') + 1)))];
    return [
      `${name}: ${roles.join(', ') || 'no roles'} (${Math.ceil(bytes / 1024)} KiB)`,
      ...(ofOthers.length > 0 ? [`  reads of other hosts: ${(verbose ? ofOthers : variables).join(', ')}`] : []),
      ...(verbose ? files.map((file) => `  ${file}`) : []),
    ];
  });
  const count = Object.keys(hosts).length;
  return [...lines, `Wrote ${count} ${count === 1 ? 'bundle' : 'bundles'} to ${out}.`];
}
