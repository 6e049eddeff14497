import { entry } from '../core/collections.ts';
import type { Goal } from './model.ts';
import { yamlText } from './output/yaml.ts';

/** The fields that tell one part of a file from another, whose key is only a label. */
const IDENTITY: Readonly<Record<string, readonly string[]>> = {
  line: ['path', 'match'],
  block: ['path', 'marker'],
  setting: ['path', 'section', 'key'],
  authorized_key: ['user', 'key'],
};

export function isRefusal({ fields }: Goal): boolean {
  return fields.refuse !== undefined;
}

/** Alike for goals that are sure to be on the same resource. */
function identityOf({ system, key, fields, guards }: Goal): string {
  const names = system === 'line' && fields.match === undefined ? ['path', 'line'] : IDENTITY[system];
  const text = yamlText([system, ...(names?.map((name) => fields[name] ?? null) ?? [key])]);
  return text + yamlText(guards.loops.filter(([name]) => text.includes(name)).map(([, list]) => list));
}

/** Gives each command a name of its own, since two of one name would be one resource. */
export function nameCommands(goals: readonly Goal[]): void {
  const counts = new Map<string, number>();
  for (const goal of goals.filter((each) => each.system === 'command' && !isRefusal(each))) {
    const count = (counts.get(goal.key) ?? 0) + 1;
    counts.set(goal.key, count);
    if (count > 1) goal.key = `${goal.key} (${count})`;
  }
}

/** In Ansible the last task on a resource has its way. */
export function letLastWin(goals: readonly Goal[]): void {
  const earlier = new Map<string, Goal[]>();
  for (const goal of goals.filter((each) => !isRefusal(each) && each.fields.priority === undefined)) {
    const same = entry(earlier, identityOf(goal), () => []);
    const rivals = same.filter((other) => other.outcome !== goal.outcome && disagree(other, goal));
    if (rivals.length > 0)
      goal.fields.priority = 1 + Math.max(...rivals.map(({ fields }) => Number(fields.priority ?? 0)));
    same.push(goal);
  }
}

function disagree({ fields: a }: Goal, { fields: b }: Goal): boolean {
  const said = (fields: Goal['fields'], name: string): Goal['fields'][string] =>
    name === 'exists'
      ? (fields.exists ?? true)
      : name === 'content'
        ? (fields.content ?? fields.template ?? fields.source)
        : fields[name];
  return ['exists', 'content', ...Object.keys(a)].some((name) => {
    const [first, second] = [said(a, name), said(b, name)];
    return name !== 'priority' && first !== undefined && second !== undefined && yamlText(first) !== yamlText(second);
  });
}

/** Only a command hides what it needs and what it brings about, so only there does the written order stay. */
export function orderAroundCommands(goals: readonly Goal[]): void {
  const ordered: Goal[] = [];
  const settled = new Set<string>();
  let open: string[] = [];
  for (const goal of goals.filter((each) => !isRefusal(each))) {
    const isCommand = goal.system === 'command';
    // Goals on one resource become one, which cannot come both before and after a command.
    if (!isCommand && (goal.watch.length > 0 || settled.has(identityOf(goal)))) continue;
    const peers = ordered.filter(({ isHandler }) => isHandler === goal.isHandler);
    const nearest = peers.findLastIndex((other) => other.system === 'command' && isOnWith(other, goal));
    goal.requires.push(...peers.slice(Math.max(0, nearest)).filter((other) => isCommand || other.system === 'command'));
    ordered.push(goal);
    if (isCommand) for (const identity of open) settled.add(identity);
    open = isCommand ? [] : [...open, identityOf(goal)];
  }
}

/** A command that may be switched off cannot stand in for what came before it. */
function isOnWith({ guards: { when, loops } }: Goal, goal: Goal): boolean {
  return loops.length === 0 && when.every(({ text }) => goal.guards.when.some((test) => test.text === text));
}
