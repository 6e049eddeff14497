import { createHash } from 'node:crypto';
import type { HostStatus } from '../../index.ts';
import { hostNames, someNames } from '../render/alike.ts';
import { causeLine, causesOf } from '../render/causes.ts';
import { waitingLines } from '../render/deferred.ts';
import { delegatedLines } from '../render/delegated.ts';
import { closingLines, placeWords } from '../render/plan.ts';
import { problemLines } from '../render/problems.ts';
import { statusCounts } from '../render/status.ts';
import { count, paragraphs } from '../render/text.ts';
import { drawingOf } from './drawing.ts';
import { coloured, html, type Markup, pageLook, textBlock, uncoloured } from './markup.ts';
import assets from './page.html';
import {
  bylineOf,
  type Group,
  groupsOf,
  headlineOf,
  irreversibleSteps,
  orderLines,
  type Review,
  wordsFor,
  workOf,
} from './review.ts';
import { StepRows } from './step-rows.ts';

/** How many plans start unfolded, how many steps may, and how many plans get a graph. */
const MOST = { openPlans: 4, openSteps: 60, graphs: 50 };
const LOOK = pageLook(true);

/** One HTML document that loads nothing. */
export function pageOf(review: Review): string {
  const { verbose } = review;
  const groups = groupsOf(review, LOOK);
  const steps = groups.reduce((sum, { host }) => sum + host.steps.length + host.forecast.length, 0);
  const rows = new StepRows({ verbose, open: steps <= MOST.openSteps });
  const headline = headlineOf(review, LOOK);
  const errors = paragraphs(review.problems.map((problem) => problemLines(problem, LOOK.style)));
  const order = orderLines(review, LOOK);
  const sections = groups.map((group, place) => groupMarkup(group, place, review, rows));
  const head = html`<!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy()}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,"><title>${uncoloured(headline)}</title>`;
  const body = html`</head><body>
    <header><p class="dim">${bylineOf(review)}</p><h1>${coloured(headline)}</h1></header>
    <main>${errors.length > 0 && html`<div class="card errors">${textBlock(errors)}</div>`}
    ${groups.length > 0 && [fleetMarkup(groups, review), causesMarkup(groups, review)]}
    ${order.length > 0 && html`<section id="order"><h2>Order</h2><div class="card">${textBlock(order)}</div></section>`}
    ${groups.length > 0 && html`<section id="plans"><h2>Hosts, with like plans together</h2>${sections}</section>`}
    </main></body></html>`;
  return `${head.source}\n${assets}${body.source}\n`;
}

/** Should text ever get in unescaped, the browser still runs and loads nothing of it. */
function policy(): string {
  const digest = (tag: string): string => {
    const [, text = ''] = new RegExp(`<${tag}[^>]*>(.*)</${tag}>`, 's').exec(assets) ?? [];
    return `'sha256-${createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('base64')}'`;
  };
  return `default-src 'none'; img-src data:; style-src ${digest('style')}; script-src ${digest('script')}`;
}

function placesOf(groups: readonly Group[]): Map<string, number> {
  return new Map(groups.flatMap(({ names }, place) => names.map((name) => [name, place])));
}

function badge(status: HostStatus, review: Review): Markup {
  return html`<span class="badge status ${status}">${wordsFor(status, review)}</span>`;
}

function fleetMarkup(groups: readonly Group[], review: Review): Markup {
  const places = placesOf(groups);
  const hosts = Object.entries(review.report.hosts);
  const risky = new Set(groups.flatMap(({ names, host }) => (irreversibleSteps(host) > 0 ? names : [])));
  const button = (kind: string, n: number, words: string): Markup =>
    html`<button type="button" value="${kind}" aria-pressed="false"><span class="tile ${kind}"></span><b>${n}</b> ${words}</button>`;
  const buttons = [
    statusCounts(hosts.map(([, host]) => host)).map(([status, n]) => button(status, n, wordsFor(status, review))),
    risky.size > 0 && button('irreversible', risky.size, 'with irreversible steps'),
  ];
  const tiles = hosts.map(
    ([name, { status }]) =>
      html`<a class="tile ${status}${risky.has(name) && ' irreversible'}" href="#p${places.get(name)}" title="${name}: ${wordsFor(status, review)}"><span>${name}</span></a>`,
  );
  return html`<nav>${buttons}
      <input type="search" placeholder="Filter by host, resource or text" aria-label="Filter" hidden>
      <button type="button" id="unfold" hidden>Unfold all</button></nav>
    <section><h2>${count(hosts.length, 'host')}<output></output></h2><div id="fleet">${tiles}</div></section>`;
}

function causesMarkup(groups: readonly Group[], review: Review): Markup {
  const places = placesOf(groups);
  const rows = causesOf(review.report.hosts).map(
    ({ names, value }) => html`<tr><th>${count(names.length, 'host')}</th><td>${badge(value.status, review)}</td>
      <td><a href="#p${places.get(names[0] ?? '')}">${causeLine(value)}</a><p class="dim">${someNames(names)}</p></td></tr>`,
  );
  return html`${rows.length > 0 && html`<section id="causes"><h2>Failures by cause</h2><table class="card">${rows}</table></section>`}`;
}

function allNames(names: readonly string[]): Markup {
  const all = someNames(names, true);
  return html`${all !== someNames(names) && html`<details class="names"><summary>All their names</summary><p>${all}</p></details>`}`;
}

function groupMarkup(group: Group, place: number, review: Review, rows: StepRows): Markup {
  const { verbose } = review;
  const { names, host } = group;
  const anchorOf = (step: number): string => `p${place}s${step}`;
  const remarks = group.remarks.map(
    (
      remark,
    ) => html`${remark.names.length < names.length && html`<h3>${hostNames(remark.names, { verbose: false })}</h3>${allNames(remark.names)}`}
      ${textBlock(remark.lines)}`,
  );
  const graph = (): Markup =>
    place < MOST.graphs || verbose
      ? drawingOf(host, anchorOf)
      : html`<p class="dim">Only the first ${MOST.graphs} plans have their graph; -v draws all.</p>`;
  const forecasted = new Set(host.forecast.map(({ address }) => address));
  return html`<details class="card plan" id="p${place}"${place < MOST.openPlans && host.status !== 'unchanged' && html` open`}>
    <summary>${badge(host.status, review)} <b>${hostNames(names, { verbose: false })}</b> <span class="dim">${workOf(host)}</span></summary>
    ${allNames(names)}
    <p class="dim">${placeWords(host)}</p>
    <div class="remarks">${remarks}${textBlock(delegatedLines(host, 'before', LOOK))}</div>
    ${host.steps.length + host.forecast.length > 0 && graph()}
    <div class="steps">${rows.list(host.steps, anchorOf, '.')}</div>
    <div class="remarks">${textBlock(waitingLines(host.deferred, pageLook(verbose), forecasted))}</div>
    ${host.forecast.length > 0 && html`<h3>Tentative: as the host is now, they would take</h3>`}
    <div class="steps">${rows.list(host.forecast, anchorOf, '?')}</div>
    <div class="remarks">${textBlock(closingLines(host, LOOK))}${textBlock(delegatedLines(host, 'after', LOOK))}</div>
  </details>`;
}
