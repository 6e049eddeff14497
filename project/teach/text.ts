import { flow } from '../../core/flow.ts';
import { equal, isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import { quietly } from '../findings.ts';
import { toJson } from '../values.ts';
import { parseYaml } from '../yaml/index.ts';

const CODE = ['run', 'undo', 'observe', 'platform'];

/** A definition, laid out as a person would write it. */
export function systemText({ actions, ...rest }: JsonObject): string {
  const added = Object.entries(isObject(actions) ? actions : {}).flatMap(([name, action]) => actionLines(name, action));
  return [...linesOf(rest), ...(added.length > 0 ? ['actions:', ...indented(added, '  ')] : []), ''].join('\n');
}

/** A system's YAML with one more action, and all else as it was. Undefined if its layout does not allow that. */
export function withAction(text: string, name: string, action: JsonObject): string | undefined {
  const ending = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.replace(/\r?\n$/, '').split(ending);
  if (!lines.some((line) => /^actions:/.test(line))) lines.push('actions:');
  const start = lines.findIndex((line) => /^actions:/.test(line));
  const next = lines.findIndex((line, index) => index > start && /^[^\s#]/.test(line));
  const block = lines.slice(start, next < 0 ? undefined : next);
  const margin = block.map((line) => /^ +(?=[^\s#])/.exec(line)?.[0]).find(Boolean) ?? '  ';
  const last = block.findLastIndex((line, index) => index === 0 || /^\s+\S/.test(line));
  lines.splice(start + last + 1, 0, ...indented(actionLines(name, action), margin));
  const changed = lines.join(ending) + ending;

  const [before, after] = [text, changed].map(dataOf);
  if (!isObject(before)) return undefined;
  const actions = isObject(before.actions) ? before.actions : {};
  return equal(after, { ...before, actions: { ...actions, [name]: action } }) ? changed : undefined;
}

function dataOf(text: string): Json | undefined {
  return quietly(() => toJson(parseYaml(text.replace(/^\uFEFF/, ''), '', { dialect: 'core' }).value));
}

function actionLines(name: string, action: Json): string[] {
  return [`${flow(name)}:`, ...indented(linesOf(isObject(action) ? action : {}), '  ')];
}

function linesOf(map: JsonObject): string[] {
  return Object.entries(map).flatMap(([key, value]) => {
    if (CODE.includes(key) && typeof value === 'string') return codeLines(key, value);
    return isList(value) ? [`${key}:`, ...value.map((item) => `  - ${flow(item)}`)] : [`${key}: ${flow(value)}`];
  });
}

/** The plainest spelling that reads back as the same text. */
function codeLines(key: string, code: string): string[] {
  const spellings = [[`${key}: ${code}`], [`${key}: |-`, ...indented(code.split('\n'), '  ')]];
  const sound = spellings.find((lines) => equal(dataOf(lines.join('\n')), { [key]: code }));
  return sound ?? [`${key}: ${JSON.stringify(code)}`];
}

function indented(lines: readonly string[], margin: string): string[] {
  return lines.map((line) => (line === '' ? line : margin + line));
}
