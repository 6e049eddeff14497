import type { HostReport, Report, StepReport } from '../../index.ts';
import { causeLines, withLikeProblems } from './causes.ts';
import { delegatedOutcomeLines } from './delegated.ts';
import { type HostText, hostSections } from './hosts.ts';
import { outlineOf, withLikePlans } from './like-plans.ts';
import type { Look } from './look.ts';
import { keptLines, listLines, planText, releaseName, remarks } from './plan.ts';
import { haltLines } from './rollout.ts';
import { statusLabel, tally } from './status.ts';
import { stepLines, stepName } from './steps.ts';
import { count, indent, paragraphs, printable, printableLines } from './text.ts';

/** How a run ended on each host. It leaves out what `shown`, the plans that were printed before it, has said. */
export function outcomeLines(report: Report, shown: Report | undefined, look: Look): string[] {
  const later = withLikePlans(
    Object.fromEntries(
      Object.entries(report.hosts).map(([name, host]) => [
        name,
        { ...host, steps: laterSteps(host, shown?.hosts[name], look), forecast: [] },
      ]),
    ),
  );
  const sections = hostSections(
    look.verbose ? report.hosts : withLikeProblems(report.hosts),
    (host, name) => outcomeText(host, shown?.hosts[name], later[name]?.steps ?? [], look),
    look,
  );
  const causes = Object.keys(report.hosts).length > 1 ? causeLines(report.hosts, look) : [];
  return paragraphs([sections, causes, haltLines(report), [outcomeSummary(report, look)]]);
}

export function outcomeSummary(report: Report, { style }: Look): string {
  const hosts = Object.values(report.hosts);
  const good = hosts.every(({ status }) => status === 'changed' || status === 'unchanged');
  return `${style.bold(good ? 'Done' : 'Not done')}: ${tally(hosts)}.`;
}

export function recoveryLines(report: Report, look: Look): string[] {
  const describe = (host: HostReport): HostText => {
    const blocks = [
      delegatedOutcomeLines(host, look),
      ...remarks(host, look),
      aftermath(host, look),
      keptLines(host, look),
    ];
    if (host.status !== 'unchanged' && host.status !== 'changed')
      return { caption: statusLabel(host.status, look.style), blocks };
    const idle = blocks.every((block) => block.length === 0);
    return { caption: look.style.green(idle ? 'nothing to recover' : 'recovered'), blocks };
  };
  return hostSections(report.hosts, describe, look);
}

function outcomeText(
  host: HostReport,
  shown: HostReport | undefined,
  later: readonly StepReport[],
  look: Look,
): HostText | undefined {
  if (host.status === shown?.status) return undefined;
  if (!['changed', 'rolled_back', 'damaged', 'unknown'].includes(host.status) && !host.delegated)
    return planText(host, look);
  const { style } = look;
  const said = new Set(shown && remarks(shown, look).map((block) => block.join('\n')));
  const news = remarks(host, look).filter((block) => !said.has(block.join('\n')));
  const done = host.steps.filter((step) => step.outcome === 'done').length;
  const detail = [
    host.status === 'changed' &&
      (done > 0 ? count(done, 'step') : host.delegated ? 'only on other hosts' : 'only its claims'),
    host.status === 'rolled_back' && 'the host is as it was found',
    look.verbose && host.transaction && `transaction ${printable(host.transaction)}`,
  ];
  return {
    caption: `${statusLabel(host.status, style)}  ${style.dim(detail.filter(Boolean).join(', '))}`,
    blocks: [
      later.length > 0 ? ['Decided during the run:', ...stepLines(later, look)] : [],
      host.steps.flatMap(({ output }) => (output ? printableLines(output) : [])),
      delegatedOutcomeLines(host, look),
      ...news,
      host.status === 'changed' ? listLines('Released:', host.released.map(releaseName), look) : aftermath(host, look),
      keptLines(host, look),
    ],
  };
}

/** The steps that the plan did not show. One that it foresaw exactly takes a line. */
function laterSteps(host: HostReport, shown: HostReport | undefined, look: Look): StepReport[] {
  const essence = ({ action, address, changes, diff }: StepReport): string =>
    JSON.stringify([action, address, changes, diff]);
  const foreseen = new Set(look.verbose ? [] : shown?.forecast.map(essence));
  return host.steps
    .slice(shown?.steps.length ?? 0)
    .map((step) => (foreseen.has(essence(step)) ? { ...outlineOf(step), because: [] } : step));
}

export function aftermath(host: HostReport, look: Look): string[] {
  const { style } = look;
  const numbered = (step: StepReport): string => `${step.id}. ${stepName(step)}`;
  const standing = host.steps.filter((step) => step.outcome === 'not_undone').map(numbered);
  const untouched = host.steps.filter((step) => step.outcome === undefined).length;
  return [
    ...listLines('Restored, and verified:', host.restored.map(printable), look),
    ...(standing.length > 0 ? [style.bold(style.red('Not undone:')), ...indent(standing)] : []),
    ...(untouched > 0 && host.status !== 'unknown' ? [style.dim(`${count(untouched, 'step')} never started.`)] : []),
  ];
}
