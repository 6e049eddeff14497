import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../index.ts';
import { addInventoryFlags, type InventoryFlags } from './flags.ts';

export interface HostFlags extends InventoryFlags {
  readonly connection?: string;
  readonly user?: string;
  readonly privateKey?: string;
  readonly loginTimeout?: number;
  readonly become?: boolean;
  readonly becomeUser?: string;
  readonly askBecomePass?: boolean;
  readonly forks?: number;
  readonly json?: boolean;
  readonly verbose?: number;
}

export interface PlanFlags extends HostFlags, Pick<RunOptions, 'serial' | 'maxFail' | 'atomic' | 'tiers'> {
  readonly budget?: number;
  readonly diff?: boolean;
  readonly report?: readonly string[];
  readonly markdown?: boolean;
  /** The command's name and arguments, where it can write a report. */
  readonly command?: string;
}

export interface ChangeFlags extends PlanFlags {
  readonly yes?: boolean;
  readonly lockWait?: number;
  /** The address of the Temporal that runs the rollout. */
  readonly temporal?: string;
}

const OUTPUT = 'Output:';

export interface PruneFlags {
  readonly prune?: boolean;
  readonly purge?: boolean;
}

export const ROLE_FILE = ['[role-file]', 'one role for all the hosts, instead of what the inventory assigns'] as const;

export const PRUNE = ['--prune', 'release the roles and goals that are no longer declared'] as const;

export const PURGE = ['--purge', 'also delete the configuration and data of the packages that go'] as const;

export const PREVIEW = ['-C, --check', 'show the plan, and change nothing'] as const;

export const STATE = ['--state <file>', "read the hosts' state from a snapshot, and contact none"] as const;

const LONGEST_TIMEOUT = 65_535;

/** Ansible's `-T`. It has another long name on a command whose `--timeout` means something else. */
class LoginTimeout extends Option {
  constructor({ options }: Command) {
    const long = options.some((option) => option.long === '--timeout') ? '--login-timeout' : '--timeout';
    super(`-T, ${long} <seconds>`, 'report a host as unreachable if it takes longer to answer; 30 by default');
    this.argParser(wholeNumber(1, LONGEST_TIMEOUT));
  }

  override attributeName(): string {
    return 'loginTimeout';
  }
}

/** For every command that contacts hosts. */
export function addHostFlags(command: Command): Command {
  const connection = [
    new Option('-c, --connection <name>', 'ssh, local, chroot, docker, podman, or a channel of the project'),
    new Option('-u, --user <name>', 'log in as this user'),
    new Option('--private-key <file>', 'log in with this key'),
    new LoginTimeout(command),
    new Option('-b, --become', 'act as root, through sudo'),
    new Option('--become-user <name>', 'with -b, act as this user instead'),
    new Option('-K, --ask-become-pass', "ask for sudo's password"),
    new Option('-f, --forks <n>', 'work on this many hosts at once').argParser(wholeNumber(1)),
  ];
  addInventoryFlags(command);
  for (const option of connection) command.addOption(option.helpGroup('Connection:'));
  const verbose = new Option('-v, --verbose', 'shorten nothing; -vv also traces every script and reply');
  return command
    .addOption(verbose.argParser((_: string, level: number = 0) => level + 1).helpGroup(OUTPUT))
    .addOption(new Option('--json', 'print one JSON document').helpGroup(OUTPUT));
}

/** For every command that plans. */
export function addSearchFlags(command: Command): Command {
  return addHostFlags(command.option('--budget <states>', 'how many states the search may expand', wholeNumber(1)));
}

/** For every command that shows a plan. */
export function addPlanFlags(command: Command): Command {
  return addSearchFlags(command)
    .addOption(new Option('--no-diff', 'do not show the diffs of files').helpGroup(OUTPUT))
    .addOption(new Option('-D, --diff', 'the default; accepted as in Ansible').hideHelp());
}

/** For every command that changes many hosts by a plan, or shows how it would. */
export function addRolloutFlags(command: Command): Command {
  const options = [
    new Option('--serial <n|p%>', 'change one host first, then this many at once'),
    new Option('--max-fail <n|p%>', 'halt once more hosts than this have failed'),
    new Option('--atomic', 'undo the finished hosts if the rollout does not finish'),
    new Option('--no-atomic', 'leave them changed, whatever roles say'),
    new Option('--no-tiers', 'ignore what roles require on other hosts'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Rollout:'));
  return command;
}

export function addLockFlag(command: Command): Command {
  return command.option('--lock-wait <seconds>', "wait this long for another run's lock", wholeNumber(0));
}

/** For every command that changes hosts. */
export function addConsentFlags(command: Command): Command {
  return addLockFlag(command.option('-y, --yes', 'do not ask; needed without a terminal'));
}

/** For every command that runs a plan. */
export function addChangeFlags(command: Command): Command {
  return addPlanFlags(addConsentFlags(command));
}

export function wholeNumber(least: number, most = Number.POSITIVE_INFINITY): (text: string) => number {
  return (text) => {
    const value = /^\d{1,15}$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      `Give a whole number, ${least} ${Number.isFinite(most) ? `to ${most}` : 'or more'}.`,
    );
  };
}
