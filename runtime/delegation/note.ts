import { isList, isObject, parsed } from '../../core/json.ts';
import { quote } from '../../core/script.ts';
import type { Connection } from '../connection.ts';
import { HostFailure } from '../failure.ts';
import { sectionOf, textOf } from '../shell/sections.ts';

// The file `delegates` on a declaring host names every host that may hold claims for it. A name is entered before the
// first claim is made and taken out after the last has gone, so neither a lost controller nor a deleted role hides one.
// It holds only names: nothing that a host says becomes a goal on another.

const NOTE_FORMAT = 1;

export interface Noted {
  readonly owner: string;
  readonly delegate: string;
}

export function readNote({ store }: Connection): Noted[] {
  const text = textOf(store.sections, 'delegates');
  if (text === undefined) return [];
  const note = parsed(text);
  const entries = isObject(note) && note.format === NOTE_FORMAT && isList(note.delegates) ? note.delegates : [null];
  return entries.map((each) => {
    if (isObject(each) && typeof each.owner === 'string' && typeof each.delegate === 'string')
      return { owner: each.owner, delegate: each.delegate };
    throw new HostFailure('impossible', [
      {
        kind: 'delegates_damaged',
        message: 'The list of the hosts that hold goals for this one is damaged, or of a newer format.',
        sources: [{ file: `${store.dir}/delegates`, line: 1 }],
        hint: 'Upgrade Ordain, or delete the file: the next apply enters the delegates that the roles name.',
      },
    ]);
  });
}

export async function writeNote({ session, store }: Connection, delegates: readonly Noted[]): Promise<void> {
  const path = '"$ordain_state"/delegates';
  const text = quote(JSON.stringify({ format: NOTE_FORMAT, delegates }));
  const write = `printf '%s\\n' ${text} >${path}.new && ordain_flush && mv ${path}.new ${path} && ordain_flush`;
  const sections = await session.job(`${delegates.length > 0 ? write : `rm -f ${path}`} && ordain_say noted`);
  if (!sectionOf(sections, 'noted'))
    throw new HostFailure('impossible', { kind: 'no_space', message: `${store.dir}/delegates cannot be written.` });
}

export function isSame(a: Noted, b: Noted): boolean {
  return a.owner === b.owner && a.delegate === b.delegate;
}
