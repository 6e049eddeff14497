import { Float, isDict, isValueList, Secret, Timestamp, Unsafe, type Value } from '../../project/values.ts';
import { resolveAnsible, resolveCore } from '../../project/yaml/scalars.ts';

const WIDTH = 110;
const PLAIN = /^(?!.*(: |:$| #| $))[\w/$(^.][ -~]*$/;
const UNPRINTABLE = /[^\n\t\P{C}]|[\u2028\u2029]/u;

/** Lines to write above the key or the item whose value it is. */
export const comments = new WeakMap<object, readonly string[]>();

/** YAML that versions 1.1 and 1.2 read alike. */
export function yamlText(value: Value): string {
  return `${(isBlock(value) ? blockOf(value) : [flowOf(value)]).join('\n')}\n`;
}

function isBlock(value: Value): boolean {
  return (isDict(value) && value.size > 0) || (isValueList(value) && value.length > 0);
}

function blockOf(value: Value): string[] {
  if (isValueList(value)) {
    return value.flatMap((item) => {
      const [first = '', ...rest] = after('-', item);
      const isNested = first === '-' && rest[0] !== undefined && !rest[0].trimStart().startsWith('#');
      return [...commentsOf(item), ...(isNested ? [`- ${rest[0]?.trimStart()}`, ...rest.slice(1)] : [first, ...rest])];
    });
  }
  return [...(isDict(value) ? value : [])].flatMap(([key, item]) => [
    ...commentsOf(item),
    ...after(`${flowOf(key, false)}:`, item),
  ]);
}

function commentsOf(value: Value): string[] {
  const lines = (typeof value === 'object' && value !== null && comments.get(value)) || [];
  return lines
    .flatMap((line) => line.split(/[\r\n\u0085\u2028\u2029]/))
    .map((line) => `# ${line.replace(/\p{C}/gu, ' ')}`.trimEnd());
}

function after(head: string, value: Value): string[] {
  const indented = (lines: readonly string[]): string[] => lines.map((line) => (line === '' ? '' : `  ${line}`));
  if (value instanceof Secret) return [`${head} !vault |`, ...indented(value.ciphertext?.trim().split('\n') ?? [])];
  const text = value instanceof Unsafe ? value.text : value;
  if (
    typeof text === 'string' &&
    /^\S.*\n/s.test(text) &&
    /\S\n?$/.test(text) &&
    /\n./.test(text) &&
    !UNPRINTABLE.test(text)
  ) {
    const tag = value instanceof Unsafe ? ' !unsafe' : '';
    return [`${head}${tag} ${text.endsWith('\n') ? '|' : '|-'}`, ...indented(text.replace(/\n$/, '').split('\n'))];
  }
  if (!isBlock(value)) return [`${head} ${flowOf(value, false)}`];
  const line = fitsOneLine(value) ? `${head} ${flowOf(value)}` : undefined;
  return line !== undefined && line.length <= WIDTH ? [line] : [head, ...indented(blockOf(value))];
}

/** A list or a map of scalars. */
function fitsOneLine(value: Value): boolean {
  const parts = isDict(value) ? [...value.values()] : isValueList(value) ? value : [];
  return parts.every(
    (part) => !isBlock(part) && !(part instanceof Secret) && commentsOf(part).length === 0 && !/\n./.test(String(part)),
  );
}

function flowOf(value: Value, isInFlow = true): string {
  if (isValueList(value)) return `[${value.map((item) => flowOf(item)).join(', ')}]`;
  if (isDict(value)) return `{${Array.from(value, ([key, item]) => `${flowOf(key)}: ${flowOf(item)}`).join(', ')}}`;
  if (value instanceof Secret) return `!vault ${JSON.stringify(value.ciphertext)}`;
  if (value instanceof Timestamp) return JSON.stringify(value.text);
  if (value instanceof Unsafe) return `!unsafe ${JSON.stringify(value.text)}`;
  if (value instanceof Float) return floatText(value.value);
  if (typeof value !== 'string') return String(value);
  const isPlain =
    PLAIN.test(value) && resolveCore(value) === value && resolveAnsible(value) === value && !/^\d{4}-\d/.test(value);
  if (isPlain && !(isInFlow && /[,[\]{}:?]/.test(value))) return value;
  if (/["\\]/.test(value) && !/\p{C}|[\u2028\u2029]/u.test(value)) return `'${value.replaceAll("'", "''")}'`;
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function floatText(number: number): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? '.nan' : number > 0 ? '.inf' : '-.inf';
  return String(number).replace(/^(-?\d+)(?=e|$)/, '$1.0');
}
