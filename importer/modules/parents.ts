import type { Value } from '../../project/values.ts';
import { modeText } from '../../systems/file/normalize.ts';
import { applyMode } from '../../systems/tree/modes.ts';
import type { Call } from '../call.ts';
import { braced, expressionOf, isTemplated, literalText, operand, Usage } from '../jinja.ts';
import type { Fields, Goal } from '../model.ts';
import { yamlText } from '../output/yaml.ts';
import { NEW_PARENT } from '../supplied.ts';

/** Every host has these. */
const STANDARD =
  /^(\/(etc|home|mnt|opt|root|run|srv|tmp|usr(\/local|\/share|\/lib)?|var(\/(cache|lib|log|run|tmp))?))?$/;
const USUAL: Fields = { owner: 'root', group: 'root', mode: '0755' };

/** Ansible gives a new folder's owner and mode to the parents that it makes on the way. `path` lies in the last of them. */
export function declareParents(call: Call, path: string, fields: Fields): void {
  const attributes = new Map(
    Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const])),
  );
  if ([...attributes].every(([name, value]) => USUAL[name] === value)) return;
  const { guards } = call;
  const { goals } = call.frame.play;
  const earlier = goals.filter((goal) => !goal.isAside && isFolder(goal));
  // A variable at its end may hold several levels.
  const parent = /^(.*)\/[^/{}]+\/?$/.exec(path)?.[1];
  const isThere = ({ key, guards: { when, loops } }: Goal): boolean =>
    loops.length === 0 && when.every((test) => guards.when.includes(test)) && `${key}/`.startsWith(`${parent}/`);
  if (parent !== undefined && (STANDARD.test(parent) || earlier.some(isThere))) return;
  const parts = `${operand(call.expression('folder', path))}.rstrip('/').split('/')`;
  call.bind('attributes', attributes);
  call.bind(
    'made',
    earlier.flatMap((goal) => pathsOf(goal, call) ?? []),
  );
  // Of several tasks that would make one parent, the first does.
  const kinds = [...goals.filter(({ isAside }) => isAside).map((goal) => goal.guards.locals), call.guards.locals].map(
    (locals) => yamlText(locals.get('attributes') ?? null),
  );
  const priority = -1 - [...new Set(kinds)].indexOf(kinds.at(-1) ?? '');
  call.each('depth', `range(2, ${parts} | length)`, (depth) =>
    call.each(
      'parent',
      `query(${NEW_PARENT}, path=${parts}[:${expressionOf(depth)}] | join('/'), attributes=attributes, made=made)`,
      (key) => call.aside('file', key, { type: 'directory', ...fields, priority }),
    ),
  );
  call.guards = guards;
}

function isFolder({ system, fields }: Goal): boolean {
  return system === 'directory_tree' || fields.type === 'directory';
}

/** What an earlier goal makes, where that can be said in the scope of this task. */
function pathsOf({ key, guards: { when, loops, locals } }: Goal, { guards }: Call): Value | undefined {
  if ([...locals].some(([name, value]) => guards.locals.get(name) !== value)) return undefined;
  const [loop, ...inner] = loops.filter((each) => !guards.loops.includes(each));
  const list = loop && inner.length === 0 ? keysOver(key, ...loop) : undefined;
  if (loop && list === undefined) return undefined;
  const tests = when.filter((test) => !guards.when.includes(test)).map(({ text }) => text);
  if (tests.length === 0) return list ?? key;
  const expression = expressionOf(list ?? key);
  if (expression === undefined || tests.some((test) => isTemplated(test) || (loop && test.includes(loop[0]))))
    return undefined;
  return braced(`${operand(expression)} if ${tests.map(operand).join(' and ')} else []`);
}

/** The keys of all turns of a loop, where the key names the element, or a part of it, once. */
function keysOver(key: string, name: string, elements: Value): Value | undefined {
  const list = typeof elements === 'string' && !isTemplated(elements) ? braced(elements) : elements;
  if (expressionOf(key) === name) return list;
  const [before = '', part, after = '', ...more] = key.split(
    new RegExp(`\\{\\{\\s*${name}(?:\\.([\\w.]+))?\\s*\\}\\}`),
  );
  const [start, all, end] = [before, list, after].map(expressionOf);
  if (!start || !all || !end || more.length > 0 || new Usage().addValue([before, after]).names.has(name))
    return undefined;
  const parts = part ? `${operand(all)} | map(attribute='${part}', default='')` : all;
  return braced(`[${start}] | product(${parts}, [${end}]) | map('join') | list`);
}

/** The mode that a folder gets which is made on the way. */
export function forNewFolder(mode: Value | undefined): Value | undefined {
  const clauses = literalText(mode);
  return clauses === undefined ? mode : modeText(applyMode(clauses, 0o755, true) || 0o755);
}
