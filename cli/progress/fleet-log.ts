import type { Progress } from '../../index.ts';
import { causeKey, causeLine } from '../render/causes.ts';
import { isFailure, statusLabel } from '../render/status.ts';
import type { Style } from '../render/style.ts';
import { printable } from '../render/text.ts';
import { eventLines } from './log.ts';
import type { Tally } from './tally.ts';

const MILESTONES = 10;

/** The log of a run on many hosts: a count at each tenth of the way, and each kind of trouble the first time. */
export class FleetLog {
  private readonly told = new Set<string>();
  private readonly reached = { planning: 0, running: 0 };

  constructor(
    private readonly tally: Tally,
    private readonly style: Style,
  ) {}

  lines(event: Progress): string[] {
    const { tally, style } = this;
    const trouble = this.troubleIn(event);
    const isNews = trouble !== undefined && !this.told.has(trouble.key);
    if (trouble) this.told.add(trouble.key);
    const stage = tally.running ? 'running' : 'planning';
    const milestone = Math.floor((MILESTONES * tally.done) / tally.total);
    // A halt skips many hosts in one instant.
    const isFurther =
      milestone > this.reached[stage] && !(event.type === 'finished' && event.report.status === 'skipped');
    this.reached[stage] = Math.max(milestone, this.reached[stage]);
    return [
      ...(isNews ? [`${style.dim(`${printable(event.host)}:`)} ${trouble.text}`] : []),
      ...(isFurther ? [tally.line(style)] : []),
    ];
  }

  private troubleIn(event: Progress): { key: string; text: string } | undefined {
    if (event.type === 'finished') {
      const { status, problems } = event.report;
      const cause = { status, problem: problems[0] };
      const text = `${statusLabel(status, this.style)}: ${causeLine(cause)}`;
      return isFailure(status) ? { key: causeKey(cause, event.host), text } : undefined;
    }
    const [text] = event.type === 'phase' || event.type === 'waiting' ? eventLines(event, this.style, false) : [];
    return text ? { key: event.type === 'waiting' ? event.type : text, text } : undefined;
  }
}
