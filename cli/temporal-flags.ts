import { type Command, Option } from 'commander';
import { InputError, type TemporalOptions } from '../index.ts';
import type { Display } from './progress/display.ts';
import { type ChangeFlags, wholeNumber } from './run-flags.ts';

export interface TemporalFlags extends ChangeFlags {
  readonly namespace?: string;
  readonly workerWait?: number;
  readonly attach?: boolean;
}

const GROUP = 'Temporal:';
const LONGEST_WAIT = 86_400;

export function addressOption(description: string): Option {
  return new Option('--temporal <address>', description).helpGroup(GROUP);
}

export function namespaceOption(): Option {
  return new Option('--namespace <name>', 'its namespace; else TEMPORAL_NAMESPACE, or "default"').helpGroup(GROUP);
}

export function addTemporalFlags(command: Command): Command {
  const wait = new Option('--worker-wait <seconds>', 'report a site that has no worker for this long; 60 by default');
  return command
    .addOption(
      addressOption("run as a workflow there, on the sites' workers").conflicts(['plan', 'check', 'privateKey']),
    )
    .addOption(namespaceOption())
    .addOption(wait.argParser(wholeNumber(1, LONGEST_WAIT)).helpGroup(GROUP))
    .addOption(new Option('--attach', "follow this command's latest rollout, and start none").helpGroup(GROUP));
}

/** Throws for a flag that means nothing without `--temporal`. */
export function temporalOptions(flags: TemporalFlags, display: Display): TemporalOptions | undefined {
  const { temporal: address, namespace, workerWait, attach, yes = false } = flags;
  if (address === undefined) {
    if (namespace === undefined && workerWait === undefined && !attach) return undefined;
    const message = '--namespace, --worker-wait and --attach go with --temporal.';
    throw new InputError(message, 'Add --temporal HOST:PORT.');
  }
  const onWorkflow = (id: string, wasRunning: boolean): void =>
    display.say([`${wasRunning ? 'Following' : 'Started'} the workflow ${id}.`]);
  return { address, namespace, workerWait, attach, approved: yes, onWorkflow };
}
