import type { HostReport, Progress } from '../../index.ts';
import { statusCounts, statusLabel } from '../render/status.ts';
import type { Style } from '../render/style.ts';
import { count } from '../render/text.ts';

/** How far the hosts of a run have come. */
export class Tally {
  readonly finished = new Map<string, HostReport>();
  private readonly working = new Set<string>();
  private readonly planned = new Set<string>();
  /** The plans have begun to run, so a host that has one is no longer done. */
  running = false;

  constructor(private readonly chosen: number) {}

  update(event: Progress): void {
    const { host } = event;
    if (event.type !== 'phase' && event.type !== 'planned' && event.type !== 'finished') return;
    if (this.planned.delete(host)) this.running = true;
    this.working.delete(host);
    this.finished.delete(host);
    if (event.type === 'finished') this.finished.set(host, event.report);
    else (event.type === 'planned' ? this.planned : this.working).add(host);
  }

  get total(): number {
    return Math.max(this.chosen, this.finished.size + this.working.size + this.planned.size);
  }

  get done(): number {
    return this.finished.size + (this.running ? 0 : this.planned.size);
  }

  /** "212 of 500 hosts: 200 changed, 12 unreachable, 25 at work". */
  line(style: Style): string {
    const statuses = statusCounts([...this.finished.values()]);
    const parts = [
      ...statuses.map(([status, n]) => `${n} ${status === 'planned' ? 'planned' : statusLabel(status, style)}`),
      this.working.size > 0 && `${this.working.size} at work`,
      this.planned.size > 0 && `${this.planned.size} ${this.running ? 'waiting' : 'planned'}`,
    ];
    return `${this.done} of ${count(this.total, 'host')}: ${parts.filter(Boolean).join(', ')}`;
  }
}
