import { type CommandResult, type HostReport, quote, type Report, type ReportWith } from '../../index.ts';
import { type HostText, hostSections } from './hosts.ts';
import type { Look } from './look.ts';
import { remarks } from './plan.ts';
import { statusLabel, tally } from './status.ts';
import { count, paragraphs, printableLines } from './text.ts';

/** The command that is about to run, and where. */
export function commandLines(command: string | readonly string[], { hosts }: Report, look: Look): string[] {
  const text = typeof command === 'string' ? command : command.map(quote).join(' ');
  const caption = look.style.dim('no contract, and no undo');
  return hostSections(hosts, () => ({ caption, literal: true, blocks: [printableLines(`$ ${text}`)] }), look);
}

/** Hosts whose status and output are the same share one section. */
export function resultLines({ hosts }: ReportWith<CommandResult>, look: Look): string[] {
  const { style } = look;
  const linesOf = (text = ''): string[] => (text === '' ? [] : printableLines(text));
  const describe = (host: HostReport & Partial<CommandResult>): HostText => {
    const { exit, stdout, stderr, status } = host;
    const errors = linesOf(stderr).map((line) => `${style.dim('stderr:')} ${line}`);
    return {
      caption: exit === undefined ? statusLabel(status, style) : style[exit === 0 ? 'green' : 'red'](`exit ${exit}`),
      literal: true,
      blocks: [[...linesOf(stdout), ...errors], ...remarks(host, look)],
    };
  };
  const all = Object.values(hosts);
  const others = all.filter(({ exit }) => exit !== 0);
  const parts = [
    `${count(all.length - others.length, 'host')} succeeded`,
    ...(others.length > 0 ? [tally(others)] : []),
  ];
  const summary = `${style.bold(others.length > 0 ? 'Not done' : 'Done')}: ${parts.join(', ')}.`;
  return paragraphs([hostSections(hosts, describe, look), [summary]]);
}
