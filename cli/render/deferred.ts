import { group as groupBy } from 'd3-array';
import type { DeferredReport, HostReport } from '../../index.ts';
import { type Look, shortened } from './look.ts';
import { stepLines } from './steps.ts';
import { count, indent, paragraphs, printable, series } from './text.ts';

const LISTED = 10;

/** The goals that wait for a step, and what they would take as things stand. */
export function deferredLines({ deferred, forecast }: HostReport, look: Look): string[] {
  const forecasted = new Set(forecast.map(({ address }) => address));
  const tentative = [
    `${look.style.yellow('Tentative')}: as the host is now, they would take`,
    ...stepLines(forecast, look, true),
  ];
  return paragraphs([waitingLines(deferred, look, forecasted), forecast.length > 0 ? tentative : []]);
}

/** Goals that hold now, and those that are `forecasted` below, are only counted. */
export function waitingLines(
  deferred: readonly DeferredReport[],
  look: Look,
  forecasted: ReadonlySet<string> = new Set(),
): string[] {
  const { style } = look;
  const blocks = [...groupBy(deferred, ({ after }) => after)].map(([after, goals]) => {
    const reason = commonReason(goals.map((goal) => goal.reason));
    const named = goals.filter(
      (goal) => look.verbose || goal.irreversible || !(goal.holds || forecasted.has(goal.address)),
    );
    const line = (goal: DeferredReport): string =>
      [
        printable(goal.address),
        goal.irreversible && style.bold(style.red('may be irreversible')),
        goal.holds && style.dim('holds now'),
        !reason && style.dim(`as ${printable(goal.reason)}`),
      ]
        .filter(Boolean)
        .join('  ');
    const unnamed = goals.length - named.length;
    const holding = goals.filter((goal) => goal.holds && !goal.irreversible && !look.verbose).length;
    const counts = [
      unnamed > holding && `${count(unnamed - holding, 'goal')} shown below`,
      holding > 0 && count(holding, 'goal that holds now', 'goals that hold now'),
    ];
    return [
      `${style.yellow(`Decided after step ${after}`)}${reason ? `, as ${printable(reason)}` : ''}:`,
      ...indent([
        ...named.filter((goal) => goal.irreversible).map(line),
        ...shortened(named.filter((goal) => !goal.irreversible).map(line), LISTED, look),
        ...(unnamed > 0 ? [style.dim(counts.filter(Boolean).join(', '))] : []),
      ]),
    ];
  });
  return paragraphs(blocks);
}

/** Clauses that differ in one word at most, as one: "it may change file, line and user resources". */
function commonReason(reasons: readonly string[]): string | undefined {
  const clauses = [...new Set(reasons)].map((reason) => reason.split(' '));
  const [first = []] = clauses;
  if (clauses.some((words) => words.length !== first.length)) return undefined;
  const choices = first.map((_, at) => [...new Set(clauses.map((words) => words[at] ?? ''))]);
  return choices.filter((words) => words.length > 1).length > 1 ? undefined : choices.map(series).join(' ');
}
