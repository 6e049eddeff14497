import { filterEntries } from '../../core/collections.ts';
import { type Declared, GoalError, type InImage } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { canonicalPath } from '../file/path.ts';
import { oneLine, textIn } from '../shared/edits/goals.ts';
import { keyOf, optionsIn, swapIn } from './fstab.ts';
import { deviceOf, FSTAB } from './operations.ts';
import { hasCredential, SWITCH_FIELDS, switchesIn } from './options.ts';

export const ENTRY_FIELDS = ['source', 'type', 'options', 'dump', 'pass'] as const;

export function normalize(goal: Declared): Declared {
  const { exists = true, live = true, persist = true } = goal.fields;
  const entry = entryOf(goal);
  const key = keyOf({ source: textIn(entry.source), type: textIn(entry.type), point: pointOf(goal.key, entry) });
  const inputs = { exists, live, path: canonicalPath(textIn(goal.fields.path ?? FSTAB), 'path') };
  checkReach(goal.fields);
  if (exists === false) return { key, fields: inputs };
  if (!live) return { key, fields: { ...inputs, ...entry } };
  const options = textIn(entry.options);
  const { mounted = !persist || !optionsIn(options).includes('noauto') || undefined } = goal.fields;
  const running =
    mounted === undefined ? {} : { mounted, ...(mounted && entry.type !== 'swap' && switchesIn(options)) };
  if (mounted && hasCredential(options) && (!persist || inputs.path !== FSTAB)) {
    throw new GoalError(`Only ${FSTAB} can give mount a password without showing it to every user.`, {
      field: 'options',
      hint: 'Put it in a file, and name that with credentials=.',
    });
  }
  if (mounted === false && (!persist || Object.keys(entry).length === 0)) {
    return { key, fields: { ...inputs, mounted, nominal: true } };
  }
  if (persist) return { key, fields: { ...inputs, ...entry, ...running } };
  if (!entry.source || !entry.type) throw new GoalError('Without fstab, a mount needs its `source` and its `type`.');
  return { key, fields: { ...inputs, ...running, transient: entry } };
}

export function inImage({ fields }: Declared): InImage {
  if (fields.transient) return { omitted: 'is not mounted: it has `persist: false`' };
  if (fields.nominal) return {};
  const written = filterEntries(fields, (field) => field !== 'mounted' && !SWITCH_FIELDS.includes(field));
  return { fields: { ...written, live: false }, ...(fields.mounted && { omitted: 'is in fstab, and not mounted' }) };
}

function entryOf({ key, fields }: Declared): Fields {
  const given = filterEntries(fields, (field) => (ENTRY_FIELDS as readonly string[]).includes(field));
  const swap = swapIn(key) ?? (given.type === 'swap' ? key : undefined);
  const entry: Fields = { ...(swap !== undefined && { source: swap, type: 'swap' }), ...given };
  for (const [field, value] of Object.entries(entry)) {
    const text = oneLine(value, field);
    if (text === '' || text !== String(value))
      throw new GoalError(`\`${field}\` is empty, or ends in a newline.`, { field });
    if (field !== 'source' && /^(?:[^"\s]|"[^"]*")*\s/.test(text)) {
      throw new GoalError(`\`${field}\` holds a space.`, { field, hint: 'Separate options by commas alone.' });
    }
  }
  return entry;
}

function pointOf(key: string, { type, source }: Fields): string {
  if (type !== 'swap') return canonicalPath(oneLine(key, 'name'));
  if (deviceOf(textIn(source)) !== '') return 'none';
  throw new GoalError('Swap needs a `source`: a path, UUID=, LABEL=, PARTUUID= or PARTLABEL=.', { field: 'source' });
}

function checkReach(fields: Fields): void {
  const derived = SWITCH_FIELDS.find((field) => field in fields);
  if (derived)
    throw new GoalError(`\`${derived}\` is not declared by itself.`, { field: derived, hint: 'Say it in `options`.' });
  if (fields.live === false && (fields.persist === false || 'mounted' in fields)) {
    throw new GoalError('With `live: false` only fstab is edited, so this goal contradicts itself.', { field: 'live' });
  }
  if (fields.persist === false && fields.exists === false) {
    throw new GoalError('An absent mount leaves fstab too.', { field: 'persist', hint: 'Declare `mounted: false`.' });
  }
}
