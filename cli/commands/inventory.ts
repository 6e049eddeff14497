import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { InputError, openInventory, type VariableOrigin } from '../../index.ts';
import { printWarnings } from '../failure.ts';
import { addExamples, addInventoryFlags, type InventoryFlags, vaultOptions } from '../flags.ts';
import { print, printJson, printLines } from '../output.ts';
import { placeOf } from '../render/problems.ts';
import { type Style, styleFor } from '../render/style.ts';
import { printable } from '../render/text.ts';

interface Flags extends InventoryFlags {
  readonly list?: boolean;
  readonly listHosts?: boolean;
  readonly host?: string;
  readonly graph?: string | true;
  readonly why?: string;
  readonly json?: boolean;
}

const PIECE_LENGTH = 2 ** 16;

export function register(program: Command): void {
  const command = program
    .command('inventory')
    .description('show hosts, groups and variables, without contacting any host')
    .addOption(new Option('--list', "everything, in Ansible's JSON").conflicts(['listHosts', 'host', 'graph', 'why']))
    .addOption(new Option('--list-hosts', 'one name a line').conflicts(['host', 'graph', 'why']))
    .addOption(new Option('--graph [group]', 'the tree of groups and hosts').conflicts(['host', 'why', 'json']))
    .addOption(new Option('--host <name>', "one host's variables").conflicts('limit'))
    .option('--why <variable>', 'every definition of a variable, and the one that won')
    .option('--json', 'print --why or --list-hosts as JSON')
    .action(run);
  addExamples(
    addInventoryFlags(command),
    'inventory --graph',
    "inventory --list-hosts -l 'web:&prod'",
    'inventory --host web1 --why http_port',
  );
}

async function run(flags: Flags): Promise<void> {
  const { limit, host, graph, why } = flags;
  if (!flags.list && !flags.listHosts && [host, graph, why].every((flag) => flag === undefined)) {
    const hint = 'Use --list, --list-hosts, --graph, --host or --why.';
    throw new InputError('Say what to show.', hint);
  }
  const options = { inventory: flags.inventory, extraVars: flags.extraVars, ...(await vaultOptions(flags)) };
  const inventory = await openInventory(options);
  printWarnings(inventory.warnings);

  if (why !== undefined) {
    const origins = inventory.why(why, host ?? limit);
    if (flags.json) printJson({ variable: why, hosts: origins });
    else printLines(origins.flatMap((origin) => originLines(why, origin, styleFor(process.stdout))));
  } else if (host !== undefined) print(inventory.hostJson(host));
  else if (graph !== undefined) printLines(inventory.graphLines(graph === true ? 'all' : graph, limit).map(printable));
  else if (flags.list) await stream(inventory.listJson(limit));
  else if (flags.json) printJson(inventory.hostNames(limit));
  else printLines(inventory.hostNames(limit).map(printable));
}

/** Waits for a slow reader, because a listing can be far larger than the inventory. */
async function stream(pieces: Iterable<string>): Promise<void> {
  let held = '';
  for (const piece of pieces) {
    held += piece;
    if (held.length < PIECE_LENGTH) continue;
    print(held);
    held = '';
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => {});
  }
  print(held);
}

function originLines(name: string, { host, value, definitions }: VariableOrigin, style: Style): string[] {
  const verdict = value !== undefined ? `= ${value}` : definitions.length > 0 ? 'adds up from' : 'is not defined';
  const rows = definitions.map((entry) => ({ ...entry, level: printable(entry.level), place: placeOf(entry.source) }));
  const widest = (column: 'outcome' | 'level' | 'place'): number =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0);
  const [outcomes, levels, places] = [widest('outcome'), widest('level'), widest('place')];
  return [
    style.bold(printable(`${host}: ${name} ${verdict}`)),
    ...rows.map(({ outcome, level, place, value: written }) => {
      const line = `  ${outcome.padEnd(outcomes)}  ${level.padEnd(levels)}  ${place.padEnd(places)}  ${printable(written)}`;
      return outcome === 'overridden' ? style.dim(line) : line;
    }),
  ];
}
