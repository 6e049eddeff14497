import { setMaxListeners } from 'node:events';
import { InputError, type Problem } from '../core/diagnostics.ts';
import { canonical, type Json } from '../core/json.ts';
import { maskProblem } from '../core/secrets.ts';
import type { Site } from '../core/site.ts';
import type { HostReport, RunOptions } from './report.ts';
import { Slots } from './slots.ts';

export const DEFAULT_FORKS = 25;

/** Runs `work` for each host, some at a time. Bad input on any host is thrown for all of them, once all have ended. */
export async function eachHost<T>(
  site: Site,
  hosts: readonly string[],
  options: RunOptions,
  work: (host: string) => Promise<T>,
): Promise<Map<string, T>> {
  // Each host that is worked on listens to it.
  if (options.signal) setMaxListeners(0, options.signal);
  const slots = new Slots(Math.max(1, options.forks ?? DEFAULT_FORKS));
  const settled = await Promise.allSettled(
    hosts.map((host) => slots.run(async () => [host, await work(host)] as const)),
  );
  const problems = new Map<string, { problem: Problem; hosts: string[] }>();
  for (const [index, result] of settled.entries()) {
    if (result.status === 'fulfilled') continue;
    if (!(result.reason instanceof InputError)) throw result.reason;
    for (const problem of result.reason.problems.map((raw) => maskProblem(raw, site.secrets))) {
      const key = canonical(problem as unknown as Json);
      problems.set(key, { problem, hosts: [...(problems.get(key)?.hosts ?? []), hosts[index] ?? ''] });
    }
  }
  if (problems.size > 0)
    throw new InputError([...problems.values()].map((found) => onHosts(found.problem, found.hosts, hosts.length)));
  return new Map(settled.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
}

function onHosts(problem: Problem, hosts: readonly string[], total: number): Problem {
  if (total === 1) return problem;
  const names = hosts.length > 5 ? `${hosts.slice(0, 5).join(', ')} and ${hosts.length - 5} more` : hosts.join(', ');
  return { ...problem, details: [...(problem.details ?? []), `On ${names}.`] };
}

export function finished(host: string, report: HostReport, options: RunOptions): HostReport {
  options.onProgress?.({ host, type: 'finished', report });
  return report;
}
