import type { Command } from 'commander';
import { change } from '../change.ts';
import { addExamples, repeatable } from '../flags.ts';
import { trialLines, verifyLines } from '../render/verify.ts';
import { addConsentFlags, addSearchFlags, type ChangeFlags } from '../run-flags.ts';
import { WITHOUT_ROLES } from '../session.ts';

interface Flags extends ChangeFlags {
  readonly action?: string[];
  readonly key?: string[];
  readonly irreversible?: boolean;
  readonly strict?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('verify')
    .description("try a system's actions on the hosts, and hold each to its contract")
    .argument('<system>', "a system's file, or the name of a system or an implementation")
    .addOption(repeatable('--action <name>', 'only this action'))
    .addOption(repeatable('--key <key>', 'try the actions on this resource too'))
    .option('--irreversible', 'also run steps that cannot be undone')
    .option('--strict', 'exit 3 if any action could not be exercised')
    .action(run);
  addExamples(addSearchFlags(addConsentFlags(command)), 'verify systems/app.yaml', 'verify user -l spare1 -b');
}

function run(what: string, flags: Flags): Promise<void> {
  const { action: actions, key: keys, irreversible, strict } = flags;
  return change(
    flags,
    WITHOUT_ROLES,
    (project, options) => project.verify(what, { ...options, actions, keys, irreversible, strict }),
    {
      plan: (plans, look) => trialLines(plans, irreversible, look),
      outcome: (report, _, look) => verifyLines(report, look),
    },
  );
}
