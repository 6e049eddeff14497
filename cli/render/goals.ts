import type { Json, RenderedGoal } from '../../index.ts';
import type { Look } from './look.ts';
import { placeOf } from './problems.ts';
import { valueText } from './steps.ts';
import { indent, printable, printableLines } from './text.ts';

/** Goals in full: whoever asks for them wants every byte. */
export function goalLines(goals: readonly RenderedGoal[], { style }: Look): string[] {
  if (goals.length === 0) return ['No goals.'];
  const fieldLines = ([name, value]: [string, Json]): string[] =>
    typeof value === 'string' && value.includes('\n')
      ? [`${printable(name)}:`, ...printableLines(value).map((line) => `${style.dim('│')} ${line}`)]
      : [`${printable(name)}: ${valueText(value, { style, verbose: true })}`];
  return goals.flatMap(({ address, role, source, state, requires, priority, onRevoke, pending, on }) => {
    const fields = {
      ...state,
      ...(requires.length > 0 && { requires }),
      ...(priority !== 0 && { priority }),
      ...(onRevoke && { on_revoke: onRevoke }),
    };
    const where = on ? ` on ${printable(on.host)}${on.whileChanging ? ', while this host changes' : ''}` : '';
    const note = pending ? [style.yellow('rendered only after a step has changed what it reads')] : [];
    return [
      `${style.bold(printable(address))}${where}  ${style.dim(`role ${printable(role)}, ${placeOf(source)}`)}`,
      ...indent([...note, ...Object.entries<Json>(fields).flatMap(fieldLines)]),
    ];
  });
}
