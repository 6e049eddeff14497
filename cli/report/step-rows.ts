import { group as groupBy } from 'd3-array';
import type { StepReport } from '../../index.ts';
import { rarestFirst, type ShownStep, stepBody, stepHeadline, type Version, versionLines } from '../render/steps.ts';
import { atMost, count, printable } from '../render/text.ts';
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

  private row(step: ShownStep, anchor: string, mark: string): Markup {
    const headline = html`${coloured(stepHeadline(step, pageLook(true).style))}${versionsBadge(step)}${outcomeBadge(step)}`;
    const whole = wholeBody(step);
    const key = headline.source + whole.source;
    const earlier = this.written.get(key);
    if (earlier && this.spent > SPENT.plain) return html`<a id="${anchor}" href="#${earlier}">${step.id}${mark}</a>`;
    const fits = this.options.verbose || (this.spent < SPENT.whole && whole.source.length < LARGEST_STEP);
    const body = fits ? whole : textBlock(stepBody(step, pageLook(false)));
    const open = this.options.open || step.outcome === 'failed';
    this.written.set(key, anchor);
    this.spent += headline.source.length + body.source.length;
    return html`<details id="${anchor}"${open && html` open`}>
      <summary><i>${step.id}${mark}</i>${headline}</summary>${body}</details>`;
  }
}

/** Each version carries its hosts, by which the page's filter tells who gets a line. */
function wholeBody(step: ShownStep): Markup {
  const look = pageLook(true);
  const block = (version: Version): Markup =>
    html`<div data-hosts="${JSON.stringify(version.names.map(printable))}">${textBlock(versionLines(version, step, look))}</div>`;
  const families = rarestFirst(step.versions ?? []).map(
    (family) => html`<div class="family">${family.map(block)}</div>`,
  );
  const common = textBlock(stepBody({ ...step, after: [], versions: [] }, look));
  return html`${common}${families.length > 0 && html`<div class="versions">${families}</div>`}`;
}

function versionsBadge({ versions = [] }: ShownStep): Markup {
  const words = count(versions.flat().length, 'version') + (versions.length > 1 ? ` of ${versions.length} kinds` : '');
  return html`${versions.length > 0 && html` <span class="badge ${versions.length > 1 ? 'yellow' : 'dim'}">${words}</span>`}`;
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
