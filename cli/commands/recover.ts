import type { Command } from 'commander';
import { answer } from '../answer.ts';
import { addExamples } from '../flags.ts';
import { recoveryLines } from '../render/outcome.ts';
import { addHostFlags, addLockFlag, type ChangeFlags } from '../run-flags.ts';
import { WITHOUT_ROLES, withProject } from '../session.ts';

interface Flags extends ChangeFlags {
  readonly accept?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('recover')
    .description('finish an interrupted transaction, and verify the host')
    .option('--accept', 'close the journal even though an undo still fails')
    .option('-y, --yes', 'accepted for symmetry; recover never asks')
    .action(run);
  addExamples(addHostFlags(addLockFlag(command)), 'recover -l web1 -b');
}

async function run(flags: Flags): Promise<void> {
  const { accept } = flags;
  const report = await withProject(flags, WITHOUT_ROLES, (project, options) => project.recover({ ...options, accept }));
  answer(report, flags, (look) => recoveryLines(report, look));
}
