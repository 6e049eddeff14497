import { entry } from '../core/collections.ts';
import { elementsOf } from '../core/conditions.ts';
import { toJson, type Value } from '../project/values.ts';
import { Call, type Converter, Unconvertible } from './call.ts';
import { literalFlag, Usage, unbraced } from './jinja.ts';
import { checkKeywords } from './keywords.ts';
import { type Goal, type Guards, mentionOf, type Outcome, type Remark } from './model.ts';
import { converterOf } from './modules/index.ts';
import { isRefusal } from './order.ts';
import { type Frame, isLeftOut, type Play } from './play.ts';
import { overtakerOf, settleResults, unreadableIn } from './results.ts';
import type { Task } from './source/task.ts';
import { withTurnFacts } from './turns.ts';
import { deepened, usageOf } from './usage.ts';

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
  const call = new Call(task, frame, outcomeFor(task, frame), withTurnFacts(guards, frame));
  const isWhole = attempt(call, convert);
  const goals = isWhole ? call.goals.filter((goal) => !isRefusal(goal) && !goal.isAside) : [];
  if (isWhole) {
    play.goals.push(...call.goals);
    play.assignments.push(...call.assignments);
  }
  play.calls.push(call);
  const marker = call.outcome.unsettled.length > 0 ? mark(call, call.outcome.unsettled) : undefined;
  if (isWhole) markLimits(call);
  const own = call.result?.kind === 'change' ? call.result.goals : goals.length > 0 || !marker ? goals : [marker];
  const changing = literalFlag(call.keyword('changed_when')) === false ? [] : own;
  const register = task.written.get('register')?.value;
  if (typeof register === 'string') {
    const isClaimed = literalFlag(call.keyword('changed_when') ?? false) === undefined;
    const fallback =
      (marker && !isWhole) || isClaimed
        ? ({ kind: 'unknown' } as const)
        : ({ kind: 'change', goals: changing } as const);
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
    if (call.triggers?.length === 0 && !isLeftOut(call.frame) && call.task.module !== 'debug') {
      throw new Unconvertible(
        'It waits for a change from a task that declares nothing, or has "changed_when: false".',
        'Declare the state that it brings about, or write a command with "watch".',
      );
    }
    const [overtaker] = call.guards.when.flatMap((test) => overtakerOf(call, test) ?? []);
    convert(call);
    checkNotifying(call);
    if (call.outcome.status === 'unneeded') return true;
    if (/^(include|import)(_tasks)?$/.test(call.task.module)) return true;
    if (overtaker && call.goals.length > 0) {
      throw new Unconvertible(
        `It asks how the host was before ${mentionOf(overtaker)}, which may change the answer.`,
        'Declare the state that you want, or write a command that watches that task, or has a check of its own.',
      );
    }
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

/** A watch follows changes of state, and not what `changed_when` claims. */
function checkNotifying(call: Call): void {
  const changes = call.keyword('changed_when');
  if (changes === undefined || literalFlag(changes) === false || call.keyword('notify') === undefined) return;
  if (call.goals.some(({ system }) => system === 'command') || call.result?.kind === 'change') {
    if (literalFlag(changes) === undefined)
      call.unsettled(
        'Its "changed_when" decides whether it notifies, and its handlers would follow each of its runs.',
        'See that this does no harm, or have them watch what it changes.',
      );
  } else if (call.frame.triggers && call.goals.length === 0) {
    // A handler that only passes the word on.
    call.result = { kind: 'change', goals: call.frame.triggers };
  } else if (!isLeftOut(call.frame))
    call.unsettled(
      'It notifies by "changed_when", and not by a change.',
      'Give the handler a "watch" on what it must take up.',
    );
}

function checkUsage(call: Call): void {
  const usages = [...call.goals, ...call.assignments].map((placed) => deepened(usageOf(placed), call.frame.play));
  const [fault] = usages.flatMap(({ faults }) => [...faults]);
  if (fault)
    throw new Unconvertible(`It uses ${fault}, which Ordain lacks.`, 'Say the same with what docs/templates.md lists.');
  const [remark] = usages.flatMap((usage) => unreadableIn(usage, call.frame.play));
  if (remark) throw new Unconvertible(remark.reason, remark.advice);
  const { play, unit } = call.frame;
  const own = [...play.goals.filter((goal) => goal.unit === unit), ...call.goals];
  if (call.goals.length > 0 && call.guards.when.some(({ text }) => asksAbout(text, own, play))) {
    throw new Unconvertible(
      'It depends on a file that its role changes, so its goal would come and go.',
      'Declare it without that condition, or write a command with "creates".',
    );
  }
}

/** Whether an expression reads a `stat` of a file that one of these goals declares. */
function asksAbout(expression: Value, goals: readonly Goal[], { results }: Play): boolean {
  return [...new Usage().addExpression(expression).names].some((name) => {
    const result = results.get(name);
    return result?.kind === 'stat' && goals.some(({ system, key }) => system === 'file' && key === result.path);
  });
}

/** A marker refuses the hosts on which the task would run, as far as its conditions can tell. */
export function mark(call: Call, remarks: readonly Remark[]): Goal {
  const { outcome, task } = call;
  if (remarks !== outcome.unsettled) outcome.unsettled.push(...remarks);
  outcome.status = 'unsettled';
  const isReadable = (value: Value): boolean => {
    const { play } = call.frame;
    const usage = deepened(new Usage().addExpression(value), play);
    return usage.faults.size === 0 && unreadableIn(usage, play).length === 0 && !asksAbout(value, play.goals, play);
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

export function markLimits(call: Call): void {
  const { guards, outcome } = call;
  const limits = call.limits.splice(0);
  if (limits.length === 0) return;
  const reasons = [...new Set(limits.map(({ reason }) => reason))];
  outcome.limits.push(...reasons);
  const test = unbraced([...new Set(limits.map((limit) => limit.test))].join(' or '));
  const names = [...new Usage().addExpression(test).names].filter(
    (name) => !/^(ansible_|given_|(item|lookup|omit|facts|dict)$)/.test(name),
  );
  const cause = /\bquery\(/.test(test) ? 'that on the host' : names.join(' or ');
  const advice = cause ? `Change ${cause}, or write` : 'Write';
  const message = `Ordain cannot follow it where ${reasons.join(', or ')}.\n${advice} a goal for this case and delete this entry.`;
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
