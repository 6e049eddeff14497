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
  const [words, colour] = STATUSES[status];
  return style[colour](words);
}

/** "2 hosts changed, 1 host unreachable". */
export function tally(hosts: readonly { readonly status: HostStatus }[]): string {
  const counts = Object.entries(STATUSES).flatMap(([status, [words]]) => {
    const n = hosts.filter((host) => host.status === status).length;
    return n > 0 ? [`${count(n, 'host')} ${words}`] : [];
  });
  return counts.join(', ') || 'no hosts';
}
