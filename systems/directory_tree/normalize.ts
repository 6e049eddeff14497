import { filterEntries } from '../../core/collections.ts';
import { type Declared, type FolderEntry, GoalError } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { modeText } from '../file/normalize.ts';
import { canonicalAttributes, folderPath, inWords } from '../tree/contracts.ts';
import { applyMode } from '../tree/modes.ts';
import { checkPatterns, expressionOf } from '../tree/patterns.ts';
import { neighboursOf } from './neighbours.ts';

type Entries = Readonly<Record<string, FolderEntry>>;
type Member = Declared & { readonly system: string };

export function normalize({ key, fields }: Declared): Declared {
  const path = folderPath(key);
  if (fields.exists === false) {
    throw new GoalError('A tree cannot be declared absent.', {
      hint: 'To remove the folder, declare it absent under "file". To take back what Ordain did, drop the goal and prune.',
    });
  }
  if (fields.swept !== undefined) throw new GoalError('`swept` follows from the other fields.', { field: 'swept' });
  checkPatterns('exclude', fields.exclude);
  const isCopy = fields.source !== undefined || fields.template !== undefined;
  const given = canonicalAttributes(isCopy ? filterEntries(fields, (_, value) => value !== 'preserve') : fields);
  const recurse = (fields.recurse ?? !isCopy) === true && Object.keys(given).length > 0;
  const { exact = false, exclude = false } = fields;
  if (!isCopy && !exact && !recurse) {
    throw new GoalError('Nothing says what this tree is to be.', {
      hint: 'Give `source`, `template`, `exact`, or an owner, a group or a mode for all that is in it.',
    });
  }
  if (path === '/' && (exact || recurse)) throw new GoalError('The root directory cannot be exact or recursive.');
  const swept = inWords({ exact, ...(recurse && given), exclude }).join(', ');
  return { key: path, fields: { ...fields, ...given, recurse, path, ...((exact || recurse) && { swept }) } };
}

/** A goal on `file` for each entry of the role's folders. The tree's own goal is for whatever else is there. */
export function expand({ key, fields }: Declared): Member[] {
  const { source = {}, template = {}, ...own } = fields;
  const [copied, rendered] = [source, template] as [Entries, Entries];
  for (const [name, { type }] of Object.entries(rendered)) {
    if (Object.hasOwn(copied, name) && (type !== 'directory' || copied[name]?.type !== type)) {
      throw new GoalError(`Both \`source\` and \`template\` have ${name}.`, { hint: 'Keep one of them.' });
    }
  }
  const excluded = new RegExp(expressionOf(fields.exclude) || '^$', 's');
  const entries = Object.entries({ ...copied, ...rendered }).filter(([name]) => !excluded.test(`./${name}`));
  // Clauses that apply to all that is there start from the folder's own mode.
  const isRelative = fields.recurse && /[-+=]/.test(String(fields.directory_mode));
  const forTop = filterEntries(fields, (name) => name !== 'directory_mode' || !isRelative);
  const top = attributesOf({ type: 'directory', mode: 0o755 }, forTop);
  const members = [
    { system: 'file', key, fields: { exists: true, type: 'directory', ...top } },
    ...entries.map(([name, entry]) => ({
      system: 'file',
      key: `${key}/${name}`,
      fields: { exists: true, ...essenceOf(entry), ...attributesOf(entry, fields) },
    })),
  ];
  if (own.swept === undefined) return members;
  const inside = { files: [`file:${key}/*`], declared: neighboursOf(key, own.exact === true) };
  return [...members, { system: 'directory_tree', key, fields: { ...own, ...inside } }];
}

function essenceOf({ type, content = '', target = '' }: FolderEntry): Fields {
  return type === 'link' ? { target } : type === 'file' ? { content } : { type };
}

/** With no mode declared, a program is 0755, and any other file keeps the mode that it has on the host. */
function attributesOf({ type, mode: bits }: FolderEntry, fields: Fields): Fields {
  const owners = filterEntries(fields, (name) => name === 'owner' || name === 'group');
  const runs = type === 'directory' || (bits & 0o100) !== 0;
  const mode = type === 'file' ? (fields.mode ?? (runs ? '0755' : undefined)) : fields.directory_mode;
  if (type === 'link' || mode === undefined) return owners;
  const made = mode === 'preserve' ? bits : applyMode(String(mode), runs ? 0o755 : 0o644, runs);
  return { ...owners, mode: modeText(made) };
}
