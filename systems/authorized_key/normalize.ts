import { elementsOf } from '../../core/conditions.ts';
import { type Declared, GoalError } from '../../core/definition.ts';
import type { Json } from '../../core/json.ts';
import { canonicalPath } from '../file/path.ts';
import { accountName, oneLine } from '../shared/edits/goals.ts';
import { EVERY_KEY, listOf } from './edit.ts';
import { areOptions, type Entry, fingerprintOf, isIntact, parseEntry } from './keys.ts';

/** A key is known by its user and its fingerprint, whatever its name, options and comment. */
export function normalize(goal: Declared): Declared {
  const { key, options, comment, exclusive, ...given } = goal.fields;
  if (given.user === undefined) throw new GoalError('A key needs its `user`.');
  const user = accountName(given.user);
  const path = typeof given.path === 'string' ? canonicalPath(given.path, 'path') : undefined;
  const inputs = { ...given, user, ...(path && { path }) };
  const declared = {
    ...(options !== undefined && { options: checkedOptions(options) }),
    ...(comment !== undefined && { comment: oneLine(comment, 'comment').trim() }),
  };
  const entries = entriesIn(key);
  const [entry, ...others] = entries;
  const place = path ? `${user} ${path}` : user;
  if (!entry) throw new GoalError('`key` holds no key.', { field: 'key', hint: 'Give the line of a .pub file.' });
  if (exclusive === true && given.exists !== false) {
    const list = listOf(entries.map((each) => ({ ...each, ...declared })));
    return { key: `${place} ${EVERY_KEY}`, fields: { ...inputs, key: list } };
  }
  if (others.length > 0) {
    throw new GoalError(`\`key\` holds ${entries.length} keys, and each key is a goal of its own.`, {
      field: 'key',
      hint: 'Use `for_each`, as over `keys.splitlines()`. With `exclusive: true`, they are the only keys that the user has.',
    });
  }
  const written = Object.fromEntries(Object.entries(entry).filter(([, text]) => text !== ''));
  const fields = given.exists === false ? inputs : { ...inputs, ...written, ...declared };
  return { key: `${place} ${fingerprintOf(entry.key)}`, fields };
}

/** No message quotes the text, which may be a private key. */
function entriesIn(key: Json | undefined): Entry[] {
  const lines = elementsOf(key).flatMap((text) => String(text).split(/\r?\n/));
  return lines.flatMap((line) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const entry = parseEntry(oneLine(line, 'key'));
    if (entry && isIntact(entry.key)) return [entry];
    const refuse = (message: string, hint: string): never => {
      throw new GoalError(message, { field: 'key', hint });
    };
    if (line.includes('PRIVATE KEY')) refuse('`key` is a private key.', 'Give the .pub file that belongs to it.');
    if (/^\s*(https?|file):/.test(line))
      refuse('`key` is a URL, and Ordain fetches no keys.', 'Keep them in the project.');
    if (entry)
      refuse('`key` is damaged: its body is cut off, or is not of its type.', 'Copy the line of the .pub file again.');
    return refuse('`key` is not a public key.', 'It reads as in a .pub file: ssh-ed25519 AAAA... comment');
  });
}

function checkedOptions(options: Json): string {
  const text = oneLine(options, 'options').trim();
  if (areOptions(text)) return text;
  throw new GoalError('`options` has a space outside quotes, or a quote that is not closed.', {
    field: 'options',
    hint: 'Write them as sshd reads them: from="10.0.0.1,10.0.0.2",no-pty',
  });
}
