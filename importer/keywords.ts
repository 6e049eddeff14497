import type { Value } from '../project/values.ts';
import { type Call, Unconvertible } from './call.ts';
import { isTemplated, literalFlag, literalText, loneExpression, operand } from './jinja.ts';
import { isRefusal } from './order.ts';

/** These run on the controller in any case, so it does not matter where they are sent. */
const PLACELESS = ['assert', 'fail', 'debug', 'set_fact', 'include_vars', 'meta'];
const ANY_USER = [
  ...PLACELESS,
  ...'command shell raw git cron stat authorized_key postgresql_user postgresql_db'.split(' '),
];
/** Systems whose work no variable of the environment changes. A command and a validator get theirs. */
const SELF_CONTAINED =
  /^(command|file|directory_tree|line|block|setting|cron|authorized_key|user|group|sysctl|host|service|reboot|repository)$/;
/** These only keep a program quiet, or choose the language of its messages. */
const MANNERS = /^(DEBIAN_FRONTEND|APT_LISTCHANGES_FRONTEND|LANG|LANGUAGE|LC_\w+|TERM|no_proxy|NO_PROXY)$/;
/** What Ordain does in any case. */
const AS_ORDAIN: Readonly<Record<string, string>> = { PGOPTIONS: '-c password_encryption=scram-sha-256' };
const SUCCESS = /^\(?\s*(?:@\s*(?:is|\|)\s*(?:succe\w+|not\s+failed)|@\.rc\s*==\s*0|not\s+@\.failed)\s*\)?$/;

/** Marks what the keywords of a task, and of all around it, ask for beyond its goals. */
export function checkKeywords(call: Call): void {
  checkPlace(call);
  checkUser(call);
  if (call.keyword('module_defaults') !== undefined) {
    call.unsettled('"module_defaults" may give it further arguments.', 'Add those to its goal.');
  }
  if (literalText(call.keyword('poll')) === '0') {
    throw new Unconvertible('It is left running in the background.', 'Declare it as a service.');
  }
  if (call.keyword('until') !== undefined && !isRetriedToSuccess(call)) {
    call.unsettled('It is tried until something holds.', 'Add that to the role\'s "checks", with "within".');
  }
  if (call.goals.every(isRefusal)) return;
  if (literalFlag(call.keyword('check_mode')) === true) {
    throw new Unconvertible('It only tries the change, in check mode.', 'Read the host with query().');
  }
  limitWhere(call, 'check_mode');
  if (literalFlag(call.keyword('no_log'))) {
    call.note('There is no "no_log": a plan hides what comes from a vault, and shows the rest.');
  }
  checkFailure(call);
  if (call.goals.some(({ system }) => !SELF_CONTAINED.test(system))) checkEnvironment(call);
}

/** Whether a failure is tried again, and nothing else is waited for. */
export function isRetriedToSuccess(call: Call): boolean {
  const [until, register] = [call.keyword('until'), literalText(call.keyword('register'))];
  if (until === undefined) return call.keyword('retries') !== undefined;
  const general = (test: Value): string =>
    (loneExpression(test) ?? String(test).trim()).replace(/\w+/g, (word) => (word === register ? '@' : word));
  return [until].flat().every((test) => SUCCESS.test(general(test)));
}

export function mayFail(call: Call): boolean {
  return literalFlag(call.keyword('ignore_errors')) === true || literalFlag(call.keyword('failed_when')) === false;
}

function checkPlace(call: Call): void {
  const { module, written, args } = call.task;
  const isOnce = literalFlag(call.keyword('run_once') ?? false) !== false;
  if (PLACELESS.includes(module)) {
    if (call.assignments.length === 0) return;
    if (literalFlag(call.keyword('delegate_facts') ?? false) !== false)
      throw new Unconvertible('It sets variables of another host.', 'Set them in the inventory.');
    if (isOnce && [...args.values()].flat().some((value) => literalText(value) === undefined))
      call.unsettled('It gives all hosts the values of the first.', 'Read that host through "hostvars".');
    return;
  }
  const isLocal =
    written.get('local_action') ||
    (call.keyword('connection') === 'local' && !call.frame.play.connection.has('ansible_connection'));
  const target = call.keyword('delegate_to');
  if (isLocal || (target !== undefined && loneExpression(target) !== 'inventory_hostname')) {
    throw new Unconvertible('It runs on another machine.', 'Move it to a role of that host.');
  }
  if (isOnce) call.unsettled('It runs on one host of the play only.', 'Add a "when" that names that host.');
}

function checkUser(call: Call): void {
  const { module, args } = call.task;
  if (call.keyword('remote_user') !== undefined && !call.goals.every(isRefusal)) {
    call.unsettled('It logs in as another user, and Ordain acts as one user on a host.', 'Give its goal that user.');
  }
  if (/(^|\s)(-[a-zA-Z]*[iE]|--login|--preserve-env|-(\s|$))/.test(String(call.keyword('become_flags') ?? ''))) {
    if (/^(command|shell|raw)$/.test(module))
      call.unsettled('Its "become_flags" give it another environment.', 'Give its goal the "env" that it needs.');
  }
  if (call.user() === undefined || PLACELESS.includes(module)) return;
  if (!ANY_USER.includes(module) && !(args.has('owner') && args.has('group'))) {
    call.unsettled(
      'It runs as another user, and Ordain acts as one user on a host.',
      'Give its goal an "owner" and a "group".',
    );
  }
  const becomes = call.keyword('become');
  if (isTemplated(becomes))
    call.limit(`not ${operand(call.expression('become', becomes))} | bool`, '"become" is off, as its goal has a user');
}

/** A step that fails rolls the run back. Only a command that has no check can be let off, which its script does. */
function checkFailure(call: Call): void {
  const isUnchecked = call.goals.every(
    ({ system, fields }) => system === 'command' && !(fields.check ?? fields.creates),
  );
  if (mayFail(call) ? !isUnchecked : call.keyword('failed_when') !== undefined) {
    call.unsettled(
      'Its "ignore_errors" or "failed_when" decides whether it has failed, and a step that fails rolls the run back.',
      'Give its goal a "when" for the hosts on which it can be met, and put other tests in "checks".',
    );
  }
  limitWhere(call, 'ignore_errors');
  if (isRetriedToSuccess(call) && !call.goals.some(({ system }) => system === 'command'))
    call.note('It is tried once: if its step fails, the run rolls back, and can be started again.');
}

function limitWhere(call: Call, keyword: string): void {
  const value = call.keyword(keyword);
  // A run that changes a host is never in check mode.
  if (!isTemplated(value) || loneExpression(value) === 'ansible_check_mode') return;
  call.limit(`${operand(call.expression(keyword, value))} | bool`, `"${keyword}" is on`);
}

function checkEnvironment(call: Call): void {
  for (const [name, value] of call.frame.environment) {
    const harmless = ['', ...(Object.hasOwn(AS_ORDAIN, name) ? [AS_ORDAIN[name]] : [])];
    if (MANNERS.test(name) || harmless.includes(literalText(value) ?? '?')) continue;
    if (!isTemplated(value)) {
      call.unsettled(
        `Its "environment" sets ${name}, and only a command has an "env".`,
        'Say the same in its goal, as with a download\'s "proxy", or in the host\'s own settings.',
      );
      continue;
    }
    const given = operand(call.expression(`environment_${name}`, value));
    const others = harmless.slice(1).map((each) => ` and ${given} != '${each}'`);
    call.limit(`${given} | length > 0${others.join('')}`, `"environment" sets ${name || 'anything'}`);
  }
}
