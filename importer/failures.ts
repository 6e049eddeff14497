import type { Call } from './call.ts';
import { loneExpression, oneLine, operand } from './jinja.ts';
import { mayFail } from './keywords.ts';
import { labelOf } from './modules/edits.ts';
import { isRefusal } from './order.ts';

/** A task that only looks can still stop the play: by its `failed_when`, or else by the `usual` test. */
export function failWhere(call: Call, usual?: string): void {
  const given = call.keyword('failed_when');
  if (mayFail(call)) return;
  const tests = [given ?? usual ?? []].flat().map((test) => loneExpression(test) ?? String(test).trim());
  if (tests.length === 0) return;
  if (isJudgedAtPlanning(call)) {
    const test = oneLine((tests.length === 1 ? tests : tests.map(operand)).join(' and '));
    call.refuseWhere(test, labelOf(call), `The task "${labelOf(call)}" fails.`);
  } else if (given !== undefined) {
    call.unsettled('Its "failed_when" is a test in the middle of the run.', 'Add that test to the role\'s "checks".');
  }
}

/** A refusal is judged at planning, before the steps that the answer may hang on. */
export function isJudgedAtPlanning({ result, frame, guards }: Call): boolean {
  return result === undefined || (guards.loops.length === 0 && frame.play.goals.every(isRefusal));
}
