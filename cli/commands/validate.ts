import type { Command } from 'commander';
import { group as groupBy } from 'd3-array';
import { type Problem, type Validation, validateProject } from '../../index.ts';
import { printWarnings } from '../failure.ts';
import { addExamples, addInventoryFlags, type InventoryFlags, vaultOptions } from '../flags.ts';
import { FORMAT, printError, printJson, printLines, setExitStatus } from '../output.ts';
import { placeOf, problemLines } from '../render/problems.ts';
import { type Style, styleFor } from '../render/style.ts';
import { atMost, count, indent, paragraphs, printable, series } from '../render/text.ts';

interface Flags extends InventoryFlags {
  readonly json?: boolean;
}

const MOST_PLACES = 10;

export function register(program: Command): void {
  const command = program
    .command('validate')
    .description('check the roles, systems and inventory, with no host')
    .argument('[role-file]', 'this role alone')
    .option('--json', 'print one JSON document')
    .action(run);
  addExamples(
    addInventoryFlags(command),
    'validate',
    'validate motd.yaml',
    'validate --vault-password-file .vault --json',
  );
}

async function run(roleFile: string | undefined, flags: Flags): Promise<void> {
  const { inventory, limit, extraVars } = flags;
  const result = await validateProject({ roleFile, inventory, limit, extraVars, ...(await vaultOptions(flags)) });
  setExitStatus(result.valid ? 0 : 1);
  if (flags.json) return printJson({ format: FORMAT, ...result });
  printWarnings(result.warnings);
  const errors = result.problems.flatMap((problem) => [...problemLines(problem, styleFor(process.stderr)), '']);
  printLines(errors, printError);
  const style = styleFor(process.stdout);
  printLines(paragraphs([uncheckedLines(result.unchecked, style), [verdictOf(result, style)]]));
}

function uncheckedLines(unchecked: readonly Problem[], style: Style): string[] {
  const reasons = [...groupBy(unchecked, ({ message }) => message)].flatMap(([message, same]) => {
    const places = same.flatMap(({ sources: [source], details = [] }) =>
      source ? [[placeOf(source), ...details.slice(0, 1).map((line) => style.dim(printable(line)))].join('  ')] : [],
    );
    return [
      [printable(message), same[0]?.hint].filter(Boolean).join(' '),
      ...indent(atMost(places, MOST_PLACES, (left) => style.dim(`and ${left} more; --json lists them`))),
    ];
  });
  return reasons.length > 0 ? [style.bold('Not checked:'), ...indent(reasons)] : [];
}

function verdictOf({ problems, checked }: Validation, style: Style): string {
  const parts = Object.entries(checked).flatMap(([what, { length }]) =>
    length > 0 ? [count(length, what.slice(0, -1))] : [],
  );
  const verdict = problems.length > 0 ? style.red(count(problems.length, 'error')) : style.green('No errors');
  return `${verdict}${parts.length > 0 ? ` in ${series(parts)}` : ''}.`;
}
