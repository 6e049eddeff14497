import picocolors from 'picocolors';
import type { HostReport } from '../../index.ts';
import { hostNames, someNames } from '../render/alike.ts';
import { causeLine, causesOf } from '../render/causes.ts';
import { GRAPH_FORMATS } from '../render/graph.ts';
import { outlineOf, withSteps } from '../render/like-plans.ts';
import type { Look } from '../render/look.ts';
import { planBlock } from '../render/plan.ts';
import { problemLines } from '../render/problems.ts';
import { statusCounts } from '../render/status.ts';
import { clipped, count, indent, paragraphs, printable } from '../render/text.ts';
import { bylineOf, type Group, groupsOf, headlineOf, orderLines, type Review, wordsFor, workOf } from './review.ts';

/** In bytes. GitHub takes 65,536 characters, and whoever posts the comment may add a line. */
const ROOM = { all: 64_000, notice: 400, overview: 5000, leastForPlan: 1500 };
const MOST = { causes: 10, graphSteps: 40, graphs: 5, title: 300 };
const LOOK: Look = { style: picocolors.createColors(false), verbose: false };

type Cut = 'diffs' | 'lines' | 'plan';

/** A comment for a pull request. Users' text is always code in it, so it can neither format nor mention anyone. */
export function markdownOf(review: Review): string {
  const overview = overviewOf(review);
  const look = { ...LOOK, verbose: review.verbose };
  const groups = groupsOf(review, look);
  const wholes = groups.map((group, place) => sectionOf(group, review, linesOf(group, look), place < MOST.graphs));
  const sizes = wholes.map(sizeOf);
  let room = ROOM.all - ROOM.notice - sizeOf(overview);
  const cuts: Cut[] = [];
  const sections = groups.flatMap((group, place) => {
    const share = Math.min(room, Math.max(ROOM.leastForPlan, fairShare(sizes.slice(place), room)));
    const whole = wholes[place] ?? [];
    const { lines, cut } = sizeOf(whole) <= share ? { lines: whole, cut: undefined } : cutDown(group, review, share);
    if (cut) cuts.push(cut);
    room -= sizeOf(lines);
    return lines;
  });
  return `${[...overview, ...noticeOf(cuts), ...sections].join('\n')}\n`;
}

