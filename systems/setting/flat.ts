import { elementsOf } from '../../core/conditions.ts';
import type { Json } from '../../core/json.ts';
import type { Fields } from '../../core/state.ts';
import type { Line } from '../shared/edits/document.ts';
import type { Editor, Part } from '../shared/edits/editor.ts';
import { textIn } from '../shared/edits/goals.ts';
import { outsideBlocks } from '../shared/edits/placement.ts';
import { type Insertion, range, spanning } from '../shared/edits/spans.ts';
import { type Dialect, dialectOf, isBlank, isComment, type Pair, pairIn, type Section, sectionsIn } from './pairs.ts';

/** One key of an INI or a `key value` file, as a text has it. */
class Place {
  readonly dialect: Dialect;
  readonly name: string;
  readonly heading: string | undefined;
  /** A section may be opened several times. */
  readonly sections: readonly Section[];
  readonly namesakes: readonly Pair[];
  readonly pairs: readonly Pair[];

  constructor(
    readonly lines: readonly Line[],
    { inputs }: Part,
  ) {
    const dialect = dialectOf(inputs);
    const section = textIn(inputs.section);
    this.dialect = dialect;
    this.name = textIn(inputs.key);
    this.heading = section === '' ? undefined : dialect.heading(section);
    this.sections = sectionsIn(lines, dialect).filter(({ name }) => name === dialect.fold(section));
    this.namesakes = this.sections.flatMap(({ pairs }) => pairs.filter((pair) => this.isNamed(pair)));
    this.pairs = this.namesakes.filter(({ value }) => inputs.among === undefined || value === inputs.among);
  }

  isNamed({ name }: Pair): boolean {
    return this.dialect.fold(name) === this.dialect.fold(this.name);
  }

  text(index: number): string {
    return this.lines[index]?.text ?? '';
  }

  /** After its namesakes, or its default in a comment, or the last key of the section. */
  insertionIn({ heading, end, pairs }: Section): number {
    const isDefault = (index: number): boolean => {
      const pair = pairIn(
        this.text(index).replace(this.dialect.indent === '' ? /^\s*[#;]+/ : /^#/, ''),
        index,
        this.dialect,
      );
      const isPlain = this.dialect.indent === '' || pair.indent === '';
      return isComment(this.text(index)) && isPlain && pair.separator !== '' && this.isNamed(pair);
    };
    const after = this.namesakes.at(-1)?.last ?? range(heading + 1, end - 1).find(isDefault) ?? pairs.at(-1)?.last;
    if (after !== undefined) return outsideBlocks(this.lines, after + 1);
    if (heading >= 0 || end === this.lines.length) return outsideBlocks(this.lines, heading >= 0 ? heading + 1 : end);
    // The comments just above the first heading are about that section.
    let at = end;
    while (at > 0 && isComment(this.text(at - 1))) at--;
    while (at > 0 && isBlank(this.text(at - 1))) at--;
    return outsideBlocks(this.lines, at, 'before');
  }
}

function valueIn(pairs: readonly Pair[]): Json {
  const values = pairs.map(({ value, separator }) => (separator === '' ? null : value));
  return values.length === 1 ? (values[0] ?? null) : values;
}

function linesFor(
  value: Json | undefined,
  { indent, name, separator }: Pick<Pair, 'indent' | 'name' | 'separator'>,
): string[] {
  // "key =" lacks its second space only because it has no value.
  const sign = /^\s+\S+$/.test(separator) ? `${separator} ` : separator;
  return (value === null || value === undefined ? [null] : elementsOf(value)).flatMap((each) =>
    (indent + name + (each === null ? '' : sign + textIn(each)))
      .trimEnd()
      .replaceAll('\n', `\n${indent}  `)
      .split('\n'),
  );
}

function rewrite(old: readonly string[], { value = null }: Fields, part: Part): (string | null)[] {
  const { dialect, name } = new Place([], part);
  const [pair] = old.map((text) => pairIn(text, 0, dialect));
  const separator = pair?.separator || textIn(part.inputs.separator) || dialect.separator;
  return linesFor(value, { indent: pair?.indent ?? '', name: pair?.name ?? name, separator });
}

/** A new key is spelt as its neighbours are. */
function insert(lines: readonly Line[], { value }: Fields, part: Part): Insertion {
  const place = new Place(lines, part);
  const { dialect, name, heading = '' } = place;
  const section = place.sections.at(-1);
  // Below the block, the key would pass to the section above as soon as the block went.
  if (section && section.heading >= 0 && outsideBlocks(lines, section.heading) !== section.heading) {
    throw new Error(
      `its section opens inside a marked block, at line ${section.heading + 1}; put the key in that block`,
    );
  }
  const at = section ? place.insertionIn(section) : lines.length;
  const neighbour = section?.pairs.find(({ first }) => first >= at) ?? section?.pairs.at(-1);
  const all = sectionsIn(lines, dialect).flatMap(({ pairs }) => pairs);
  const model = [neighbour, ...all].find((pair) => pair?.value)?.separator.replace(/\s+/g, ' ');
  const texts = linesFor(value, {
    indent: neighbour?.indent ?? (heading === '' ? '' : dialect.indent),
    name,
    separator: textIn(part.inputs.separator) || (model ?? dialect.separator),
  });
  return { at, texts: section ? texts : [...(at > 0 ? [''] : []), heading, ...texts] };
}

export const flat: Editor = spanning({
  find(lines, part) {
    const { pairs } = new Place(lines, part);
    const value = valueIn(part.inputs.among === undefined ? pairs : pairs.slice(0, 1));
    return { selected: pairs.flatMap(({ first, last }) => range(first, last)), fields: pairs[0] && { value } };
  },
  rewrite,
  insert,

  containers(lines, part) {
    const { heading, sections } = new Place(lines, part);
    return heading === undefined ? [] : [[heading, sections.length > 0]];
  },

  tidy(lines, part, made) {
    const place = new Place(lines, part);
    const isEmpty = ({ heading, end }: Section): boolean =>
      range(heading + 1, end - 1).every((at) => isBlank(place.text(at)));
    const at = made.has(place.heading ?? '') ? place.sections.find(isEmpty)?.heading : undefined;
    if (at === undefined) return lines;
    const spacer = at === 0 ? 1 : at - 1;
    return lines.filter(({ text }, index) => index !== at && !(index === spacer && text === ''));
  },

  settle(lines, part, place) {
    const { sections } = new Place(lines, part);
    const section = sections.find(({ end }) => place <= end) ?? sections.at(-1);
    return section && Math.min(Math.max(place, section.heading + 1), section.end);
  },
});
