/** The start of a line of block YAML: its dashes, then its key, then any anchor or tag. */
const HEAD =
  /^( *(?:[-?:](?:\s+|$))*)((?:[&!]\S* +){0,2}(?:"[^"]*" *|'[^']*' *|[^\s#"'[{|>](?:(?!\s#).)*?):(?=\s|$))?\s*(?:[&!]\S*\s*){0,2}/;
/** YAML allows a key 1,024 characters. */
const LONGEST_HEAD = 1200;
/** Padding may at most double a file, with this much to spare. */
const SPARE_PADDING = 2 ** 20;

interface Respaced {
  readonly text: string;
  originalOffset(offset: number): number;
}

/**
 * PyYAML is laxer about spaces than the standard, and so than our parser, and Ansible's users rely on that.
 * The later lines of `[...]`, `{...}` and quoted text may start in any column, tabs may separate their items,
 * and a comment may follow them without a space. This gives such text the spaces that the standard wants.
 */
export function respace(text: string): Respaced {
  const editor = new Editor(text);
  let column = 0;
  let insideText = false;
  for (let position = 0; position < text.length; position = lineEnd(text, position) + 1) {
    const line = text.slice(position, Math.min(lineEnd(text, position), position + LONGEST_HEAD));
    const [head = '', lead = '', key] = HEAD.exec(line) ?? [];
    const first = line.charAt(head.length);
    const hasValue = first !== '' && first !== '#';
    if ((insideText && line.search(/[^ ]/) > column) || (!hasValue && head.trim() === '')) continue;
    if (key !== undefined) column = lead.length;
    else if (lead.trim() !== '') column = lead.trimEnd().length - 1;
    const isFlow = /["'[{]/.test(first);
    insideText = hasValue && !isFlow && !line.startsWith('---');
    if (!isFlow) continue;
    const gap = head.trimEnd().length;
    const start = position + (gap > 0 ? gap : head.length);
    // A value that is never closed is left alone, so that the error points near its start.
    if (respaceFlow(text, start, 0) === text.length) break;
    position = respaceFlow(text, start, column + 1, editor);
  }
  return editor.result();
}

/** Returns where the bracketed or quoted value ends. */
function respaceFlow(text: string, start: number, indent: number, editor?: Editor): number {
  let depth = 0;
  let quote = '';
  let insidePlain = false;
  for (let position = start; position < text.length; position++) {
    const character = text.charAt(position);
    const next = text.charAt(position + 1);
    const afterSpace = /\s/.test(text.charAt(position - 1));
    if (character === '\n') editor?.indent(position + 1, indent);
    else if (quote !== '') {
      if (quote === '"' ? character === '\\' && (next === '"' || next === '\\') : character === "'" && next === "'")
        position++;
      else if (character === quote) quote = '';
    } else if (/\s/.test(character)) {
      if (character === '\t' && !insidePlain) editor?.replace(position, 1, 1);
      continue;
    } else if (character === '#' && (afterSpace || !insidePlain)) {
      if (!afterSpace) editor?.replace(position, 0, 1);
      position = lineEnd(text, position) - 1;
    } else if (',[]{}'.includes(character) || (character === ':' && (!insidePlain || /\s/.test(next)))) {
      depth += Number('[{'.includes(character)) - Number(']}'.includes(character));
      insidePlain = false;
    } else if (!insidePlain && (character === '"' || character === "'")) quote = character;
    else if (!insidePlain && (character === '!' || character === '&')) {
      while (/[^\s,[\]{}]/.test(text.charAt(position + 1))) position++;
    } else insidePlain = true;
    if (depth > 0 || quote !== '') continue;
    if (text[position + 1] === '#') editor?.replace(position + 1, 0, 1);
    return position;
  }
  return text.length;
}

function lineEnd(text: string, position: number): number {
  const end = text.indexOf('\n', position);
  return end < 0 ? text.length : end;
}

/** Puts spaces into a text, from its start to its end. */
class Editor {
  private readonly pieces: string[] = [];
  private readonly shifts: { from: number; added: number }[] = [];
  private copied = 0;
  private added = 0;

  constructor(private readonly text: string) {}

  indent(lineStart: number, columns: number): void {
    let present = 0;
    while (present < columns && this.text[lineStart + present] === ' ') present++;
    if (present < columns) this.replace(lineStart, 0, columns - present);
  }

  replace(position: number, length: number, spaces: number): void {
    if (this.added > this.text.length + SPARE_PADDING) return;
    this.pieces.push(this.text.slice(this.copied, position) + ' '.repeat(spaces));
    this.copied = position + length;
    this.added += spaces - length;
    if (spaces > length) this.shifts.push({ from: position + this.added, added: this.added });
  }

  result(): Respaced {
    const { shifts } = this;
    return {
      text: this.pieces.join('') + this.text.slice(this.copied),
      originalOffset: (offset) => offset - (shifts.findLast(({ from }) => from <= offset)?.added ?? 0),
    };
  }
}
