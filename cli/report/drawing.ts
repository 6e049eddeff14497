import type { HostReport } from '../../index.ts';
import { effectOf, stepName, verbOf } from '../render/steps.ts';
import { atMost, count, printable, widthOf } from '../render/text.ts';
import { type Box, layoutOf } from './layout.ts';
import { html, type Markup } from './markup.ts';

const [WIDTH, HEIGHT] = [212, 44];
const GAP = { across: 48, down: 14 };
const CHARACTERS = 26;
const LISTED = 8;
const ARROWHEAD = 'm-6 -3l6 3l-6 3';

/** The graph of a host's steps as SVG. A box links to `anchorOf` its first step. */
export function drawingOf(host: HostReport, anchorOf: (step: number) => string): Markup {
  const boxes = layoutOf(host);
  const width = Math.max(...boxes.map(leftOf)) + WIDTH + 2;
  const height = Math.max(...boxes.map(topOf)) + HEIGHT + GAP.down;
  const lines = boxes.flatMap((box) => box.after.map((from) => html`<path d="${pathOf(from, box)}"/>`));
  return html`<div class="graph">
    <svg width="${width}" height="${height}" role="group" aria-label="The order of the steps, from left to right">
      ${lines}${boxes.map((box) => boxMarkup(box, anchorOf))}
    </svg></div>`;
}

function leftOf({ column }: Box): number {
  return 2 + column * (WIDTH + GAP.across);
}

function topOf({ row }: Box): number {
  return 2 + row * (HEIGHT + GAP.down);
}

/** A line that passes a column runs in the gap between two rows, so that it seems to touch no box on the way. */
function pathOf(from: Box, to: Box): string {
  const bend = (x: number, y: number, toY: number): string =>
    `C${x + GAP.across / 2} ${y} ${x + GAP.across / 2} ${toY} ${x + GAP.across} ${toY}`;
  const [x, y, toY] = [leftOf(from) + WIDTH, topOf(from) + HEIGHT / 2, topOf(to) + HEIGHT / 2];
  if (to.column === from.column + 1) return `M${x} ${y}${bend(x, y, toY)}${ARROWHEAD}`;
  const [lane, laneEnd] = [topOf(from) + HEIGHT + GAP.down / 2, leftOf(to) - GAP.across];
  return `M${x} ${y}${bend(x, y, lane)}H${laneEnd}${bend(laneEnd, lane, toY)}${ARROWHEAD}`;
}

function boxMarkup(box: Box, anchorOf: (step: number) => string): Markup {
  const steps = box.steps.map(({ step }) => step);
  const [first] = steps;
  if (!first) return html``;
  const actions = [...new Set(steps.map(({ action }) => action))];
  const effects = new Set(steps.map(effectOf));
  const isAlarming = steps.some(({ outcome }) => outcome === 'failed' || outcome === 'not_undone');
  const kinds = [
    effects.size === 1 && effectOf(first),
    isAlarming && 'alarming',
    box.steps.every(({ tentative }) => tentative) && 'tentative',
  ];
  const marks = [
    steps.some(({ irreversible }) => irreversible) && 'irreversible',
    isAlarming && (steps.some(({ outcome }) => outcome === 'failed') ? 'failed' : 'not undone'),
  ];
  const [name, what] =
    steps.length === 1
      ? [first.address, `${first.id}${box.steps[0]?.tentative ? '?' : '.'} ${verbOf(first)}`]
      : [count(steps.length, 'step'), actions.length === 1 ? first.action : count(actions.length, 'action')];
  const title = atMost(steps.map(stepName), LISTED, (left) => `and ${left} more`).join('; ');
  const [x, y] = [leftOf(box), topOf(box)];
  return html`<a href="#${anchorOf(first.id)}" class="${kinds.filter(Boolean).join(' ')}"><title>${title}</title>
    <rect x="${x}" y="${y}" width="${WIDTH}" height="${HEIGHT}" rx="6"/>
    <text x="${x + 10}" y="${y + 18}">${shortened(name, CHARACTERS)}</text>
    <text x="${x + 10}" y="${y + 35}" class="what">${shortened(what, CHARACTERS - marks.filter(Boolean).join(' ').length)}
    ${marks.map((mark) => mark && html`<tspan> ${mark}</tspan>`)}</text></a>`;
}

/** The middle goes: an address is told by its system and by its end. */
function shortened(text: string, columns: number): string {
  const whole = printable(text);
  if (widthOf(whole) <= columns) return whole;
  const kept = [...whole].slice(0, Math.floor(columns / 3)).join('');
  const end = [...whole].slice(-columns);
  while (end.length > 0 && widthOf(`${kept}…${end.join('')}`) > columns) end.shift();
  return `${kept}…${end.join('')}`;
}
