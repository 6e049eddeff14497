import { entry } from '../core/collections.ts';
import { elementsOf } from '../core/conditions.ts';
import { toJson, type Value } from '../project/values.ts';
import { Call, type Converter, Unconvertible } from './call.ts';
import { literalFlag, literalText, loneExpression, Usage, unbraced } from './jinja.ts';
import type { Goal, Guards, Outcome, Remark } from './model.ts';
import { converterOf } from './modules/index.ts';
import type { Frame } from './play.ts';
import { settleResults, unreadableIn } from './results.ts';
import type { Task } from './source/task.ts';
import { usageOf } from './usage.ts';

/** These run on the controller in any case, so it does not matter where they are sent. */
const PLACELESS = ['assert', 'fail', 'debug', 'set_fact', 'include_vars', 'meta'];
const ANY_USER = [
  ...PLACELESS,
  'command',
  'shell',
  'raw',
  'git',
  'cron',
  'stat',
  'authorized_key',
  'postgresql_user',
  'postgresql_db',
];

export function outcomeFor({ name, module, written }: Task, { play, unit }: Frame): Outcome {
  const { file, line } = written.source('key');
  const outcome: Outcome = {
    role: unit.name,
    name,
    module,
    source: { file, line },
    status: 'converted',
    unsettled: [],
    limits: [],
    notes: [],
  };
  play.outcomes.push(outcome);
  return outcome;
}

/** Adds a task's goals and variables to the play, and a marker for whatever of it is left over. */
export function convertTask(
  task: Task,
  frame: Frame,
  guards: Guards,
  convert: Converter = converterOf(task.module),
): void {
  const { play } = frame;
  const call = new Call(task, frame, outcomeFor(task, frame), guards);
  const isWhole = attempt(call, convert);
  const goals = isWhole ? call.goals : [];
  play.goals.push(...goals);
  if (isWhole) play.assignments.push(...call.assignments);
  const marker = call.outcome.unsettled.length > 0 ? mark(call, call.outcome.unsettled) : undefined;
  if (isWhole) markLimits(call);
  const own = call.result?.kind === 'change' ? call.result.goals : goals.length > 0 || !marker ? goals : [marker];
  const changing = literalFlag(call.keyword('changed_when')) === false ? [] : own;
  const register = task.written.get('register')?.value;
  if (typeof register === 'string') {
    const fallback =
      marker && !isWhole ? ({ kind: 'unknown' } as const) : ({ kind: 'change', goals: changing } as const);
    play.results.set(register, (isWhole && call.result) || fallback);
  }
  for (const name of elementsOf(toJson(call.keyword('notify') ?? [])).map(String)) {
    const reason = `It notifies "${name}", and no handler has just that name.`;
    const advice = 'Add its goal to the "watch" of the service or the command that is meant.';
    entry(play.notifiers, name, () => []).push({ goals: changing, unheard: () => mark(call, [{ reason, advice }]) });
  }
}

/** False if nothing of it can be kept. */
function attempt(call: Call, convert: Converter): boolean {
  try {
    if (call.task.fault) throw new Unconvertible(call.task.fault, 'Write its goal by hand.');
    settleResults(call);
    convert(call);
    if (call.outcome.status === 'unneeded') return true;
    if (/^(include|import)(_tasks)?$/.test(call.task.module)) return true;
    call.reportUnread();
    checkKeywords(call);
    checkUsage(call);
    if (call.triggers === undefined) return true;
    throw new Unconvertible(
      'It runs only when something else has changed, and only a service, a command or a reboot can watch.',
      'Declare the state that it brings about for every run, or write a command with "watch".',
    );
  } catch (error) {
    if (!(error instanceof Unconvertible)) throw error;
    call.outcome.unsettled.unshift({ reason: error.message, advice: error.advice });
    return false;
  }
}

