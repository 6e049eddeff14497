import { openProject, type Project, type ProjectOptions, type RunOptions } from '../index.ts';
import { noteChangesBegan, printWarnings } from './failure.ts';
import { vaultOptions } from './flags.ts';
import { secrets } from './output.ts';
import { Display } from './progress/display.ts';
import { askPassword } from './prompt.ts';
import type { ChangeFlags } from './run-flags.ts';

/** Which roles a command is about: a role file's, the inventory's, or none. */
export type Subject = Pick<ProjectOptions, 'roleFile' | 'withoutRoles'>;

export const WITHOUT_ROLES: Subject = { withoutRoles: true };

export type Work<T> = (project: Project, options: RunOptions, display: Display) => Promise<T>;

/** Opens the project as the flags say, and shows progress for as long as `work` lasts. */
export async function withProject<T>(flags: ChangeFlags, subject: Subject, work: Work<T>): Promise<T> {
  const { inventory, limit, extraVars, user, privateKey, become, becomeUser, forks, budget, lockWait } = flags;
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
  const project = await openProject({ ...subject, inventory, limit, extraVars, ...connection, ...vault, secrets });
  printWarnings(project.warnings);
  const verbosity = flags.verbose ?? 0;
  const display = new Display(verbosity > 0, project.hosts.length);
  const options: RunOptions = {
    forks,
    budget,
    lockWait,
    diffs: flags.diff,
    trace: verbosity > 1,
    onProgress: (event) => {
      if (event.type === 'phase' && (event.phase === 'running' || event.phase === 'recovering')) noteChangesBegan();
      display.show(event);
    },
  };
  try {
    return await work(project, options, display);
  } finally {
    display.pause();
  }
}
