import type { Value } from '../../project/values.ts';
import type { Call, Converter } from '../call.ts';
import { failWhere } from '../failures.ts';
import { isTemplated, literalText, loneExpression, oneLine, operand } from '../jinja.ts';
import { mayFail } from '../keywords.ts';
import { labelOf } from './edits.ts';

const unneeded: Converter = (call) => call.unneeded();

function refuse(call: Call, test: string | undefined, message: Value | undefined): void {
  if (mayFail(call)) {
    call.unneeded();
    return;
  }
  const text = [message ?? []]
    .flat()
    .map((line) => (isTemplated(line) ? line : literalText(line)))
    .join('\n');
  call.refuseWhere(test, labelOf(call), text || `The task "${labelOf(call)}" fails.`);
}

function assert(call: Call): void {
  call.ignore('quiet|success_msg');
  const tests = [call.get('that') ?? []].flat().map((test) => loneExpression(test) ?? String(test).trim());
  const holds = tests.length === 1 ? tests.join() : tests.map(operand).join(' and ');
  refuse(call, `not (${oneLine(holds)})`, call.get('fail_msg|msg'));
}

function debug(call: Call): void {
  call.ignore('msg|var|verbosity');
  failWhere(call);
  if (call.goals.length === 0) call.unneeded();
}

function meta(call: Call): void {
  call.choose('_raw_params|free_form', '', {
    flush_handlers: () => {
      call.frame.play.flushes.push(call.position);
      call.unneeded();
    },
    'noop|reset_connection|refresh_inventory|clear_facts|clear_host_errors': () => call.unneeded(),
  });
}

/** The host's state is read where it is needed; a task that reads these facts is rewritten or marked. */
function gathering(variable: string): Converter {
  return (call) => {
    call.frame.play.results.set(variable, { kind: 'unknown' });
    call.unneeded();
  };
}

export const CONTROL: Readonly<Record<string, Converter>> = {
  assert,
  fail: (call) => refuse(call, undefined, call.get('msg')),
  meta,
  debug,
  ping: unneeded,
  setup: unneeded,
  gather_facts: unneeded,
  wait_for_connection: unneeded,
  package_facts: gathering('packages'),
  service_facts: gathering('services'),
};
