import type { DelegatedReport, HostReport } from '../../index.ts';
import type { Look } from './look.ts';
import { keptLines, listLines, releaseName } from './plan.ts';
import { statusLabel } from './status.ts';
import { stepLines, stepName } from './steps.ts';
import { indent, paragraphs, printable } from './text.ts';

/** What a host's plan does on other hosts, before or after its own steps. */
export function delegatedLines({ delegated = [] }: HostReport, when: DelegatedReport['when'], look: Look): string[] {
  const linesOf = (each: DelegatedReport): string[] => {
    if (each.kind === 'put_back') return [`${title(each, look)}.`];
    const body = [
      ...stepLines(each.steps, look),
      ...(each.waits ? [`Decided once ${printable(each.host)} has run its own plan.`] : []),
      ...(each.waits ? [look.style.dim(`As it is now: ${printable(each.waits)}`)] : []),
      ...each.deferred.map(
        ({ address, reason }) => `${printable(address)}  ${look.style.dim(`decided later: ${printable(reason)}`)}`,
      ),
      ...listLines('Releases:', each.released.map(releaseName), look),
      ...leftLines(each, look),
    ];
    return body.length > 0 ? [`${title(each, look)}:`, ...indent(body)] : [`${title(each, look)}: no step is needed.`];
  };
  return paragraphs(delegated.filter((each) => each.when === when).map(linesOf));
}

/** How that went: a line for each transaction. */
export function delegatedOutcomeLines({ delegated = [] }: HostReport, look: Look): string[] {
  return delegated.flatMap((each) => {
    const done = each.steps.filter(({ outcome }) => outcome === 'done').map(stepName);
    const standing = each.steps.filter(({ outcome }) => outcome === 'not_undone').map(stepName);
    const isDone = each.status === 'changed' || each.status === 'unchanged';
    const outcome = isDone ? done.join(', ') || 'no step was needed' : statusLabel(each.status, look.style);
    return [
      `${title(each, look)}: ${outcome}`,
      ...indent([...listLines('Not undone:', standing, look), ...leftLines(each, look)]),
    ];
  });
}

function leftLines(each: DelegatedReport, look: Look): string[] {
  const undeclared = each.undeclared.map(releaseName);
  return [
    ...keptLines(each, look),
    ...listLines('No longer declared, and left in place (--prune releases them):', undeclared, look),
  ];
}

function title({ host, kind, when }: DelegatedReport, { style }: Look): string {
  const words = {
    lasting: when === 'before' ? 'first' : 'afterwards',
    while_changing: 'while this host changes',
    put_back: 'put back at the end',
  };
  return `On ${style.bold(printable(host))}, ${words[kind]}`;
}
