/** The start of a line of block YAML: its dashes, then its key, then any anchor or tag. */
const HEAD =
  /( *(?:[-?:](?: +|$))*)((?:[&!]\S* +)*(?:"[^"\n]*"|'[^'\n]*'|[^\s#"'[{|>](?:(?!\s#).)*?) *:(?=\s|$))?[ \t]*(?:[&!]\S*[ \t]*)*/my;
const QUOTED = /"(?:[^"\\]|\\[\s\S])*"|'[^']*'/y;
const FLOW_TOKEN = /#.*|[&!][^\s,[\]{}]*|[^\s,:[\]{}"'](?:[^\s,:[\]{}]|:(?![\s,[\]{}])|\s+(?![\s#]))*|[\s\S]/y;
/** Padding may at most double a file, with this much to spare. */
const SPARE_PADDING = 2 ** 20;

export interface Indented {
  readonly text: string;
  originalOffset(offset: number): number;
}

/**
 * PyYAML lets the later lines of `[...]`, `{...}` and quoted text start in any column, and Ansible's users
 * rely on that. The YAML standard, and so our parser, wants them indented. This indents them.
 */
export function indentContinuations(text: string): Indented {
  const pieces: string[] = [];
  const shifts: { from: number; total: number }[] = [];
  let [copied, total] = [0, 0];
  for (const { start, end, column } of flowValues(text)) {
    for (const { index, 0: lineBreak } of text.slice(start, end).matchAll(/\n */g)) {
      const missing = column + 2 - lineBreak.length;
      if (missing <= 0 || total > text.length + SPARE_PADDING) continue;
      const position = start + index + 1;
      pieces.push(text.slice(copied, position), ' '.repeat(missing));
      copied = position;
      total += missing;
      shifts.push({ from: position + total, total });
    }
  }
  return {
    text: pieces.join('') + text.slice(copied),
    originalOffset: (offset) => offset - (shifts.findLast(({ from }) => from <= offset)?.total ?? 0),
  };
}

/** Each bracketed or quoted value, with the column of the key or dash that it belongs to. */
function* flowValues(text: string): Generator<{ start: number; end: number; column: number }> {
  let column = 0;
  let insideText = false;
  for (let position = 0; position < text.length; position = text.indexOf('\n', position) + 1 || text.length) {
    HEAD.lastIndex = position;
    const [head = '', lead = '', key] = HEAD.exec(text) ?? [];
    const indent = lead.length - lead.trimStart().length;
    const first = text.charAt(position + head.length);
    const blank = /^[#\r\n]?$/.test(first);
    if ((insideText && indent > column) || (blank && head.trim() === '')) continue;
    if (key !== undefined) column = lead.length;
    else if (lead.trim() !== '') column = lead.trimEnd().length - 1;
    const isFlow = /["'[{]/.test(first);
    insideText = !blank && !isFlow && !text.startsWith('---', position);
    if (!isFlow) continue;
    const start = position + head.length;
    position = flowEnd(text, start);
    if (position < 0) return;
    yield { start, end: position, column };
  }
}

/** Negative if it is never closed. */
function flowEnd(text: string, start: number): number {
  let depth = 0;
  for (let position = start; position < text.length; ) {
    const first = text.charAt(position);
    const token = first === '"' || first === "'" ? QUOTED : FLOW_TOKEN;
    token.lastIndex = position;
    if (!token.test(text)) break;
    position = token.lastIndex;
    if (first === '[' || first === '{') depth++;
    if (first === ']' || first === '}') depth--;
    if (depth === 0 && text[position] !== "'") return position;
  }
  return -1;
}