function checkKeywords(call: Call): void {
  const { module, written } = call.task;
  if (!PLACELESS.includes(module)) {
    const isLocal =
      written.get('local_action') ||
      (call.keyword('connection') === 'local' && !call.frame.play.connection.has('ansible_connection'));
    const target = call.keyword('delegate_to');
    if (isLocal || (target !== undefined && loneExpression(target) !== 'inventory_hostname')) {
      throw new Unconvertible('It runs on another machine.', 'Move it to a role of that host.');
    }
    if (literalFlag(call.keyword('run_once') ?? false) !== false) {
      call.unsettled('It runs on one host of the play only.', 'Add a "when" that names that host.');
    }
  }
  if (literalFlag(call.keyword('check_mode')) === true && call.goals.length > 0) {
    throw new Unconvertible('It only tries the change, in check mode.', 'Read the host with query().');
  }
  if (literalText(call.keyword('poll')) === '0') {
    throw new Unconvertible('It is left running in the background.', 'Declare it as a service.');
  }
  if (literalFlag(call.keyword('no_log')) && call.goals.length > 0) {
    call.note('There is no "no_log": a plan hides what comes from a vault, and shows the rest.');
  }
  if (call.keyword('module_defaults') !== undefined) {
    call.unsettled('"module_defaults" may give it further arguments.', 'Add those to its goal.');
  }
  if (
    call.user() !== undefined &&
    !ANY_USER.includes(module) &&
    !(call.task.args.has('owner') && call.task.args.has('group'))
  ) {
    call.unsettled(
      'It runs as another user, and Ordain acts as one user on a host.',
      'Give its goal an "owner" and a "group".',
    );
  }
  const isLenient = literalFlag(call.keyword('ignore_errors')) === true || call.keyword('failed_when') !== undefined;
  if (isLenient && call.goals.length > 0)
    call.note('It is not let off any more: if its step fails, the run rolls back.');
}

function checkUsage(call: Call): void {
  const usages = [...call.goals, ...call.assignments].map(usageOf);
  const [fault] = usages.flatMap(({ faults }) => [...faults]);
  if (fault)
    throw new Unconvertible(`It uses ${fault}, which Ordain lacks.`, 'Say the same with what docs/templates.md lists.');
  const [remark] = usages.flatMap((usage) => unreadableIn(usage, call.frame.play));
  if (remark) throw new Unconvertible(remark.reason, remark.advice);
  for (const [name, result] of call.frame.play.results) {
    const isOwn = ({ system, key }: Goal): boolean =>
      system === 'file' && result.kind === 'stat' && key === result.path;
    if (
      !call.goals.some(isOwn) ||
      !call.guards.when.some(({ text }) => new Usage().addExpression(text).names.has(name))
    )
      continue;
    throw new Unconvertible(
      'It depends on the very file that it changes, so its goal would come and go.',
      'Declare the file without that condition, or write a command with "creates".',
    );
  }
}

/** A marker refuses the hosts on which the task would run, as far as its conditions can tell. */
function mark(call: Call, remarks: readonly Remark[]): Goal {
  const { outcome, task } = call;
  if (remarks !== outcome.unsettled) outcome.unsettled.push(...remarks);
  outcome.status = 'unsettled';
  const isReadable = (value: Value): boolean => {
    const usage = new Usage().addExpression(value);
    return usage.faults.size === 0 && unreadableIn(usage, call.frame.play).length === 0;
  };
  const { when, loops, locals } = call.guards;
  const keepsLoops = loops.every(([, list]) => isReadable(list));
  const bound = keepsLoops ? [] : loops.map(([name]) => name);
  const tests = when.filter(
    ({ text }) => isReadable(text) && !bound.some((name) => new Usage().addExpression(text).names.has(name)),
  );
  const reasons = remarks.map(({ reason }) => reason).join(' ');
  const advice = `${remarks.map((each) => each.advice).join(' ')} Then delete this entry.`;
  const guards = { when: tests, loops: keepsLoops ? loops : [], locals };
  return refusal(call, 'UNSETTLED', `${reasons}\n${advice}`, guards, task.written.value);
}

function markLimits(call: Call): void {
  const { limits, guards, outcome } = call;
  if (limits.length === 0) return;
  outcome.limits.push(...limits.map(({ reason }) => reason));
  const test = unbraced(limits.map((limit) => limit.test).join(' or '));
  const message = `Ordain cannot follow it where ${outcome.limits.join(', or ')}.\nChange those variables, or write a goal for this case.`;
  refusal(call, 'LIMIT', message, { ...guards, when: [...guards.when, { text: test }] });
}

function refusal(call: Call, label: string, message: string, guards: Guards, original?: Value): Goal {
  const { frame, outcome, position } = call;
  const title = outcome.name.replace(/\{[{%#]\s*|\s*[}%#]\}/g, '').replace(/\s+/g, ' ');
  const text = `The task "${title}" is not settled. ${message.replace(/\{(?=[{%#])/g, '{ ')}`;
  const own = {
    system: 'command',
    key: `${label} ${title.replace(/\.$/, '')}`,
    fields: { refuse: text },
    watch: [],
    requires: [],
  };
  const goal: Goal = { ...own, unit: frame.unit, outcome, position, guards, isHandler: false, original };
  frame.play.goals.push(goal);
  return goal;
}
