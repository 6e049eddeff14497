// Ansible's `recurse` reaches all that is in a folder, and a tree leaves alone what other goals declare there.
import { isDict, isValueList, type Value } from '../project/values.ts';
import { modeText } from '../systems/file/normalize.ts';
import { applyMode } from '../systems/tree/modes.ts';
import type { Call } from './call.ts';
import { mark } from './convert.ts';
import { isTemplated, literalText, Usage } from './jinja.ts';
import { type Fields, type Goal, mentionOf } from './model.ts';
import { isRefusal } from './order.ts';

const BY_KEY = /^(file|download|git|directory_tree)$/;
const BY_PATH = /^(archive|line|block|setting)$/;
const MOST_SPELLINGS = 200;

/** Gives a recursive task's attributes to the goals inside its folder, or marks it where that would be a guess. */
export function reachDeclared(call: Call): void {
  const { play } = call.frame;
  for (const tree of call.goals.filter((goal) => isRecursive(goal) && play.goals.includes(goal))) {
    const tops = spellingsOf(tree.key, tree, call);
    const isInside = (goal: Goal): boolean =>
      spellingsOf(pathOf(goal) ?? '', goal, call).some((path) => tops.some((top) => path.startsWith(`${top}/`)));
    const inside = play.goals.filter((goal) => goal.outcome !== tree.outcome && pathOf(goal) && isInside(goal));
    const left = inside.filter((goal) => !passOn(tree, goal, call));
    if (left.length === 0) continue;
    const tasks = [...new Set(left.map(({ outcome }) => mentionOf(outcome)))].join(' and ');
    const reason = `It also reaches what ${tasks} puts in its folder, which a tree leaves to that goal.`;
    mark(call, [{ reason, advice: 'Give that goal the owner, group and mode that it should end with.' }]);
  }
}

function isRecursive({ system, fields }: Goal): boolean {
  return system === 'directory_tree' && fields.source === undefined;
}

function pathOf(goal: Goal): string | undefined {
  const { system, key, fields } = goal;
  if (isRefusal(goal) || (system === 'file' && fields.exists === false)) return undefined;
  return BY_KEY.test(system) ? key : BY_PATH.test(system) ? String(fields.path) : undefined;
}

function tidy(path: string): string {
  return path.replace(/\{\{\s*(.*?)\s*\}\}/g, '{{$1}}').replace(/\/+(?=\/|$)/g, '');
}

/** A path as it is written, and with each value that the source gives its variables. */
function spellingsOf(path: string, { guards }: Goal, { frame: { play } }: Call): string[] {
  const valuesOf = (name: string): readonly Value[] => {
    const list = guards.loops.find(([other]) => other === name)?.[1];
    if (list === undefined) return guards.locals.has(name) ? [guards.locals.get(name) ?? null] : play.valuesOf(name);
    return isValueList(list) ? list : play.valuesOf(String(list).replace(/[{}\s]/g, '')).flat();
  };
  const all = new Set([tidy(path)]);
  for (const spelling of all) {
    for (const [whole, name = '', keys = ''] of spelling.matchAll(/\{\{(\w+)((?:\.\w+)*)\}\}/g)) {
      for (const value of valuesOf(name)) {
        const part = keys
          .split('.')
          .slice(1)
          .reduce<Value | undefined>((at, key) => (isDict(at) ? at.get(key) : undefined), value);
        if (typeof part === 'string' && all.size < MOST_SPELLINGS)
          all.add(tidy(spelling.replaceAll(whole, () => part)));
      }
    }
  }
  // Two loops may have one name for their elements.
  const isLooped = (spelling: string): boolean => guards.loops.some(([name]) => spelling.startsWith(`{{${name}`));
  return [...all].filter((spelling) => !isLooped(spelling));
}

/** False if the goal would not end as in Ansible, where the later of the two tasks wins. */
function passOn(tree: Goal, goal: Goal, call: Call): boolean {
  const owed = ['owner', 'group', 'mode'].filter((name) => {
    const [wanted, own] = [tree.fields[name], goal.fields[name]];
    if (wanted === undefined || (name === 'mode' && goal.fields.target !== undefined)) return false;
    return own === undefined || (goal.position < tree.position && tidy(String(own)) !== tidy(String(wanted)));
  });
  if (owed.length === 0) return true;
  const given = Object.fromEntries(owed.map((name) => [name, tree.fields[name]]));
  const fields = isSure(tree, goal, given, call) ? fitted(given, goal) : undefined;
  if (!fields) return false;
  if (goal.system === 'archive' || !BY_PATH.test(goal.system)) Object.assign(goal.fields, fields);
  else {
    // An edit has no attributes, so its file gets a goal. That of the same task, if any, is reached by itself.
    const { goals } = call.frame.play;
    const key = String(goal.fields.path);
    if (goals.some((other) => other.system === 'file' && tidy(other.key) === tidy(key))) return true;
    if (goal.fields.exists === false) return false;
    const own = { ...(goal.fields.create === true && { type: 'file' }), ...fields };
    goals.push({ ...goal, system: 'file', key, fields: own, watch: [], requires: [], isAside: true });
  }
  return true;
}

/** The goal lies in the folder whatever the variables hold, and the attributes mean the same in its place. */
function isSure(tree: Goal, goal: Goal, given: Fields, { frame: { play } }: Call): boolean {
  const { when, loops, locals } = tree.guards;
  if (!tidy(pathOf(goal) ?? '').startsWith(`${tidy(tree.key)}/`) || loops.length > 0) return false;
  if (!when.every(({ text }) => goal.guards.when.some((test) => test.text === text))) return false;
  const names = [...new Usage().addValue([tree.key, ...Object.values(given).map((value) => value ?? null)]).names];
  const [from, to] = [Math.min(tree.position, goal.position), Math.max(tree.position, goal.position)];
  const isOwn = (name: string): boolean =>
    [locals, goal.guards.locals, ...(tree.unit === goal.unit ? [] : [tree.unit.args, goal.unit.args])].some((each) =>
      each.has(name),
    ) ||
    goal.guards.loops.some(([other]) => other === name) ||
    play.assignments.some(({ position, defines }) => position > from && position < to && defines?.has(name) !== false);
  return !names.some(isOwn);
}

/** The attributes in the words of the goal's system, if it has any for them. */
function fitted({ mode, ...owners }: Fields, { system, fields }: Goal): Fields | undefined {
  if (system === 'git') return undefined;
  if (mode === undefined) return owners;
  const clauses = /^[ugoa]/.test(literalText(mode) ?? '') ? String(mode) : undefined;
  if (system === 'archive' || system === 'directory_tree')
    return clauses && fields.mode !== undefined ? undefined : { ...owners, mode, directory_mode: mode };
  if (clauses === undefined) return { ...owners, mode };
  if (isTemplated(fields.mode)) return undefined;
  const isFolder = fields.type === 'directory';
  const before = fields.mode === undefined ? [0, 0o777] : [Number.parseInt(String(fields.mode), 8)];
  const [made = 0, ...others] = before.map((bits) =>
    applyMode(clauses, bits, isFolder || (fields.mode !== undefined && (bits & 0o111) !== 0)),
  );
  return others.every((other) => other === made) ? { ...owners, mode: modeText(made) } : undefined;
}
