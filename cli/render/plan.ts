import { group as groupBy } from 'd3-array';
import type { HostReport, HostStatus, Problem, ReleaseReport, Report } from '../../index.ts';
import { causeLines, isConsequence, withLikeProblems } from './causes.ts';
import { deferredLines } from './deferred.ts';
import { delegatedLines } from './delegated.ts';
import { type HostText, hostSections } from './hosts.ts';
import { withLikePlans } from './like-plans.ts';
import { type Look, shortened } from './look.ts';
import { problemLines, warningLines } from './problems.ts';
import { rolloutLines } from './rollout.ts';
import { statusLabel, tally } from './status.ts';
import { stepLines } from './steps.ts';
import { count, indent, paragraphs, printable } from './text.ts';

const LISTED = 10;

/** What would be done on each host, or why nothing can be; then the count. */
export function planLines(report: Report, look: Look, title = 'Plan'): string[] {
  const hosts = withLikePlans(look.verbose ? report.hosts : withLikeProblems(report.hosts));
  // Without a plan among them, the sections are the causes already.
  const hasPlans = Object.values(hosts).some(({ status }) => status === 'planned');
  return paragraphs([
    hostSections(hosts, (host) => planText(host, look), look),
    hasPlans ? causeLines(report.hosts, look) : [],
    rolloutLines(report, look),
    [planSummary(report, look, title)],
  ]);
}

export function planText(host: HostReport, look: Look): HostText {
  return { caption: captionOf(host, look), blocks: [planBlock(host, look), ...remarks(host, look)] };
}

export function planBlock(host: HostReport, look: Look): string[] {
  return paragraphs([
    delegatedLines(host, 'before', look),
    stepLines(host.steps, look),
    deferredLines(host, look),
    closingLines(host, look),
    delegatedLines(host, 'after', look),
  ]);
}

/** What a plan holds beside the host's own steps. */
export function closingLines(host: HostReport, look: Look): string[] {
  return paragraphs([
    rebootLines(host, look),
    listLines('Releases:', host.released.map(releaseName), look),
    keptLines(host, look),
  ]);
}

function rebootLines({ reboot }: HostReport, { style }: Look): string[] {
  if (reboot === 'planned') return [style.bold(style.red('After the commit, the host is rebooted.'))];
  return reboot === 'possible'
    ? [style.yellow('After the commit, the host is rebooted if it needs that by then.')]
    : [];
}

export function captionOf(host: HostReport, { style }: Look): string {
  const where = placeWords(host);
  const parts = [
    host.status === 'planned' || host.status in PROBLEM_LABELS ? '' : statusLabel(host.status, style),
    where && style.dim(where),
  ];
  return parts.filter(Boolean).join('  ');
}

export function placeWords({ user, stateDir }: HostReport): string {
  return printable([user && `as ${user}`, stateDir && `state in ${stateDir}`].filter(Boolean).join(', '));
}

/** Problems, warnings and notes: a paragraph each, so that one that many hosts share is shown once. */
export function remarks(host: HostReport, look: Look): string[][] {
  const { style } = look;
  const labelled = (problem: Problem): string[] => {
    if (isConsequence({ status: host.status, problem })) return problemLines(problem, style, style.yellow('reason'));
    const label = PROBLEM_LABELS[problem.unproved ? 'undecided' : host.status];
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

export function keptLines(host: Pick<HostReport, 'kept'>, look: Look): string[] {
  const kept = [...groupBy(host.kept, ({ why }) => why)].flatMap(([why, things]) => {
    const names = things.map(({ what }) => printable(what));
    return names.length === 1
      ? [`${names[0]}  ${look.style.dim(printable(why))}`]
      : [look.style.dim(`each, as ${printable(why).replace(/\.$/, '')}:`), ...indent(names)];
  });
  return kept.length > 0 ? ['Kept on the host:', ...indent(kept)] : [];
}

export function listLines(title: string, items: readonly string[], look: Look): string[] {
  return items.length > 0 ? [title, ...indent(shortened(items, LISTED, look))] : [];
}

export function releaseName({ role, address }: ReleaseReport): string {
  return printable(address === undefined ? `role ${role}` : `${address} of role ${role}`);
}

export function planSummary(report: Report, { style }: Look, title: string): string {
  const hosts = Object.values(report.hosts);
  const planned = hosts.filter((host) => host.status === 'planned');
  const others = hosts.filter((host) => host.status !== 'planned');
  if (planned.length === 0) {
    const calm = others.every((host) => host.status === 'unchanged');
    return `${style.bold(calm ? 'Nothing to do' : 'No plan')}: ${tally(others)}.`;
  }
  const steps = planned.flatMap((host) => host.steps);
  const delegated = planned.flatMap((host) => host.delegated ?? []).filter(({ status }) => status === 'planned');
  const elsewhere = new Set(delegated.map(({ host }) => host)).size;
  const irreversible = [...steps, ...delegated.flatMap((each) => each.steps)].filter(
    (step) => step.irreversible,
  ).length;
  const deferred = planned.flatMap((host) => host.deferred).length;
  const released = planned.flatMap((host) => host.released).length;
  const reboots = planned.filter((host) => host.reboot === 'planned').length;
  const work = [
    `${count(steps.length, 'step')} on ${count(planned.length, 'host')}`,
    elsewhere > 0 && `changes on ${count(elsewhere, 'delegate')}`,
    irreversible > 0 && style.red(`${irreversible} irreversible`),
    deferred > 0 && `${count(deferred, 'goal')} decided later`,
    reboots > 0 && style.red(count(reboots, 'reboot')),
    released > 0 && count(released, 'release'),
  ];
  const claimsOnly = steps.length + released + elsewhere === 0 ? ' (only the ledger changes)' : '';
  return `${style.bold(title)}: ${work.filter(Boolean).join(', ')}${claimsOnly}${others.length > 0 ? `; ${tally(others)}` : ''}.`;
}
