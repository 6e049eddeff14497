import type { Problem, Source } from '../../index.ts';
import type { Style } from './style.ts';
import { indent, printable, printableLines, widthOf } from './text.ts';

/** How much of a long line is quoted on either side of the column. */
const EXCERPT_REACH = 70;

export function problemLines(problem: Problem, style: Style, label = style.red('error')): string[] {
  const [headline = '', ...rest] = printableLines(problem.message);
  return [
    style.bold(`${label}: ${headline}`),
    ...indent([
      ...rest,
      ...problem.sources.flatMap((source) => sourceLines(source, style)),
      ...(problem.details ?? []).flatMap(printableLines),
      ...(problem.hint ? printableLines(problem.hint).map(style.cyan) : []),
    ]),
  ];
}

export function warningLines(problem: Problem, style: Style): string[] {
  return problemLines(problem, style, style.yellow('warning'));
}

export function placeOf({ file, line }: Source): string {
  return line > 0 ? `${printable(file)}:${line}` : printable(file);
}

function sourceLines(source: Source, style: Style): string[] {
  const place = style.dim(placeOf(source));
  if (!source.text?.trim()) return [place];
  const text = source.text.replace(/\r$/, '');
  const at = Math.min((source.column ?? 1) - 1, text.length);
  const start = Math.max(0, at - EXCERPT_REACH);
  const end = start + 2 * EXCERPT_REACH;
  const shown = (part: string): string => printable(part).replaceAll('\t', '    ');
  const before = `${start > 0 ? '…' : ''}${shown(text.slice(start, at))}`;
  const after = `${shown(text.slice(at, end))}${end < text.length ? '…' : ''}`;
  const gutter = style.dim('  |');
  const quoted = `${gutter} ${before}${after}`;
  if (source.column === undefined) return [place, quoted];
  return [place, quoted, `${gutter} ${' '.repeat(widthOf(before))}${style.red('^')}`];
}
