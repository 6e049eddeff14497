import { entry } from '../core/collections.ts';
import { isTemplated } from './jinja.ts';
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
export function identityOf({ system, key, fields, guards }: Goal): string {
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

export function disagree({ fields: a }: Goal, { fields: b }: Goal): boolean {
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
export function orderAroundCommands(goals: readonly Goal[], flushes: readonly number[]): void {
  const running = inRunningOrder(goals, flushes);
  const isService = ({ system }: Goal): boolean => system === 'service';
  const lastRestart = running.findLastIndex((goal) => isService(goal) && goal.watch.length > 0);
  const ordered: Goal[] = [];
  const settled = new Set<string>();
  let open: string[] = [];
  for (const [index, goal] of running.entries()) {
    const isCommand = goal.system === 'command';
    if (!isCommand && goal.watch.length > 0) {
      if (!isService(goal)) continue;
      followHandlers(goal, ordered);
      ordered.push(goal);
      continue;
    }
    // Goals on one resource become one, which cannot come both before and after a command.
    if (!isCommand && settled.has(identityOf(goal))) continue;
    const isEarly = (other: Goal): boolean => index < lastRestart && (goal.isHandler || other.watch.length > 0);
    const peers = ordered.filter((other) => !(isService(other) && isEarly(other)));
    const nearest = peers.findLastIndex((other) => other.system === 'command' && isOnWith(other, goal));
    const before = peers.slice(Math.max(0, nearest)).filter((other) => isCommand || other.system === 'command');
    goal.requires.push(...before.filter((other) => !goal.watch.includes(other)));
    ordered.push(goal);
    if (isCommand) for (const identity of open) settled.add(identity);
    open = isCommand ? [] : [...open, identityOf(goal)];
  }
}

/** Lines and blocks that are added to a file stand in the order of their writing, and turns of a command may build on each other. */
export function orderAdditions(goals: readonly Goal[]): void {
  const earlier = new Map<string, Goal[]>();
  for (const goal of goals.filter((each) => !isRefusal(each) && each.fields.exists !== false)) {
    const { system, fields, guards, outcome } = goal;
    if (guards.loops.length > 0 && /^(line|block|command)$/.test(system)) fields.in_order = true;
    // Patterns that come from variables may be one, and a line cannot wait for itself.
    if (!/^(line|block)$/.test(system) || isTemplated(fields.match)) continue;
    const same = entry(earlier, yamlText(fields.path ?? null), () => []);
    if (same.some((other) => other.outcome !== outcome && identityOf(other) === identityOf(goal))) continue;
    const others = same.filter((other) => other.outcome !== outcome);
    goal.requires.push(
      ...others.slice(
        Math.max(
          0,
          others.findLastIndex((other) => isOnWith(other, goal)),
        ),
      ),
    );
    same.push(goal);
  }
}

/** A new account takes what these files hold at that moment. */
const FOR_NEW_ACCOUNTS = /^\/etc\/(skel(\/|$)|login\.defs$|default\/useradd$)/;

/** Accounts keep their written order with the files that shape them. */
export function orderAccounts(goals: readonly Goal[]): void {
  const seen = new Set<string>();
  const [accounts, files]: [Goal[], Goal[]] = [[], []];
  for (const goal of goals.filter((each) => !isRefusal(each) && !each.isAside && !each.isHandler)) {
    const isAccount = goal.system === 'user' && goal.fields.exists !== false;
    if (!isAccount && !FOR_NEW_ACCOUNTS.test(String(goal.fields.path ?? goal.key))) continue;
    // Goals on one resource become one, which stands where the first does.
    if (seen.has(identityOf(goal))) continue;
    seen.add(identityOf(goal));
    goal.requires.push(...(isAccount ? files : accounts).filter((other) => !goal.requires.includes(other)));
    (isAccount ? accounts : files).push(goal);
  }
}

/** A restart comes after the commands of the handlers before it, unless a command waits for a service already. */
function followHandlers(restart: Goal, ordered: readonly Goal[]): void {
  const commands = ordered.filter(({ system }) => system === 'command');
  const handlers = commands.filter((each) => each.isHandler && !restart.watch.includes(each));
  if (!commands.some(({ requires, watch }) => [...requires, ...watch].some(({ system }) => system === 'service')))
    restart.requires.push(...handlers);
  else if (handlers.length > 0) restart.outcome.notes.push('It does not wait for the commands of other handlers.');
}

/** A handler stands at the first flush after the last task that notifies it. */
export function inRunningOrder(goals: readonly Goal[], flushes: readonly number[]): Goal[] {
  const placeOf = ({ isHandler, watch, position }: Goal): number => {
    if (!isHandler || watch.length === 0) return position;
    const last = Math.max(...watch.map(placeOf));
    return flushes.find((flush) => flush >= last) ?? position;
  };
  return goals.filter((each) => !isRefusal(each) && !each.isAside).sort((a, b) => placeOf(a) - placeOf(b));
}

/** A goal that may be switched off cannot stand in for what came before it. */
function isOnWith({ guards: { when, loops } }: Goal, goal: Goal): boolean {
  return loops.length === 0 && when.every(({ text }) => goal.guards.when.some((test) => test.text === text));
}
