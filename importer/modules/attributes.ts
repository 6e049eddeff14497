import { basename, join, relative } from 'node:path';
import { isFolder } from '../../project/paths.ts';
import { searchPath } from '../../project/scope/files.ts';
import type { Value } from '../../project/values.ts';
import { modeText } from '../../systems/file/normalize.ts';
import { applyMode } from '../../systems/tree/modes.ts';
import { type Call, Unconvertible } from '../call.ts';
import { braced, isTemplated, literalText, loneExpression, operand } from '../jinja.ts';
import type { Fields } from '../model.ts';
import { yamlText } from '../output/yaml.ts';
import { scriptOf, scriptValue } from '../script.ts';
import { firstExisting } from '../source/files.ts';
import { CHANGED_MODE } from '../supplied.ts';
import { homesOf } from '../usage.ts';

export const LABELS = 'seuser|serole|setype|selevel';

/** A path on the host, which Ordain takes only in full. */
export function pathOf(call: Call, names: string): string {
  const path = call.required(names);
  if (/^[/{]/.test(path)) return path;
  throw new Unconvertible('Its path is not absolute.', 'Write its goal with the whole path.');
}

/** With `isTree`, clauses that only add or take away bits will do. */
export function modeOf(call: Call, names: string, isFolderMode = false, isTree = false): Value | undefined {
  const mode = call.get(names);
  if (loneExpression(mode) !== undefined) {
    const values = call.frame.play.valuesOf(loneExpression(mode) ?? '');
    const isText = values.length > 0 && values.every((value) => typeof value === 'string' && !isTemplated(value));
    // YAML reads an unquoted 0644 as the number 420.
    return isText ? mode : call.derived(names, (given) => `'%04o' % ${given} if ${given} is integer else ${given}`);
  }
  if (typeof mode === 'number') return modeText(mode);
  const text = literalText(mode);
  if (text === undefined) return mode;
  if (/^(0o)?[0-7]+$/.test(text)) return modeText(Number.parseInt(text.replace('o', ''), 8));
  const clauses = text.replace(/(^|,)(?=[-+=])/g, '$1a');
  if (isTree) return clauses;
  const [low, high] = [0, 0o777].map((bits) => applyMode(text, bits, isFolderMode));
  if (low !== undefined && low === high && (isFolderMode || !text.includes('X'))) return modeText(low);
  const fresh = applyMode(clauses, isFolderMode ? 0o755 : 0o644, isFolderMode) || 0o644;
  call.unsettled(
    `The mode "${text}" depends on the mode that a file has.`,
    `Give its goal a whole mode, such as "${modeText(fresh)}".`,
  );
  return undefined;
}

/** The same for one path. A mode such as `u+x` is worked out from the one that the host has there. */
export function attributesAt(call: Call, path: string, isFolderMode = false): Fields {
  const clauses = literalText(call.get('mode'))?.replace(/(^|,)(?=[-+=][rxX]*(,|$))/g, '$1a') ?? '';
  const made = (bits: number): number => applyMode(clauses, bits, isFolderMode);
  const isRelative = /^[ugoa]/.test(clauses) && made(0) < made(0o777) && (isFolderMode || !clauses.includes('X'));
  if (!isRelative) return attributesOf(call, isFolderMode);
  const digits = [9, 6, 3, 0].map((shift) =>
    Array.from({ length: 8 }, (_, digit) => (made(digit << shift) >> shift) & 7).join(''),
  );
  const given = `path=${call.expression('file', path)}, fresh='${isFolderMode ? '0755' : '0644'}', digits='${digits.join(' ')}'`;
  return { ...attributesOf(call, isFolderMode, true), mode: braced(`query(${CHANGED_MODE}, ${given})`) };
}

export function attributesOf(call: Call, isFolderMode = false, isTree = false): Fields {
  call.ignore('backup|unsafe_writes');
  // Ansible ignores them where SELinux is off.
  if (call.get(LABELS) !== undefined)
    call.limit("ansible_facts.selinux.status != 'disabled'", 'SELinux is on, as no label is set');
  return { owner: call.text('owner'), group: call.text('group'), mode: modeOf(call, 'mode', isFolderMode, isTree) };
}

export function isGiven(fields: Fields): boolean {
  return Object.values(fields).some((value) => value !== undefined);
}

export function validationOf(call: Call): Fields {
  const line = call.get('validate');
  if (line === undefined) return {};
  if (call.frame.environment.has(''))
    call.unsettled('Its "environment" comes from a variable.', 'Give its goal the "env" that "validate" needs.');
  const given = [...call.frame.environment].filter(([name]) => name !== '');
  // A validator gets only the variables that it names.
  const exports = given.length > 0 ? `export ${given.map(([name]) => `${name}="$${name}"`).join(' ')}; ` : '';
  if (loneExpression(line) !== undefined) {
    const env = new Map([
      ...given,
      ['validator', call.derived('validate', (given) => `${given} | replace('%s', '"$1"')`)],
    ]);
    return { validate: `${exports}set -- "$1"; eval "\${validator:-}"`, env };
  }
  const script = scriptOf(line, false);
  if (!script)
    throw new Unconvertible('Jinja statements shape its "validate".', 'Write that as a script, with values in "env".');
  const env = new Map([...given, ...script.env]);
  return { validate: scriptValue(exports + script.text), env: env.size > 0 ? env : undefined };
}

/** A file of the source, under a name by which the new role finds it. */
export function sourceOf(call: Call, kind: 'files' | 'templates'): { name: string; isFolder: boolean; path?: string } {
  const { unit, play } = call.frame;
  const name = call
    .required('src')
    .replace(/^\{\{\s*role_path\s*\}\}\//, '')
    .replace(/^\{\{\s*playbook_dir\s*\}\}/, play.top);
  if (isTemplated(name)) return { name: call.required('src'), isFolder: name.endsWith('/') };
  const path = firstExisting(name, [...searchPath(homesOf(unit), kind), join(unit.folder, 'tasks')]);
  if (path === undefined)
    throw new Unconvertible(`Its source ${name} is not found.`, `Put it in the role's ${kind}/, and write its goal.`);
  const inner = relative(unit.folder, path);
  const isCopied = /^(files|templates)(\/|$)/.test(inner) && (!unit.isPlay || unit.folder === play.top);
  if (isCopied)
    return {
      name: inner.startsWith(`${kind}/`) ? inner.slice(kind.length + 1) : inner,
      isFolder: isFolder(path),
      path,
    };
  if (relative(play.top, path).startsWith('..') && name.startsWith('/')) {
    call.note(`It reads ${name}, which lies outside the source and is not copied.`);
    return { name, isFolder: isFolder(path), path };
  }
  const kept = relative(play.top, path).replace(/^(\.\.\/)+/, '') || basename(path);
  unit.strays.set(join(kind, kept), path);
  return { name: kept, isFolder: isFolder(path), path };
}

/** `dest`, or the file in it that is named as `name` is, where it is known to be a folder. */
export function destinationOf(call: Call, name: string): string {
  const dest = pathOf(call, 'dest|path');
  // The same variable may be another loop's.
  const isDeclared = call.frame.play.goals.some(
    ({ key, fields, guards }) =>
      key.replace(/\/$/, '') === dest &&
      fields.type === 'directory' &&
      guards.loops.every(
        ([name, list]) => !dest.includes(name) || call.guards.loops.some(([, own]) => yamlText(own) === yamlText(list)),
      ),
  );
  const values = call.knownValues(loneExpression(dest) ?? '') ?? [];
  const isSpelt = dest.endsWith('/') || (values.length > 0 && values.every((value) => String(value).endsWith('/')));
  if (!isSpelt && !isDeclared) return dest;
  const last = name.replace(/\/$/, '').replace(/^(?:\{\{.*?\}\}|[^{])*\/(?![^{]*\}\})/, '');
  const file = isTemplated(last) ? braced(`${operand(call.expression('name', last))} | basename`) : last;
  return `${dest.replace(/\/$/, '')}/${file}`;
}
