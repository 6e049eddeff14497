import type { ReportWith, Transaction } from '../../index.ts';
import { hostSections } from './hosts.ts';
import { readingCaption, stampText } from './ledger.ts';
import { type Look, shortened } from './look.ts';
import { remarks } from './plan.ts';
import { problemLines } from './problems.ts';
import { statusLabel } from './status.ts';
import { stepHeadline, stepLines } from './steps.ts';
import { indent, paragraphs, printable } from './text.ts';

const STEPS = 5;

/** `inFull` adds each step's reasons and diff, and a failure's output. */
export function historyLines(
  report: ReportWith<{ transactions: readonly Transaction[] }>,
  look: Look,
  inFull: boolean,
): string[] {
  return hostSections(
    report.hosts,
    (host) => {
      const entries = (host.transactions ?? []).map((transaction) => transactionLines(transaction, look, inFull));
      const none = host.transactions?.length === 0 && host.warnings.length === 0;
      return {
        caption: readingCaption(host, look),
        blocks: [none ? ['No transactions.'] : paragraphs(entries), ...remarks(host, look)],
      };
    },
    look,
  );
}

function transactionLines(transaction: Transaction, look: Look, inFull: boolean): string[] {
  const { style } = look;
  const { id, outcome, why, steps, problems, roles, undoneBy } = transaction;
  const ending = outcome === 'committed' ? style.green('committed') : statusLabel(outcome, style);
  const reversal = undoneBy === undefined ? '' : style.yellow(`, undone by ${printable(undoneBy)}`);
  return [
    `${style.bold(printable(id))}  ${printable(why)}  ${ending}${reversal}`,
    ...indent([
      style.dim(stampText(transaction)),
      ...roles.map((role) => `role ${printable(role.id)} ${role.change}`),
      ...(inFull
        ? stepLines(steps, look)
        : shortened(
            steps.map((step) => stepHeadline(step, style)),
            STEPS,
            look,
          )),
      ...problems.flatMap((problem) => problemLines(problem, style).slice(0, inFull ? undefined : 1)),
    ]),
  ];
}
