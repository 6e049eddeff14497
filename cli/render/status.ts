import type { HostStatus } from '../../index.ts';
import type { Style } from './style.ts';
import { count } from './text.ts';

/** In the order of the closing count. */
const STATUSES: { readonly [status in HostStatus]: readonly [words: string, colour: 'green' | 'yellow' | 'red'] } = {
  changed: ['changed', 'green'],
  unchanged: ['up to date', 'green'],
  planned: ['left unchanged', 'yellow'],
  skipped: ['skipped', 'yellow'],
  impossible: ['blocked', 'red'],
  undecided: ['undecided', 'red'],
  unreachable: ['unreachable', 'red'],
  locked: ['locked', 'red'],
  unknown: ['lost before the outcome was known', 'red'],
  failed: ['failed', 'red'],
  rolled_back: ['rolled back', 'red'],
  damaged: ['damaged', 'red'],
};

export function statusLabel(status: HostStatus, style: Style): string {
  return style[statusColour(status)](statusWords(status));
}

export function statusWords(status: HostStatus): string {
  return STATUSES[status][0];
}

function statusColour(status: HostStatus): 'green' | 'yellow' | 'red' {
  return STATUSES[status][1];
}

export function isFailure(status: HostStatus): boolean {
  return statusColour(status) === 'red';
}

/** "2 hosts changed, 1 host unreachable". */
export function tally(hosts: readonly { readonly status: HostStatus }[]): string {
  const counts = statusCounts(hosts).map(([status, n]) => `${count(n, 'host')} ${statusWords(status)}`);
  return counts.join(', ') || 'no hosts';
}

export function statusCounts(hosts: readonly { readonly status: HostStatus }[]): [HostStatus, number][] {
  return (Object.keys(STATUSES) as HostStatus[])
    .map((status): [HostStatus, number] => [status, hosts.filter((host) => host.status === status).length])
    .filter(([, n]) => n > 0);
}
