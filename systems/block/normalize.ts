import { type Declared, GoalError } from '../../core/definition.ts';
import { isStorable } from '../file/path.ts';
import { inFile, oneLine } from '../shared/edits/goals.ts';
import { defaultMarker, type Markers, markersOf } from './markers.ts';

/** A block is known by its file and its first marker. */
export function normalize(goal: Declared): Declared {
  const { block, ...given } = inFile(goal.fields, 'block');
  const fields = { ...given, marker: oneLine(given.marker ?? defaultMarker(goal.key), 'marker') };
  const markers = markersOf(fields);
  oneLine(`${markers.begin} ${markers.end} `, 'marker');
  if (markers.begin === markers.end || markers.begin === '' || markers.end === '') {
    throw new GoalError('The markers of the beginning and the end must differ, and neither may be empty.', {
      field: 'marker',
      hint: 'Put {mark} where BEGIN or END belongs, as in "# {mark} shop".',
    });
  }
  const key = `${given.path} ${markers.begin}`;
  if (given.exists === false) return { key, fields };
  if (typeof block !== 'string')
    throw new GoalError('A block needs its text.', { hint: 'Add `block`, or `exists: false`.' });
  return { key, fields: { ...fields, block: wholeLines(block, markers), marked: true } };
}

function wholeLines(block: string, { begin, end }: Markers): string {
  if (!isStorable(block)) throw new GoalError('`block` holds a character that no text file can.', { field: 'block' });
  const text = (block === '' || block.endsWith('\n') ? block : `${block}\n`).replace(/\r+\n/g, '\n');
  if (text.split('\n').some((line) => [begin, end].includes(line.trimEnd()))) {
    throw new GoalError('`block` holds one of its own markers.', { field: 'block', hint: 'Ordain writes those.' });
  }
  return text;
}
