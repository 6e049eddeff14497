import picocolors from 'picocolors';
import type { Look } from '../render/look.ts';
import { COLOUR, printable } from '../render/text.ts';

/** HTML or SVG. Only `html` makes it, so no text gets into a page unescaped. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

type Part = Markup | string | number | false | undefined | readonly Part[];

const templates = new WeakMap<TemplateStringsArray, readonly string[]>();

/** Text is escaped for an element or a quoted attribute. A line break in the template, and its margin, are dropped. */
export function html(template: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  const pieces = templates.get(template) ?? template.map((piece) => piece.replace(/\n */g, ''));
  templates.set(template, pieces);
  return new Markup(pieces.reduce((source, piece, at) => source + piece + sourceOf(parts[at]), ''));
}

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (part === false || part === undefined) return '';
  if (typeof part === 'object') return part.map(sourceOf).join('');
  return printable(String(part)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The page is written by the terminal's renderers, whose colours become classes. */
export function pageLook(verbose: boolean): Look {
  return { style: picocolors.createColors(true), verbose };
}

const WEIGHTS: Readonly<Record<string, string>> = { 1: 'b', 2: 'dim', 22: '' };
const COLOURS: Readonly<Record<string, string>> = { 31: 'red', 32: 'green', 33: 'yellow', 36: 'cyan', 39: '' };
const DIFF_ROWS: Readonly<Record<string, string>> = { '+': 'add', '-': 'del' };

export function coloured(line: string): Markup {
  let [weight, colour] = ['', ''];
  const runs = line.split(COLOUR).map((part, at): Part => {
    const kind = `${weight} ${colour}`.trim();
    if (at % 2 === 0) return kind && part ? html`<span class="${kind}">${part}</span>` : part;
    weight = WEIGHTS[part.slice(2, -1)] ?? weight;
    colour = COLOURS[part.slice(2, -1)] ?? colour;
    return false;
  });
  return html`${runs}`;
}

export function uncoloured(line: string): string {
  return line
    .split(COLOUR)
    .filter((_, at) => at % 2 === 0)
    .join('');
}

/** Coloured lines as a block, with those of a diff shaded. */
export function textBlock(lines: readonly string[]): Markup {
  const rows = lines.map((line) => {
    const [, margin, row] = /^( *)│ (.*)$/s.exec(uncoloured(line)) ?? [];
    if (row === undefined) return html`<p>${line === '' ? ' ' : coloured(line)}</p>`;
    return html`<p class="${DIFF_ROWS[row.charAt(0)] ?? 'same'}">${margin}${row}</p>`;
  });
  return html`${rows.length > 0 && html`<div class="text">${rows}</div>`}`;
}
