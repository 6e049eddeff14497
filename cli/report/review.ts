import type { HostReport, HostStatus, Problem, Report } from '../../index.ts';
import { groups } from '../render/alike.ts';
import { isConsequence, withLikeProblems } from '../render/causes.ts';
import { delegatedOutcomeLines } from '../render/delegated.ts';
import { type HostText, sharedTexts } from '../render/hosts.ts';
import { likePlans, stepsOf } from '../render/like-plans.ts';
import type { Look } from '../render/look.ts';
import { aftermath, outcomeSummary } from '../render/outcome.ts';
import { planSummary, remarks } from '../render/plan.ts';
import { haltLines, rolloutLines } from '../render/rollout.ts';
import { statusWords } from '../render/status.ts';
import { count, paragraphs } from '../render/text.ts';

const BY_URGENCY: readonly HostStatus[] = [
  'damaged',
  'unknown',
  'rolled_back',
  'failed',
  'impossible',
  'undecided',
  'locked',
  'unreachable',
  'changed',
  'planned',
  'skipped',
  'unchanged',
];

/** What a page or a comment is made from. */
export interface Review {
  /** With its arguments, but no flags: those may hold secrets. */
  readonly command: string;
  /** `unfinished` is written while the command runs, and stays only if it is killed. */
  readonly stage: 'plan' | 'drift' | 'unfinished' | 'outcome';
  readonly report: Report;
  /** What ended the command itself, masked. */
  readonly problems: readonly Problem[];
  readonly at: Date;
  /** `-v`: nothing is shortened, and each host's problems are in its own words. */
  readonly verbose: boolean;
}

/** Hosts with like plans and one status. */
export interface Group {
  readonly names: readonly string[];
  /** The plan of them all. */
  readonly host: HostReport;
  /** Problems, warnings and notes, each with the hosts that have it. */
  readonly remarks: readonly { readonly names: readonly string[]; readonly lines: readonly string[] }[];
}

export function headlineOf({ stage, report, problems }: Review, look: Look): string {
  if (stage === 'unfinished' && problems.length > 0)
    return `${look.style.bold('Not done')}: ${count(problems.length, 'error')}.`;
  if (stage === 'outcome') return outcomeSummary(report, look);
  if (stage !== 'unfinished') return planSummary(report, look, stage === 'drift' ? 'Drift' : 'Plan');
  return `${look.style.bold('Unfinished')}: the command had not ended when this was written.`;
}

export function bylineOf({ command, at }: Review): string {
  return `ordain ${command}, ${at.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** Why the rollout halted, if it did, and the order that was planned. */
export function orderLines({ report }: Review, look: Look): string[] {
  return paragraphs([haltLines(report).map(look.style.red), rolloutLines(report, look)]);
}

export function wordsFor(status: HostStatus, { stage }: Review): string {
  if (status !== 'planned' || stage === 'outcome') return statusWords(status);
  return stage === 'drift' ? 'drifted' : 'to change';
}

/** Those that need a reader most come first; then those that cannot be undone; then the larger. */
export function groupsOf({ report, stage, verbose }: Review, look: Look): Group[] {
  const hosts = new Map(Object.entries(verbose ? report.hosts : withLikeProblems(report.hosts)));
  const describe = (host: HostReport): HostText => ({
    caption: '',
    blocks: [
      ...remarks(host, look),
      stage === 'outcome' ? delegatedOutcomeLines(host, look) : [],
      host.status === 'rolled_back' || host.status === 'damaged' ? aftermath(host, look) : [],
    ],
  });
  const all = likePlans(report.hosts).flatMap(({ names, value: plan }) => {
    const members = names.flatMap((name) => {
      const host = hosts.get(name);
      return host ? [[name, host] as const] : [];
    });
    // Hosts without steps are alike only in their problems.
    const parts = groups(members, ([, { problems }]) => (plan.steps.length > 0 ? '' : JSON.stringify(problems)));
    return parts.map(
      (part): Group => ({
        names: part.map(([name]) => name),
        host: { ...part[0][1], ...plan },
        remarks: sharedTexts(Object.fromEntries(part), describe).filter(({ lines }) => lines.length > 0),
      }),
    );
  });
  const risk = ({ host }: Group): number => Math.sign(irreversibleSteps(host));
  return all.sort((a, b) => rankOf(a.host) - rankOf(b.host) || risk(b) - risk(a) || b.names.length - a.names.length);
}

export function irreversibleSteps(host: HostReport): number {
  return stepsOf(host).filter((step) => step.irreversible).length;
}

function rankOf({ status, problems }: HostReport): number {
  const isUndone = status === 'rolled_back' && isConsequence({ status, problem: problems[0] });
  return BY_URGENCY.indexOf(isUndone ? 'changed' : status);
}

/** "12 steps, 1 irreversible, 3 tentative". */
export function workOf(host: HostReport): string {
  const { steps, forecast, delegated = [] } = host;
  const elsewhere = delegated.flatMap((part) => part.steps);
  const irreversible = irreversibleSteps(host);
  const parts = [
    steps.length > 0 && count(steps.length, 'step'),
    forecast.length > 0 && `${forecast.length} tentative`,
    elsewhere.length > 0 && `${elsewhere.length} on other hosts`,
    irreversible > 0 && `${irreversible} irreversible`,
  ];
  return parts.filter(Boolean).join(', ');
}
