import type { Site } from '../../core/site.ts';
import { type Command, type CommandOptions, type CommandResult, execOn, scriptFor } from '../calls/exec.ts';
import { hostReport } from '../describe.ts';
import { LinkLost } from '../failure.ts';
import { reportOf, visit } from '../fleet.ts';
import type { ReportWith, RunOptions } from '../report.ts';
import { timeLimitOf } from '../transaction/bodies.ts';

/** Runs a command on each host, outside any transaction. It takes no lock, and leaves nothing of Ordain's. */
export async function execEverywhere(
  site: Site,
  command: Command,
  options: RunOptions & CommandOptions,
): Promise<ReportWith<CommandResult>> {
  const script = scriptFor(command, options);
  const plans = reportOf(new Map(site.hosts.map((name) => [name, hostReport('planned', site.secrets)])));
  if (options.confirm && site.hosts.length > 0 && !(await options.confirm(plans))) return plans;
  return visit<CommandResult>(site, options, 'read', async (host) => {
    host.emit({ type: 'phase', phase: 'running' });
    try {
      const result = await execOn(host, script);
      return { status: result.exit === 0 ? 'changed' : 'failed', ...result };
    } catch (error) {
      if (!(error instanceof LinkLost)) throw error;
      const stopped = (kind: string, message: string) =>
        ({ status: 'failed', problems: [{ kind, message, sources: [] }] }) as const;
      if (options.signal?.aborted) return stopped('interrupted', 'The command was interrupted.');
      if (error.problems[0]?.kind !== 'timeout') return { status: 'unknown', problems: error.problems };
      return stopped('timeout', `The command did not end within ${timeLimitOf(script)} s, and was stopped.`);
    }
  });
}
