import { elementsOf } from '../core/conditions.ts';
import { toJson } from '../project/values.ts';
import { outcomeFor } from './convert.ts';
import { isTemplated, operand, Usage } from './jinja.ts';
import type { Goal } from './model.ts';
import type { Play } from './play.ts';
import { walkTask } from './walk.ts';

/** Converts each handler as a task that is set off by the goals which notify it. */
export function convertHandlers(play: Play): void {
  const heard = new Set<string>();
  for (const { task, frame } of play.handlers) {
    const topics = elementsOf(toJson(task.written.get('listen')?.value ?? [])).map(String);
    // Of handlers with one name, the first in the last file counts.
    const namesakes = play.handlers.map((other) => other.task).filter(({ name }) => name === task.name);
    const file = namesakes.at(-1)?.written.source().file;
    const isNamed = namesakes.find(({ written }) => written.source().file === file) === task;
    const names = [...(isNamed ? [task.name] : []), `${frame.unit.name} : ${task.name}`, ...topics];
    for (const name of names) heard.add(name);
    const triggers = names.flatMap((name) => play.notifiers.get(name) ?? []).flatMap(({ goals }) => goals);
    const when = whereAnyOf(triggers).map((text) => ({ text }));
    if (triggers.length > 0) walkTask(task, { ...frame, triggers, guards: { ...frame.guards, when } });
    else outcomeFor(task, frame).status = 'unneeded';
  }
  for (const [name, notifiers] of play.notifiers) {
    for (const notifier of heard.has(name) ? [] : notifiers) if (notifier.goals.length > 0) notifier.unheard();
  }
}

/** A test that holds where one of these goals is declared, as far as that can be told outside their loops. */
function whereAnyOf(goals: readonly Goal[]): string[] {
  const cases = goals.map(({ guards: { when, loops, locals } }) => {
    const own = [...loops.map(([name]) => name), ...locals.keys()];
    const isOpen = (text: string): boolean =>
      !isTemplated(text) && !own.some((name) => new Usage().addExpression(text).names.has(name));
    const lists = loops.slice(0, 1).flatMap(([, list]) => (typeof list === 'string' ? [list] : []));
    const tests = when
      .filter(({ at, text }) => isOpen(text) && (at === undefined || !/defined/.test(text)))
      .map(({ text }) => text.trim());
    const unflattened = lists.filter(isOpen).map((list) => /^\[([\w.]+)\] \| flatten\(2\)$/.exec(list)?.[1] ?? list);
    return [...new Set([...tests, ...unflattened.map((list) => `${operand(list)} | default([]) | length > 0`)])];
  });
  const covers = (wide: readonly string[], narrow: readonly string[]): boolean =>
    wide.every((test) => narrow.includes(test));
  const widest = cases.filter(
    (each, index) => !cases.some((other, at) => covers(other, each) && (at < index || !covers(each, other))),
  );
  const common = (widest[0] ?? []).filter((test) => widest.every((each) => each.includes(test)));
  if (widest.length < 2) return common;
  const rest = widest.map((each) =>
    each
      .filter((test) => !common.includes(test))
      .map(operand)
      .join(' and '),
  );
  return [...common, rest.join(' or ')];
}
