import type { GoalAnswer, HostReport, ReportWith } from '../../index.ts';
import { waitingLines } from './deferred.ts';
import { delegatedLines } from './delegated.ts';
import { type HostText, hostSections } from './hosts.ts';
import { type Look, shortened } from './look.ts';
import { captionOf, listLines, planLines, planText, remarks } from './plan.ts';
import { placeOf } from './problems.ts';
import { rolloutLines } from './rollout.ts';
import { reasonLines, stepName } from './steps.ts';
import { count, indent, paragraphs, printable } from './text.ts';

type Answers = { readonly goals: readonly GoalAnswer[] };

/** When a host has many goals, each shows the last steps of its chain. */
const STEPS_AMONG_MANY = 8;

/** Where there is no plan, the answer is the very text of `plan`. */
export function whyLines(report: ReportWith<Answers>, look: Look): string[] {
  if (!Object.values(report.hosts).some(hasPlan)) return planLines(report, look);
  return paragraphs([
    hostSections(report.hosts, (host) => (hasPlan(host) ? whyText(host, look) : planText(host, look)), look),
    rolloutLines(report, look),
  ]);
}

function hasPlan({ status }: HostReport): boolean {
  return status === 'planned' || status === 'unchanged';
}

function whyText(host: HostReport & Partial<Answers>, look: Look): HostText {
  const goals = host.goals ?? [];
  const [only] = goals.length === 1 ? goals : [];
  const holding = only ? [] : goals.filter((goal) => goal.verdict === 'holds');
  const reachable = goals.filter((goal) => goal.verdict === 'reachable');
  const answers = paragraphs([
    ...(only
      ? [answerLines(only, host, { ...look, verbose: true })]
      : reachable.map((goal) => answerLines(goal, host, look))),
    only ? [] : waitingLines(host.deferred, look),
    listLines(
      `${count(holding.length, 'goal holds', 'goals hold')} already:`,
      holding.map((goal) => `${printable(goal.address)}  ${placesOf(goal, look)}`),
      look,
    ),
    goals.length === 0 ? ['No role declares anything for this host.'] : [],
  ]);
  const elsewhere = [delegatedLines(host, 'before', look), delegatedLines(host, 'after', look)];
  return {
    caption: captionOf({ ...host, status: 'planned' }, look),
    blocks: [answers, ...elsewhere, ...remarks(host, look)],
  };
}

function answerLines(goal: GoalAnswer, host: HostReport, look: Look): string[] {
  const headline = `${look.style.bold(printable(goal.address))} ${verdictWords(goal, host)}  ${placesOf(goal, look)}`;
  const steps = goal.steps.flatMap((id) => host.steps[id - 1] ?? []);
  const shown = look.verbose ? steps : steps.slice(-STEPS_AMONG_MANY);
  const earlier = steps.length - shown.length;
  const lines = shown.flatMap((step) => [
    `${step.id}. ${stepName(step)}${step.irreversible ? look.style.red('  irreversible') : ''}`,
    ...indent(reasonLines(step, look), String(step.id).length + 2),
  ]);
  return [
    headline,
    ...indent([
      ...(earlier > 0 ? [look.style.dim(`${count(earlier, 'earlier step')}; --goal shows all`)] : []),
      ...lines,
    ]),
  ];
}

function verdictWords(goal: GoalAnswer, host: HostReport): string {
  if (goal.verdict === 'holds') return 'holds already.';
  if (goal.steps.length > 0 && goal.verdict === 'reachable')
    return `will be reached in ${count(goal.steps.length, 'step')}.`;
  const deferred = host.deferred.find(({ address }) => address === goal.address);
  if (!deferred)
    return 'has nothing in its own way, but other goals leave this host without a plan; ask without --goal.';
  const now = deferred.holds ? 'holds now, and is looked at again' : 'is decided';
  return `${now} after step ${deferred.after}, as ${printable(deferred.reason)}.`;
}

function placesOf({ sources }: GoalAnswer, look: Look): string {
  return look.style.dim(shortened([...new Set(sources.map(placeOf))], 3, look).join(', '));
}
