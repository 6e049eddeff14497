import type { Call } from './call.ts';
import { mark, markLimits } from './convert.ts';
import { literalFlag, Usage } from './jinja.ts';
import { type Goal, mentionOf, type Remark, type Unit } from './model.ts';
import { disagree, identityOf, inRunningOrder, isRefusal } from './order.ts';
import { yamlText } from './output/yaml.ts';
import { settleOwnPackages } from './own-packages.ts';
import type { Play } from './play.ts';
import { reachDeclared } from './recursion.ts';
import { overrules } from './scoping.ts';
import { strayTurnFact } from './turns.ts';
import { deepened, usageOf } from './usage.ts';

/** Marks the tasks that convert well by themselves, and would still not do in this play what they do in Ansible. */
export function review(play: Play, earlier: readonly Play[]): void {
  const running = inRunningOrder(play.goals, play.flushes);
  const facts = factsOf(earlier);
  for (const own of factsOf([play])) facts.delete(own);
  for (const call of play.calls) settleOwnPackages(call);
  for (const call of play.calls) reachDeclared(call);
  for (const call of play.calls.filter(({ outcome }) => outcome.status === 'converted')) {
    const names = namesReadBy(call);
    const remarks = [
      passingState(call, running),
      foreignFact(names, facts),
      outranked(call, names),
      strayTurnFact(call, names),
      unreadProbe(call),
    ];
    const found = remarks.filter((remark) => remark !== undefined);
    if (found.length > 0) mark(call, found);
  }
}

/** A host has one user for all its goals, so where that is root, a task without `become` would leave root's files. */
export function reviewUsers(plays: readonly Play[], becomesUnasked: boolean): void {
  const isMixed = !becomesUnasked && plays.some(({ connection }) => connection.has('ansible_become'));
  const bearsUser = ({ system, fields }: Goal): boolean =>
    /^(command|cron)$/.test(system)
      ? fields.user === undefined
      : /^(file|directory_tree|download|archive|git)$/.test(system) &&
        fields.owner === undefined &&
        fields.exists === undefined;
  for (const call of plays.flatMap(({ calls }) => calls).filter(({ outcome }) => outcome.status === 'converted')) {
    const becomes = call.keyword('become') ?? call.keyword('sudo');
    if (becomes === undefined && !becomesUnasked && call.user() !== undefined && call.goals.length > 0) {
      const reason =
        'It has "become_user" without "become", so Ansible takes that user only with -b or ansible_become.';
      mark(call, [{ reason, advice: 'Keep the user in its goal, or take it out.' }]);
      continue;
    }
    if (becomes === undefined ? !isMixed : literalFlag(becomes) !== false) continue;
    if (!call.goals.some((goal) => !isRefusal(goal) && !goal.isAside && bearsUser(goal))) continue;
    call.limit(
      "ansible_facts.user_id != ansible_user | default(lookup('env', 'USER') or ansible_facts.user_id)",
      'it would run with "become", which this task does without',
    );
    markLimits(call);
  }
}

/** With all that their values read in turn. */
function namesReadBy({ goals, assignments, frame }: Call): Set<string> {
  const usage = new Usage();
  for (const placed of [...goals, ...assignments]) for (const name of usageOf(placed).names) usage.names.add(name);
  return deepened(usage, frame.play).names;
}

/** What `set_fact` and `include_vars` leave with a host. */
function factsOf(plays: readonly Play[]): Set<string> {
  const written = plays.flatMap(({ assignments }) => assignments).filter(({ position }) => position > 0);
  return new Set(written.flatMap(({ defines }) => [...(defines?.keys() ?? [])]));
}

/** As in: stop the service, migrate, start it. Only the last state would be reached. */
function passingState({ goals }: Call, running: readonly Goal[]): Remark | undefined {
  for (const goal of goals.filter((each) => each.system !== 'command' && each.fields.priority === undefined)) {
    const later = running.slice(running.indexOf(goal) + 1);
    const start = later.findIndex(({ system }) => system === 'command');
    const undoes = (other: Goal): boolean =>
      other.system === goal.system &&
      other.fields.priority === undefined &&
      identityOf(other) === identityOf(goal) &&
      (goal.system === 'service'
        ? goal.fields.running === false && other.fields.running === true
        : disagree(goal, other));
    const isWipe = (other: Goal): boolean =>
      goal.fields.exists === false &&
      other.fields.type === 'directory' &&
      undoes(other) &&
      goal.guards.when.every((test) => other.guards.when.includes(test));
    const remaker = later.find(isWipe);
    if (remaker) {
      return {
        reason: `It empties a folder that ${mentionOf(remaker.outcome)} makes again.`,
        advice: 'To remove what you do not declare, use "directory_tree" with "exact".',
      };
    }
    const rival = start < 0 ? undefined : later.slice(start).find(undoes);
    if (!rival) continue;
    return {
      reason: `Its state holds only until ${mentionOf(rival.outcome)}, and a command between them may need it.`,
      advice: 'Only the last state is reached. If the command needs this one, let its script bring it about.',
    };
  }
  return undefined;
}

function foreignFact(names: ReadonlySet<string>, facts: ReadonlySet<string>): Remark | undefined {
  const name = [...names].find((each) => facts.has(each));
  if (name === undefined) return undefined;
  return {
    reason: `It reads "${name}", which an earlier play sets.`,
    advice: 'Set it under "vars" here too, or in the inventory.',
  };
}

function outranked({ frame, position }: Call, names: ReadonlySet<string>): Remark | undefined {
  const givenAt = (name: string, unit: Unit | undefined): number =>
    unit === undefined ? 0 : unit.args.has(name) ? unit.position : givenAt(name, unit.parent);
  const name = [...frame.yielding].find((each) => {
    const since = frame.guards.locals.has(each) ? position : givenAt(each, frame.unit);
    return (
      names.has(each) &&
      frame.play.assignments.some((other) => other.position > 0 && other.position < since && overrules(other, each))
    );
  });
  if (name === undefined) return undefined;
  return {
    reason: `It is given "${name}", for which an earlier set_fact or include_vars wins in Ansible, and the given value here.`,
    advice: 'Keep the one that is meant.',
  };
}

/** An output runs only where it is read, and `changed_when: false` may hide work. */
function unreadProbe(call: Call): Remark | undefined {
  const { play } = call.frame;
  const register = call.task.written.get('register')?.value;
  if (call.result?.kind !== 'output' || typeof register !== 'string') return undefined;
  if (literalFlag(call.keyword('failed_when') ?? false) !== false) return undefined;
  const mentions = ({ task, frame: { guards } }: Call): boolean =>
    yamlText([task.written.value, ...guards.when.map(({ text }) => text), ...guards.loops.map(([, list]) => list)])
      .split(/\W+/)
      .includes(register);
  const others = play.calls.filter(
    ({ outcome, result, task }) =>
      outcome.status !== 'unneeded' && (result?.kind !== 'output' || task.written.get('register')?.value !== register),
  );
  if (others.some(mentions) || others.some((other) => namesReadBy(other).has(register))) return undefined;
  // The test of its status would run it in "plan".
  for (const goal of call.goals) play.goals.splice(play.goals.indexOf(goal), 1);
  call.outcome.notes.length = 0;
  return {
    reason: 'No goal reads its result, so it would never run.',
    advice: 'If it changes something, write a command with a check. If it tests something, add it to "checks".',
  };
}
