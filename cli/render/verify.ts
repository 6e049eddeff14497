import type { ActionVerdict, HostReport, ReportWith, Verification } from '../../index.ts';
import { type HostText, hostSections } from './hosts.ts';
import type { Look } from './look.ts';
import { captionOf, listLines, planText, remarks } from './plan.ts';
import { statusLabel, tally } from './status.ts';
import { count, paragraphs, printable } from './text.ts';

type Verified = HostReport & Partial<Verification>;

/** What verifying would do to each host. */
export function trialLines(
  { hosts }: ReportWith<Verification>,
  irreversible: boolean | undefined,
  look: Look,
): string[] {
  const describe = (host: Verified): HostText => {
    if (!host.actions) return planText(host, look);
    const list = (title: string, items: readonly string[] = []): string[] =>
      listLines(title, items.map(printable), { ...look, verbose: true });
    const names = host.actions.map(({ action }) => action);
    const tried = [
      ...(names.length > 0 ? list('Runs and undoes:', names) : ['It has no actions, so only its observer is tried.']),
      ...list('On:', host.resources),
      ...list('Sets up for that:', host.given),
      ...list("And, where those reach no action, on the host's own:", host.borrowed),
    ];
    return { caption: captionOf(host, look), blocks: [tried, ...remarks(host, look)] };
  };
  const caution = [
    'What the preconditions need is changed too. All is put back as far as the undos work.',
    ...(irreversible ? [look.style.red('Steps that cannot be undone are run as well.')] : []),
  ];
  return paragraphs([hostSections(hosts, describe, look), caution]);
}

/** The verdict on each action, the findings, and the count. */
export function verifyLines({ hosts }: ReportWith<Verification>, look: Look): string[] {
  const { style } = look;
  const describe = (host: Verified): HostText => ({
    caption: host.status === 'unchanged' ? style.green('passed') : statusLabel(host.status, style),
    blocks: [(host.actions ?? []).map((action) => verdictLine(action, look)), ...remarks(host, look)],
  });
  const all = Object.values(hosts);
  const actions = all.flatMap((host) => host.actions ?? []);
  const counted = (verdict: ActionVerdict['verdict']): number => actions.filter((a) => a.verdict === verdict).length;
  const others = all.filter(({ status }) => !['unchanged', 'failed', 'undecided'].includes(status));
  const parts = [
    `${count(counted('passed'), 'action')} passed`,
    counted('failed') > 0 && `${counted('failed')} failed`,
    counted('not_exercised') > 0 && style.yellow(`${counted('not_exercised')} not exercised`),
    count(all.flatMap((host) => host.findings ?? []).length, 'finding'),
    others.length > 0 && tally(others),
  ];
  const isPartial = counted('not_exercised') > 0 || counted('passed') === 0;
  const isGood = all.every(({ status }) => status === 'unchanged');
  const title = !isGood ? 'Not verified' : isPartial ? 'Verified in part' : 'Verified';
  return paragraphs([
    hostSections(hosts, describe, look),
    [`${style.bold(title)}: ${parts.filter(Boolean).join(', ')}.`],
  ]);
}

function verdictLine({ action, verdict, trials, reason }: ActionVerdict, { style }: Look): string {
  const label = {
    passed: style.green('passed       '),
    failed: style.red('FAILED       '),
    not_exercised: style.yellow('not exercised'),
  }[verdict];
  return `${label}  ${printable(action)}  ${style.dim(printable(reason ?? count(trials, 'trial')))}`;
}
