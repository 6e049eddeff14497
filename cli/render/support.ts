import { group as groupBy } from 'd3-array';
import type { GoalSupport, HostReport, ReportWith, Support } from '../../index.ts';
import { type HostText, hostSections } from './hosts.ts';
import { type Look, shortened } from './look.ts';
import { problemLines } from './problems.ts';
import { count, indent, printable } from './text.ts';

export function supportLines(report: ReportWith<Support>, look: Look): string[] {
  return hostSections(report.hosts, (host) => supportText(host, look), look);
}

function supportText(
  { platform, supported, goals = [], problems }: HostReport & Partial<Support>,
  look: Look,
): HostText {
  const { style } = look;
  const verdict = supported ? style.green('supported') : style.red('not supported');
  const fine = goals.filter((goal) => goal.verdict === 'supported');
  const prerequisites = [...new Set(fine.flatMap((goal) => goal.prerequisites))].map(printable);
  return {
    caption: `${verdict} on ${platform?.name} (${platform?.description})`,
    blocks: [
      ...problems.map((problem) => problemLines(problem, style)),
      fine.length > 0
        ? [`${count(fine.length, 'goal is', 'goals are')} supported:`, ...indent(summaryLines(fine, look))]
        : [],
      prerequisites.length > 0
        ? [`The host may need, unless the roles install them: ${prerequisites.join(', ')}.`]
        : [],
      goals.length === 0 ? ['No role declares anything there.'] : [],
      [
        style.dim('No host was asked: names of packages and services, and what is on a real one, are not checked.'),
        ...(platform?.tested ? [] : [style.dim(`Ordain's own tests do not run on ${platform?.name}.`)]),
      ],
    ],
  };
}

function summaryLines(goals: readonly GoalSupport[], look: Look): string[] {
  const headingOf = ({ address, implementation, partOf }: GoalSupport): string =>
    partOf ?? `${address.split(':', 1)[0]}${implementation ? ` (${implementation})` : ''}`;
  return [...groupBy(goals, headingOf)].map(([heading, same]) => {
    const names = same.map(({ address, partOf }) =>
      printable(partOf ? address : address.slice(address.indexOf(':') + 1)),
    );
    return `${look.style.bold(printable(heading))}  ${shortened(names, 5, look).join(', ')}`;
  });
}
