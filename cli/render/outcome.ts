import type { HostReport, Report, StepReport } from '../../index.ts';
import { type HostText, hostSections } from './hosts.ts';
import type { Look } from './look.ts';
import { keptLines, listLines, planText, releaseName, remarks } from './plan.ts';
import { statusLabel, tally } from './status.ts';
import { stepLines, stepName } from './steps.ts';
import { count, indent, paragraphs, printable, printableLines } from './text.ts';

/** How a run ended on each host. It leaves out what `shown`, the plans that were printed before it, has said. */
export function outcomeLines(report: Report, shown: Report | undefined, look: Look): string[] {
  const sections = hostSections(report.hosts, (host, name) => outcomeText(host, shown?.hosts[name], look), look);
  const hosts = Object.values(report.hosts);
  const good = hosts.every(({ status }) => status === 'changed' || status === 'unchanged');
  return paragraphs([sections, [`${look.style.bold(good ? 'Done' : 'Not done')}: ${tally(hosts)}.`]]);
}

export function recoveryLines(report: Report, look: Look): string[] {
  const describe = (host: HostReport): HostText => {
    const blocks = [...remarks(host, look), aftermath(host, look), keptLines(host, look)];
    if (host.status !== 'unchanged' && host.status !== 'changed')
      return { caption: statusLabel(host.status, look.style), blocks };
    const idle = blocks.every((block) => block.length === 0);
    return { caption: look.style.green(idle ? 'nothing to recover' : 'recovered'), blocks };
  };
  return hostSections(report.hosts, describe, look);
}

function outcomeText(host: HostReport, shown: HostReport | undefined, look: Look): HostText | undefined {
  if (host.status === shown?.status) return undefined;
  if (!['changed', 'rolled_back', 'damaged', 'unknown'].includes(host.status)) return planText(host, look);
  const { style } = look;
  const said = new Set(shown && remarks(shown, look).map((block) => block.join('\n')));
  const news = remarks(host, look).filter((block) => !said.has(block.join('\n')));
  const done = host.steps.filter((step) => step.outcome === 'done').length;
  const detail = [
    host.status === 'changed' && (done > 0 ? count(done, 'step') : 'only its claims'),
    host.status === 'rolled_back' && 'the host is as it was found',
    look.verbose && host.transaction && `transaction ${printable(host.transaction)}`,
  ];
  return {
    caption: `${statusLabel(host.status, style)}  ${style.dim(detail.filter(Boolean).join(', '))}`,
    blocks: [
      laterSteps(host, shown, look),
      host.steps.flatMap(({ output }) => (output ? printableLines(output) : [])),
      ...news,
      host.status === 'changed' ? listLines('Released:', host.released.map(releaseName), look) : aftermath(host, look),
      keptLines(host, look),
    ],
  };
}

/** The steps that the plan did not show. One that it foresaw exactly takes a line. */
function laterSteps(host: HostReport, shown: HostReport | undefined, look: Look): string[] {
  const essence = ({ action, address, changes, diff }: StepReport): string =>
    JSON.stringify([action, address, changes, diff]);
  const foreseen = new Set(look.verbose ? [] : shown?.forecast.map(essence));
  const steps = host.steps
    .slice(shown?.steps.length ?? 0)
    .map((step) => (foreseen.has(essence(step)) ? withoutDetail(step) : step));
  return steps.length > 0 ? ['Decided during the run:', ...stepLines(steps, look)] : [];
}

function withoutDetail(step: StepReport): StepReport {
  const existence = step.changes.filter(({ address, field }) => address === step.address && field === 'exists');
  return { ...step, because: [], diff: undefined, changes: existence };
}

function aftermath(host: HostReport, look: Look): string[] {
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
