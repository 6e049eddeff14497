import type { Call } from './call.ts';
import { literalFlag, loneExpression, oneLine, operand } from './jinja.ts';
import { labelOf } from './modules/edits.ts';
import { isRefusal } from './order.ts';

/** A task that only looks can still stop the play: by its `failed_when`, or else by the `usual` test. */
export function failWhere(call: Call, usual?: string): void {
  const given = call.keyword('failed_when');
  if (literalFlag(call.keyword('ignore_errors')) || literalFlag(given) === false) return;
  const tests = [given ?? usual ?? []].flat().map((test) => loneExpression(test) ?? String(test).trim());
  if (tests.length === 0) return;
  // A refusal is judged at planning, before the steps that the answer may hang on.
  const isTooEarly = call.result !== undefined && call.frame.play.goals.some((goal) => !isRefusal(goal));
  if (!isTooEarly && (call.result === undefined || call.guards.loops.length === 0)) {
    const test = oneLine((tests.length === 1 ? tests : tests.map(operand)).join(' and '));
    call.refuseWhere(test, labelOf(call), `The task "${labelOf(call)}" fails.`);
  } else if (given !== undefined) {
    call.unsettled('Its "failed_when" is a test in the middle of the run.', 'Add that test to the role\'s "checks".');
  } else call.note('It no longer stops the run if it fails.');
}
