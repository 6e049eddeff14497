import { openProject, type Project, type ProjectOptions, type RunOptions } from '../index.ts';
import { printWarnings } from './failure.ts';
import { vaultOptions } from './flags.ts';
import { Display } from './progress/display.ts';
import { askPassword } from './prompt.ts';
import type { ChangeFlags } from './run-flags.ts';

/** Which roles a command is about: a role file's, the inventory's, or none. */
export interface Subject extends Pick<ProjectOptions, 'roleFile' | 'withoutRoles'> {
  /** It is certain to log in to every host from here, so the logins may start while the roles are read. */
  readonly logsIn?: boolean;
}

const EARLY_LOGINS = 25;

export const WITHOUT_ROLES: Subject = { withoutRoles: true };

export type Work<T> = (project: Project, options: RunOptions, display: Display) => Promise<T>;

/** Opens the project as the flags say, and shows progress for as long as `work` lasts. */
export async function withProject<T>(flags: ChangeFlags, subject: Subject, work: Work<T>): Promise<T> {
  const { inventory, limit, extraVars, user, privateKey, become, becomeUser, forks = EARLY_LOGINS } = flags;
  const becomePassword = flags.askBecomePass ? await askPassword('BECOME password: ') : undefined;
  const connection = {
    connection: flags.connection,
    user,
    privateKey,
    become,
    becomeUser,
    becomePassword,
    loginTimeout: flags.loginTimeout,
  };
  const vault = await vaultOptions(flags);
  const { logsIn, ...roles } = subject;
  const earlyLogins = logsIn ? Math.min(forks, EARLY_LOGINS) : 0;
  const project = await openProject({ ...roles, inventory, limit, extraVars, ...connection, ...vault, earlyLogins });
  try {
    return await showingProgress(project, flags, work);
  } finally {
    await project.close();
  }
}

async function showingProgress<T>(project: Project, flags: ChangeFlags, work: Work<T>): Promise<T> {
  const { forks, budget, lockWait } = flags;
  printWarnings(project.warnings);
  const verbosity = flags.verbose ?? 0;
  const display = new Display(verbosity > 0, project.hosts.length);
  const options: RunOptions = {
    forks,
    budget,
    lockWait,
    serial: flags.serial,
    maxFail: flags.maxFail,
    atomic: flags.atomic,
    tiers: flags.tiers,
    diffs: flags.diff,
    trace: verbosity > 1,
    onProgress: (event) => display.show(event),
  };
  try {
    return await work(project, options, display);
  } finally {
    display.pause();
  }
}
