import type { HostReport, HostStatus, Problem, Report } from '../../index.ts';
import { isConsequence, withLikeProblems } from '../render/causes.ts';
import { delegatedOutcomeLines } from '../render/delegated.ts';
import { sharedTexts } from '../render/hosts.ts';
import { likePlans, stepsOf } from '../render/like-plans.ts';
import type { Look } from '../render/look.ts';
import { aftermath, outcomeSummary } from '../render/outcome.ts';
import { planSummary, remarks } from '../render/plan.ts';
import { haltLines, rolloutLines } from '../render/rollout.ts';
import { isFailure, statusWords } from '../render/status.ts';
import { count, paragraphs } from '../render/text.ts';

/** What a page or a comment is made from. */
export interface Review {
  readonly command: string;
  /** `unfinished` is written while the command runs, and stays only if it is killed. */
  readonly stage: 'plan' | 'drift' | 'unfinished' | 'outcome';
  readonly report: Report;
  /** What ended the command itself, masked. */
  readonly problems: readonly Problem[];
  readonly at: Date;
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
  if (Object.keys(report.hosts).length === 0 && problems.length > 0)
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

/** Those that need a reader most come first; then the larger. */
export function groupsOf({ report, stage }: Review, look: Look): Group[] {
  const hosts = new Map(Object.entries(withLikeProblems(report.hosts)));
  const groups = likePlans(report.hosts).flatMap(({ names, value }): Group[] => {
    const members = names.flatMap((name) => {
      const host = hosts.get(name);
      return host ? [[name, host] as const] : [];
    });
    const said = sharedTexts(Object.fromEntries(members), (host) => ({
      caption: '',
      blocks: [
        ...remarks(host, look),
        stage === 'outcome' ? delegatedOutcomeLines(host, look) : [],
        host.status === 'rolled_back' || host.status === 'damaged' ? aftermath(host, look) : [],
      ],
    }));
    const shared = said.filter(({ lines }) => lines.length > 0);
    return members.slice(0, 1).map(([, first]) => ({ names, host: { ...first, ...value }, remarks: shared }));
  });
  return groups.sort((a, b) => urgencyOf(b.host) - urgencyOf(a.host) || b.names.length - a.names.length);
}

function urgencyOf({ status, problems }: HostReport): number {
  if (isFailure(status) && !isConsequence({ status, problem: problems[0] })) return status === 'damaged' ? 4 : 3;
  return status === 'unchanged' ? 0 : status === 'skipped' ? 1 : 2;
}

/** "12 steps, 1 irreversible, 3 tentative". */
export function workOf(host: HostReport): string {
  const { steps, forecast, delegated = [] } = host;
  const elsewhere = delegated.flatMap((part) => part.steps);
  const irreversible = stepsOf(host).filter((step) => step.irreversible).length;
  const parts = [
    steps.length > 0 && count(steps.length, 'step'),
    forecast.length > 0 && `${forecast.length} tentative`,
    elsewhere.length > 0 && `${elsewhere.length} on other hosts`,
    irreversible > 0 && `${irreversible} irreversible`,
  ];
  return parts.filter(Boolean).join(', ');
}
