import type { Value } from '../../project/values.ts';
import type { Call, Converter } from '../call.ts';
import { isTemplated, literalText, loneExpression, operand } from '../jinja.ts';
import { labelOf } from './edits.ts';

const unneeded: Converter = (call) => call.unneeded();

function refuse(call: Call, message: Value | undefined): void {
  const text = [message ?? []]
    .flat()
    .map((line) => (isTemplated(line) ? line : literalText(line)))
    .join('\n');
  call.goal('command', labelOf(call), { refuse: text || `The task "${labelOf(call)}" fails.` });
}

function assert(call: Call): void {
  call.ignore('quiet|success_msg');
  const tests = [call.get('that') ?? []].flat().map((test) => loneExpression(test) ?? String(test).trim());
  const holds = tests.length === 1 ? tests.join() : tests.map(operand).join(' and ');
  call.guards = { ...call.guards, when: [...call.guards.when, { text: `not (${holds.replace(/\s*\n\s*/g, ' ')})` }] };
  refuse(call, call.get('fail_msg|msg'));
}

function meta(call: Call): void {
  call.choose('_raw_params|free_form', '', {
    'flush_handlers|noop|reset_connection|refresh_inventory|clear_facts|clear_host_errors': () => call.unneeded(),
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
  fail: (call) => refuse(call, call.get('msg')),
  meta,
  debug: unneeded,
  ping: unneeded,
  setup: unneeded,
  gather_facts: unneeded,
  wait_for_connection: unneeded,
  package_facts: gathering('packages'),
  service_facts: gathering('services'),
};
