import { type Command, Option } from 'commander';
import { runWorker } from '../../index.ts';
import { addExamples, addVaultFlags, repeatable, vaultOptions } from '../flags.ts';
import { printLines } from '../output.ts';
import { askPassword } from '../prompt.ts';
import { printable } from '../render/text.ts';
import type { HostFlags } from '../run-flags.ts';
import { addressOption, namespaceOption } from '../temporal-flags.ts';

interface Flags extends HostFlags {
  readonly site: string;
  readonly temporal: string;
  readonly namespace?: string;
}

export function register(program: Command): void {
  const command = program
    .command('worker')
    .description("plan and change one site's hosts, for rollouts that run through Temporal")
    .requiredOption('--site <name>', 'serve this site of the inventory; "default" is the hosts that are in none')
    .addOption(addressOption("Temporal's address").env('TEMPORAL_ADDRESS').makeOptionMandatory())
    .addOption(namespaceOption())
    .addOption(repeatable('-i, --inventory <source>', "where this checkout has the rollout's inventory"))
    .addOption(repeatable('-e, --extra-vars <vars>', "variables of this site's own; a rollout's outrank them"))
    .addOption(new Option('--private-key <file>', 'log in with this key'))
    .addOption(new Option('-K, --ask-become-pass', "ask for sudo's password"))
    .action(run);
  addExamples(addVaultFlags(command), 'worker --site berlin --temporal temporal.example.org:7233');
}

async function run(flags: Flags): Promise<void> {
  const { site, temporal: address, namespace, inventory, extraVars, privateKey } = flags;
  const becomePassword = flags.askBecomePass ? await askPassword('BECOME password: ') : undefined;
  const opening = { inventory, extraVars, privateKey, becomePassword, ...(await vaultOptions(flags)) };
  const onLog = (line: string): void => printLines([`${new Date().toISOString().slice(0, 19)}Z ${printable(line)}`]);
  const stopping = new AbortController();
  const stop = (): void => {
    onLog('Stopping once the hosts under way are done. Signal again to leave them to another worker.');
    for (const name of ['SIGINT', 'SIGTERM']) process.off(name, stop);
    stopping.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, stop);
  await runWorker(opening, { site, address, namespace, onLog, signal: stopping.signal });
}
