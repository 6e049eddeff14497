import { groupBy, type StepReport } from '../../index.ts';
import type { Look } from '../render/look.ts';
import { stepBody, stepHeadline } from '../render/steps.ts';
import { atMost } from '../render/text.ts';
import { coloured, html, type Markup, pageLook, textBlock } from './markup.ts';

const FOLD = 200;
/** Characters of the steps' text: up to the first a page is plain, and past the second it is as short as a terminal. */
const SPENT = { plain: 500_000, whole: 3_000_000 };
const LARGEST_STEP = 500_000;

const OUTCOMES: { readonly [outcome in NonNullable<StepReport['outcome']>]: readonly [string, string] } = {
  done: ['done', 'green'],
  failed: ['failed', 'red'],
  undone: ['undone', 'yellow'],
  not_undone: ['not undone', 'red'],
};

/** Writes the steps of one page, and keeps it small: a step that an earlier plan has is a link, which the script follows. */
export class StepRows {
  private readonly written = new Map<string, string>();
  private spent = 0;

  /** With `verbose` nothing is shortened, however large the page. With `open` the steps start unfolded. */
  constructor(private readonly options: { readonly verbose: boolean; readonly open: boolean }) {}

  list(steps: readonly StepReport[], anchorOf: (step: number) => string, mark: '.' | '?'): Markup {
    const rows = (some: readonly StepReport[]): Markup[] => some.map((step) => this.row(step, anchorOf(step.id), mark));
    if (steps.length <= FOLD) return html`${rows(steps)}`;
    const folds = Array.from({ length: Math.ceil(steps.length / FOLD) }, (_, at) => {
      const some = steps.slice(at * FOLD, (at + 1) * FOLD);
      return html`<details class="fold"><summary>${foldTitle(some)}</summary>${rows(some)}</details>`;
    });
    return html`${folds}`;
  }

  private row(step: StepReport, anchor: string, mark: string): Markup {
    const headline = html`${coloured(stepHeadline(step, pageLook(true).style))}${outcomeBadge(step)}`;
    const bodyIn = (look: Look): Markup => textBlock(stepBody({ ...step, after: [] }, look));
    const whole = bodyIn(pageLook(true));
    const key = headline.source + whole.source;
    const earlier = this.written.get(key);
    if (earlier && this.spent > SPENT.plain) return html`<a id="${anchor}" href="#${earlier}">${step.id}${mark}</a>`;
    const fits = this.options.verbose || (this.spent < SPENT.whole && whole.source.length < LARGEST_STEP);
    const body = fits ? whole : bodyIn(pageLook(false));
    const open = this.options.open || step.outcome === 'failed';
    this.written.set(key, anchor);
    this.spent += headline.source.length + body.source.length;
    return html`<details id="${anchor}"${open && html` open`}>
      <summary><i>${step.id}${mark}</i>${headline}</summary>${body}</details>`;
  }
}

function outcomeBadge({ outcome }: StepReport): Markup {
  return html`${outcome && html` <span class="badge ${OUTCOMES[outcome][1]}">${OUTCOMES[outcome][0]}</span>`}`;
}

function foldTitle(steps: readonly StepReport[]): Markup {
  const actions = [...groupBy(steps, ({ action }) => action)].map(([action, { length }]) => `${length} × ${action}`);
  const alarms = [
    steps.some(({ irreversible }) => irreversible) && 'irreversible',
    steps.some(({ outcome }) => outcome === 'failed') && 'failed',
  ];
  return html`<b>Steps ${steps[0]?.id} to ${steps.at(-1)?.id}</b>
    <span class="dim"> ${atMost(actions, 4, (left) => `${left} more actions`).join(', ')}</span>
    ${alarms.map((alarm) => alarm && html` <span class="badge red">${alarm}</span>`)}`;
}
