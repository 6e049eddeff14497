import {
  groupBy,
  type HostReport,
  type HostStatus,
  type Problem,
  provesNothing,
  type ReleaseReport,
  type Report,
} from '../../index.ts';
import { deferredLines } from './deferred.ts';
import { type HostText, hostSections } from './hosts.ts';
import { type Look, shortened } from './look.ts';
import { problemLines, warningLines } from './problems.ts';
import { statusLabel, tally } from './status.ts';
import { stepLines } from './steps.ts';
import { count, indent, paragraphs, printable } from './text.ts';

const LISTED = 10;

/** What would be done on each host, or why nothing can be; then the count. */
export function planLines(report: Report, look: Look, title = 'Plan'): string[] {
  return paragraphs([
    hostSections(report.hosts, (host) => planText(host, look), look),
    [planSummary(report, look, title)],
  ]);
}

export function planText(host: HostReport, look: Look): HostText {
  const plan = paragraphs([
    stepLines(host.steps, look),
    deferredLines(host, look),
    rebootLines(host, look),
    listLines('Releases:', host.released.map(releaseName), look),
    keptLines(host, look),
  ]);
  return { caption: captionOf(host, look), blocks: [plan, ...remarks(host, look)] };
}

function rebootLines({ reboot }: HostReport, { style }: Look): string[] {
  if (reboot === 'planned') return [style.bold(style.red('After the commit, the host is rebooted.'))];
  return reboot === 'possible'
    ? [style.yellow('After the commit, the host is rebooted if it needs that by then.')]
    : [];
}

export function captionOf(host: HostReport, { style }: Look): string {
  const where = [host.user && `as ${host.user}`, host.stateDir && `state in ${host.stateDir}`].filter(Boolean);
  const parts = [
    host.status === 'planned' || host.status in PROBLEM_LABELS ? '' : statusLabel(host.status, style),
    where.length > 0 ? style.dim(printable(where.join(', '))) : '',
  ];
  return parts.filter(Boolean).join('  ');
}

/** Problems, warnings and notes: a paragraph each, so that one that many hosts share is shown once. */
export function remarks(host: HostReport, look: Look): string[][] {
  const { style } = look;
  const labelled = (problem: Problem): string[] => {
    const label = PROBLEM_LABELS[host.status === 'impossible' && provesNothing(problem) ? 'undecided' : host.status];
    return problemLines(problem, style, label && style.red(label));
  };
  return [
    ...host.problems.map(labelled),
    ...host.warnings.map((warning) => warningLines(warning, style)),
    host.notes.map((note) => `${style.cyan('note')}: ${printable(note)}`),
    listLines('No longer declared, and left in place (--prune releases them):', host.undeclared.map(releaseName), look),
  ];
}

const PROBLEM_LABELS: { readonly [status in HostStatus]?: string } = {
  impossible: 'impossible',
  undecided: 'undecided',
};

export function keptLines(host: HostReport, look: Look): string[] {
  const kept = [...groupBy(host.kept, ({ why }) => why)].flatMap(([why, things]) => {
    const names = things.map(({ what }) => printable(what));
    return names.length === 1
      ? [`${names[0]}  ${look.style.dim(printable(why))}`]
      : [look.style.dim(`each, as ${printable(why)}:`), ...indent(names)];
  });
  return kept.length > 0 ? ['Kept on the host:', ...indent(kept)] : [];
}

export function listLines(title: string, items: readonly string[], look: Look): string[] {
  return items.length > 0 ? [title, ...indent(shortened(items, LISTED, look))] : [];
}

export function releaseName({ role, address }: ReleaseReport): string {
  return printable(address === undefined ? `role ${role}` : `${address} of role ${role}`);
}

function planSummary(report: Report, { style }: Look, title: string): string {
  const hosts = Object.values(report.hosts);
  const planned = hosts.filter((host) => host.status === 'planned');
  const others = hosts.filter((host) => host.status !== 'planned');
  if (planned.length === 0) {
    const calm = others.every((host) => host.status === 'unchanged');
    return `${style.bold(calm ? 'Nothing to do' : 'No plan')}: ${tally(others)}.`;
  }
  const steps = planned.flatMap((host) => host.steps);
  const irreversible = steps.filter((step) => step.irreversible).length;
  const deferred = planned.flatMap((host) => host.deferred).length;
  const released = planned.flatMap((host) => host.released).length;
  const reboots = planned.filter((host) => host.reboot === 'planned').length;
  const work = [
    `${count(steps.length, 'step')} on ${count(planned.length, 'host')}`,
    irreversible > 0 && style.red(`${irreversible} irreversible`),
    deferred > 0 && `${count(deferred, 'goal')} decided later`,
    reboots > 0 && style.red(count(reboots, 'reboot')),
    released > 0 && count(released, 'release'),
  ];
  const claimsOnly = steps.length + released === 0 ? ' (only the ledger changes)' : '';
  return `${style.bold(title)}: ${work.filter(Boolean).join(', ')}${claimsOnly}${others.length > 0 ? `; ${tally(others)}` : ''}.`;
}
