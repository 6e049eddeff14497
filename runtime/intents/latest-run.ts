import type { Problem } from '../../core/diagnostics.ts';
import type { Site } from '../../core/site.ts';
import { type Past, readHistory, reversalOf } from '../commands/history.ts';
import { Connection } from '../connection.ts';
import { eachHost } from '../each-host.ts';
import { HostFailure } from '../failure.ts';
import { guestOf } from '../ledger/guests.ts';
import type { RunOptions } from '../report.ts';
import type { Stamp } from '../stamp.ts';

// What `undo` takes back when it is given no id. A rollout that has halted has changed only some hosts, and the last
// transaction of each other host is the release that it should keep.

/** The newest change among some hosts. */
export interface LatestRun {
  readonly host: string;
  readonly stamp: Stamp;
}

export function isOpen(past: Past, history: readonly Past[]): boolean {
  return past.outcome === 'committed' && !reversalOf(past, history);
}

/** What was done here for another host is undone with that host. */
export function lastOwn(history: readonly Past[]): Past | undefined {
  const isOwn = ({ record }: Past): boolean => !record?.why.startsWith('undo') && !guestOf(record?.owner ?? '');
  return history.findLast((past) => isOpen(past, history) && isOwn(past));
}

export async function latestRun(site: Site, options: RunOptions): Promise<LatestRun | undefined> {
  const stamps = await eachHost(site, site.hosts, options, (name) => lastStampOn(site, name, options));
  return [...stamps]
    .flatMap(([host, stamp]) => (stamp ? { host, stamp } : []))
    .sort(({ stamp: a }, { stamp: b }) => Date.parse(b.when) - Date.parse(a.when) || (b.asOf ?? 0) - (a.asOf ?? 0))[0];
}

export function notOfRun(host: string, latest: LatestRun): Problem {
  return {
    kind: 'not_of_latest_run',
    message: `It is left alone: the latest run, which changed ${latest.host} at ${latest.stamp.when}, did not change it.`,
    hint: `"ordain undo -l ${host}" takes back its own last change.`,
    sources: [],
  };
}

/** A host that cannot be read is reported when it is planned. */
async function lastStampOn(site: Site, name: string, { signal }: RunOptions): Promise<Stamp | undefined> {
  let host: Connection | undefined;
  try {
    if (signal?.aborted) return undefined;
    host = await Connection.open(site, site.target(name), { signal }, 'read');
    return lastOwn(await readHistory(host))?.record?.stamp;
  } catch (error) {
    if (error instanceof HostFailure) return undefined;
    throw error;
  } finally {
    await host?.session.close();
  }
}
