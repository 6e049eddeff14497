import type { Fields } from '../../core/state.ts';
import { indexesOf, type Line } from '../shared/edits/document.ts';
import { textIn } from '../shared/edits/goals.ts';

export interface Markers {
  readonly begin: string;
  readonly end: string;
}

export interface Extent {
  readonly first: number;
  readonly last: number;
}

const OWN = '# {mark} ORDAIN ';
const ANSIBLES = 'ANSIBLE MANAGED BLOCK';

/** What `blockinfile` writes when it is given no marker. */
export const UNNAMED: Markers = markersOf({ marker: `# {mark} ${ANSIBLES}` });

export function defaultMarker(name: string): string {
  return OWN + name;
}

/** The name in a marker that the goal did not give itself. */
export function nameIn({ marker }: Fields): string | undefined {
  return textIn(marker).startsWith(OWN) ? textIn(marker).slice(OWN.length) : undefined;
}

export function markersOf({ marker, marker_begin = 'BEGIN', marker_end = 'END' }: Fields): Markers {
  const marked = (word: string): string => textIn(marker).split('{mark}').join(word).trimEnd();
  return { begin: marked(textIn(marker_begin)), end: marked(textIn(marker_end)) };
}

/** Ansible's markers with this name beside its usual words, as in `# BEGIN ANSIBLE MANAGED BLOCK: name`. */
export function ansiblesMarkers(lines: readonly Line[], name: string): Markers | undefined {
  const nameOf = (rest: string): string => rest.replace(ANSIBLES, '').replace(/^[\s:([-]*(?:for )?|[\s:)\]-]*$/g, '');
  const found = lines.find(
    ({ text }) => text.startsWith('# BEGIN ') && text.includes(ANSIBLES) && nameOf(text.slice(8)) === name,
  );
  return found && markersOf({ marker: found.text.replace('BEGIN', '{mark}') });
}

/** Throws unless they stand once each and in order: any guess could swallow lines that are not the block's. */
export function extentOf(lines: readonly Line[], { begin, end }: Markers): Extent | undefined {
  const [begins, ends] = [placesOf(lines, begin), placesOf(lines, end)];
  const [[first], [last]] = [begins, ends];
  if (first === undefined && last === undefined) return undefined;
  if (begins.length === 1 && ends.length === 1 && first !== undefined && last !== undefined && first < last) {
    return { first, last };
  }
  const where = (found: readonly number[]): string =>
    found.length > 0 ? `at line ${found.map((index) => index + 1).join(' and ')}` : 'missing';
  throw new Error(`its markers do not pair up: "${begin}" is ${where(begins)}, and "${end}" is ${where(ends)}`);
}

export function placesOf(lines: readonly Line[], marker: string): number[] {
  return indexesOf(lines, ({ text }) => text.startsWith(marker) && text.trimEnd() === marker);
}
