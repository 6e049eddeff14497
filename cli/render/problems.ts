import type { Problem, Source } from '../../index.ts';
import type { Style } from './style.ts';
import { indent, printable, printableLines } from './text.ts';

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

function sourceLines({ file, line }: Source, style: Style): string[] {
  return [style.dim(`${printable(file)}:${line}`)];
}