function sizeOf(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

/** The most that one may take, if the small ones take all that they need and the others share the rest. */
function fairShare(sizes: readonly number[], room: number): number {
  let left = room;
  for (const [place, size] of sizes.toSorted((a, b) => a - b).entries()) {
    if (size * (sizes.length - place) > left) return left / (sizes.length - place);
    left -= size;
  }
  return room;
}

function overviewOf(review: Review): string[] {
  const counts = statusCounts(Object.values(review.report.hosts));
  const errors = paragraphs(review.problems.map((problem) => problemLines(problem, LOOK.style)));
  const table = [
    `| ${counts.map(([status]) => wordsFor(status, review)).join(' | ')} |`,
    `|${'--:|'.repeat(counts.length)}`,
    `| ${counts.map(([, n]) => n).join(' | ')} |`,
  ];
  const blocks = [
    [`### ${headlineOf(review, LOOK)}`, '', `<p>${code(bylineOf(review))}</p>`],
    counts.length > 1 ? table : [],
    fenced(within(errors, ROOM.overview)),
    causesBlock(review),
    fenced(within(orderLines(review, LOOK), ROOM.overview)),
  ];
  return [...paragraphs(blocks), ''];
}

function causesBlock(review: Review): string[] {
  const causes = causesOf(review.report.hosts);
  const lines = causes
    .slice(0, MOST.causes)
    .flatMap(({ names, value }) => [
      `${count(names.length, 'host')} ${wordsFor(value.status, review)}: ${causeLine(value)}`,
      `  ${clipped(someNames(names), MOST.title)}`,
    ]);
  const more = causes.length > MOST.causes ? [`… and ${count(causes.length - MOST.causes, 'more cause')}`] : [];
  return lines.length > 0 ? ['**Failures by cause**', '', ...fenced(within([...lines, ...more], ROOM.overview))] : [];
}

function linesOf({ names, host, remarks }: Group, look = LOOK): string[] {
  const said = remarks.map((remark) =>
    remark.names.length < names.length ? [hostNames(remark.names, LOOK), ...indent(remark.lines)] : remark.lines,
  );
  // A line is coloured by its first character.
  return paragraphs([...said, planBlock(host, look)]).map((line) =>
    /^ *│ [+-]/.test(line) ? line.replace(/^( *)│ (.)/, '$2$1  ') : ` ${line.replace(/^( *)│ ?/, '$1 ')}`.trimEnd(),
  );
}

function sectionOf(group: Group, review: Review, lines: readonly string[], hasGraph = false): string[] {
  const { names, host } = group;
  const title = `<b>${wordsFor(host.status, review)}</b> ${code(hostNames(names, LOOK))} ${workOf(host)}`.trimEnd();
  if (lines.length === 0) return [`<p>${title}</p>`, ''];
  const body = paragraphs([fenced(lines, 'diff'), hasGraph ? graphOf(host) : []]);
  return [`<details><summary>${title}</summary>`, '', ...body, '', '</details>', ''];
}

function graphOf(host: HostReport): string[] {
  const size = host.steps.length + host.deferred.length;
  const isOrdered = host.deferred.length > 0 || host.steps.some(({ after }) => after.length > 0);
  if (!isOrdered || size > MOST.graphSteps) return [];
  return fenced(GRAPH_FORMATS.mermaid({ format: 1, hosts: { steps: host } }), 'mermaid');
}

/** The diffs go first, then the last steps, then all of it. */
function cutDown(group: Group, review: Review, room: number): { lines: string[]; cut: Cut } {
  const outlined = linesOf({ ...group, host: withSteps(group.host, (step) => ({ ...outlineOf(step), because: [] })) });
  const outline = sectionOf(group, review, outlined);
  if (sizeOf(outline) <= room) return { lines: outline, cut: 'diffs' };
  const frame = sizeOf(outline) - sizeOf(outlined);
  const start = sectionOf(group, review, within(outlined, room - frame));
  return sizeOf(start) <= room ? { lines: start, cut: 'lines' } : { lines: [], cut: 'plan' };
}

function within(lines: readonly string[], room: number): string[] {
  if (sizeOf(lines) <= room) return [...lines];
  const rest = (kept: number): string => ` … ${count(lines.length - kept, 'more line')} cut`;
  let left = room - sizeOf([rest(0)]);
  const kept = lines.findIndex((line) => {
    left -= sizeOf([line]);
    return left < 0;
  });
  return [...lines.slice(0, kept), rest(kept)];
}

function noticeOf(cuts: readonly Cut[]): string[] {
  const plans = (cut: Cut, words: string): string | false => {
    const { length } = cuts.filter((each) => each === cut);
    return length > 0 && `${words} ${count(length, 'plan')}`;
  };
  const parts = [
    plans('diffs', 'the reasons, changes and diffs of'),
    plans('lines', 'the details and the last steps of'),
    plans('plan', 'all of'),
  ];
  const notice = `> **Cut to fit a comment:** ${parts.filter(Boolean).join('; ')}. \`--report FILE.html\` has them.`;
  return cuts.length > 0 ? [notice, ''] : [];
}

/** For a line that starts with a block's tag, in which no Markdown is read. */
function code(text: string): string {
  const entity = (mark: string): string => `&#${mark.codePointAt(0)};`;
  return `<code>${clipped(printable(text), MOST.title).replace(/[^\p{L}\p{N} ,.:…-]/gu, entity)}</code>`;
}

/** No run of backticks inside is as long as the fence. */
function fenced(lines: readonly string[], language = 'text'): string[] {
  const longest = lines.flatMap((line) => line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return lines.length > 0 ? [`${fence}${language}`, ...lines, fence] : [];
}
