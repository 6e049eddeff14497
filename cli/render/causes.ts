import type { HostReport, HostStatus, Problem } from '../../index.ts';
import { alike, type Like, someNames, withoutName, withTexts } from './alike.ts';
import { type Look, shortened } from './look.ts';
import { isFailure, statusLabel } from './status.ts';
import type { Style } from './style.ts';
import { clipped, count, indent, printable } from './text.ts';

type Hosts = Readonly<Record<string, HostReport>>;

const CAUSES = 10;
const LINE_LENGTH = 200;

/** What differs from host to host in the words for one and the same cause. */
const PARTICULARS: readonly (readonly [RegExp, string])[] = [
  [/\b(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?(?![:\w])/g, '‹time›'],
  [/(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)/g, '‹address›'],
  [
    /(?<![\w:])(?=[\da-f:]*(?:::|(?::[\da-f]+){7}))[\da-f]{0,4}(?::[\da-f]{0,4}){1,6}:[\da-f]{1,4}(?![\w])/gi,
    '‹address›',
  ],
  [
    /(?<=log in to |connect to host |resolve hostname |Connection (?:to|(?:closed|reset) by) )\S+?(?=[.:]?(?:\s|$))/g,
    '‹address›',
  ],
  [/(?<=@)\S+(?=: Permission denied)/g, '‹address›'],
  [/(?<=(?:connect to host|Connection (?:to|(?:closed|reset) by)) ‹address› port )\d+/g, '‹port›'],
  [/(?<=\w\[)\d+(?=\]:)|(?<=\b(?:PID:?|process) )\d+/g, '‹pid›'],
  [/(?<=^Step )\d+/g, '‹n›'],
];

interface Cause {
  readonly status: HostStatus;
  readonly problem?: Problem;
}

/** Why hosts failed, damage and then the commonest cause first; last, why others were skipped or undone. A host counts once. */
export function causesOf(hosts: Hosts): Like<Cause>[] {
  const failed = Object.entries(hosts).filter(
    ([, { status, problems }]) => isFailure(status) || (status === 'skipped' && problems.length > 0),
  );
  const causes = failed.map(([name, { status, problems }]): [string, Cause] => [
    name,
    { status, problem: problems[0] },
  ]);
  const rank = ({ value }: Like<Cause>): number => (value.status === 'damaged' ? -1 : Number(isConsequence(value)));
  return alike(causes, generalised).sort((a, b) => rank(a) - rank(b) || b.names.length - a.names.length);
}

/** Nothing is wrong with the host: a rollout passed over it, or took its change back. */
export function isConsequence({ status, problem }: Cause): boolean {
  return status === 'skipped' || problem?.kind === 'undone';
}

/** Equal for one cause on any host. */
export function causeKey(cause: Cause, name: string): string {
  return JSON.stringify(generalised(cause, name));
}

function generalised(cause: Cause, name: string | undefined): Cause {
  return cause.problem ? { ...cause, problem: withoutParticulars(cause.problem, name) } : cause;
}

/** Each host with its problems in the words that it shares with others. */
export function withLikeProblems(hosts: Hosts): Hosts {
  const all = Object.entries(hosts).flatMap(([name, { problems }]) => problems.map((each) => [name, each] as const));
  const shared = new Map<string, Problem[]>();
  for (const { names, value } of alike(all, withoutParticulars))
    for (const name of new Set(names)) shared.set(name, [...(shared.get(name) ?? []), value]);
  // One host's own problems are never taken for each other.
  const problemsOf = (name: string, { problems }: HostReport): readonly Problem[] =>
    shared.get(name)?.length === problems.length ? (shared.get(name) ?? []) : problems;
  return Object.fromEntries(
    Object.entries(hosts).map(([name, host]) => [name, { ...host, problems: problemsOf(name, host) }]),
  );
}

function withoutParticulars(problem: Problem, name: string | undefined): Problem {
  const general = (text: string): string =>
    PARTICULARS.reduce((so, [pattern, mark]) => so.replace(pattern, mark), text);
  const { kind, sources, lacks: _, ...words } = problem;
  return { ...withoutName(withTexts(words, general), name), kind, sources };
}

/** Its first line, and the last of its details, where a program says what went wrong. */
function causeWords({ problem }: Cause): string[] {
  const line = (text = ''): string => clipped(printable(text.trim().split('\n')[0] ?? ''), LINE_LENGTH);
  const words = [line(problem?.message), line(problem?.details?.at(-1))].filter(Boolean);
  // That a login failed is said by the status.
  return problem?.kind === 'unreachable' ? words.slice(-1) : words;
}

export function causeLine(cause: Cause): string {
  return causeWords(cause).join(' ') || 'No reason is known.';
}

/** "12 hosts unreachable:". */
export function causeTitle({ names, value }: Like<Cause>, style: Style): string {
  return `${count(names.length, 'host')} ${statusLabel(value.status, style)}:`;
}

export function causeLines(hosts: Hosts, look: Look): string[] {
  const { style, verbose } = look;
  const causes = causesOf(hosts).map((cause) =>
    [
      `${causeTitle(cause, style)} ${style.dim(someNames(cause.names, verbose))}`,
      ...indent(causeWords(cause.value)),
    ].join('\n'),
  );
  const lines = shortened(causes, CAUSES, look).flatMap((cause) => cause.split('\n'));
  return lines.length > 0 ? [style.bold('Failures by cause:'), ...indent(lines)] : [];
}
