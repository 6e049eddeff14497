import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { layoutOf } from '../../cli/report/layout.ts';
import { pageOf } from '../../cli/report/page.ts';
import type { HostReport } from '../../index.ts';
import { motdThen } from '../cli/roles.ts';
import { scratch } from '../support/cli.ts';
import { report, step } from '../support/reports.ts';
import { driftedFleet, everywhere, likeFleet, manySteps, oddFleet, review } from './reviews.ts';

const executablePath = spawnSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).stdout.trim();
const PATIENCE_MS = 180_000;
const MEGABYTE = 1_000_000;

test('the graph keeps the order, and leaves out the lines that follow from others', () => {
  const steps = [step(), step({ id: 2, after: [1] }), step({ id: 3, after: [1, 2] }), step({ id: 4 })];
  const boxes = layoutOf(report({ h: { steps } }).hosts.h as HostReport);
  const idOf = ({ steps }: (typeof boxes)[number]): unknown => steps[0]?.step.id;
  expect(boxes.map((box) => [idOf(box), box.column, box.after.map(idOf)])).toEqual([
    [1, 0, []],
    [4, 0, []],
    [2, 1, [1]],
    [3, 2, [2]],
  ]);
});

test.each([1, 7, 5000])('the graph of 5,000 steps, %i abreast, is small and has them all', (stride) => {
  const boxes = layoutOf(report({ h: { steps: manySteps(5000, stride) } }).hosts.h as HostReport);
  expect(boxes.length).toBeLessThanOrEqual(24);
  expect(boxes.flatMap(({ steps }) => steps)).toHaveLength(5000);
});

describe.runIf(executablePath)('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath,
      args: ['--disable-gpu', '--disable-quic'],
      timeout: PATIENCE_MS,
    });
  });
  afterAll(() => browser?.close());

  /** The test fails if the page asks for anything but itself, or logs an error. */
  async function open(text: string, options: Parameters<Browser['newPage']>[0] = {}): Promise<Page> {
    const url = pathToFileURL(scratch({ 'page.html': text }).path('page.html')).href;
    const page = await browser.newPage(options);
    const complaints: string[] = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('request', (request) => /^(data:|file:.*page\.html)/.test(request.url()) || complaints.push(request.url()));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(complaints).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  const visible = (page: Page, selector: string): Promise<string[]> =>
    page.$$eval(selector, (all) => all.filter((each) => each.checkVisibility()).map((each) => each.textContent ?? ''));

  test('a failed run shows its cause, its graph and its diffs, with scripts or without', async () => {
    const folder = motdThen('echo out of luck; exit 3');
    expect(folder.run(['apply', 'role.yaml', '--yes', '--report', 'run.html']).code).toBe(4);
    for (const javaScriptEnabled of [true, false]) {
      const page = await open(folder.read('run.html'), { javaScriptEnabled });
      expect(await page.innerText('body')).toMatch(/1 host rolled back.*by cause.*out of luck.*-old.*\+new/s);
      expect(await page.locator('svg rect').count()).toBe(2);
    }
  });

  test("a rollout's order and halt, and the steps on other hosts, are there", async () => {
    const text = await (await open(pageOf(everywhere('x')))).innerText('body');
    expect(text).toMatch(/Order\s+X\..*1\. h x \(canary\).*2 on other hosts.*On x, /s);
  });

  test('it follows the dark and the light scheme', async () => {
    const colours = async (colorScheme: 'light' | 'dark'): Promise<number[]> =>
      (await open(pageOf(everywhere('a')), { colorScheme })).$eval('body', (body) =>
        [getComputedStyle(body).color, getComputedStyle(body).backgroundColor].map((rgb) => Number(/\d+/.exec(rgb))),
      );
    expect((await colours('light')).map((red) => red > 128)).toEqual([false, true]);
    expect((await colours('dark')).map((red) => red > 128)).toEqual([true, false]);
  });

  test("users' text is only ever text", async () => {
    const marks = `"'></title></svg></script><!-- <img src=x onerror=alert(1)> &amp; $& ]]>`;
    const shapeOf = (page: Page): Promise<string[]> =>
      page.$$eval('*', (all) => all.map((each) => `${each.tagName} ${each.getAttributeNames()}`));
    const [plain, marked] = [
      await open(pageOf(everywhere('a b'))),
      await open(pageOf(everywhere(`${marks}\x1b[31m\0\u202e`))),
    ];
    expect(await shapeOf(marked)).toEqual(await shapeOf(plain));
    expect(await marked.getAttribute('#fleet a', 'title')).toBe(`h ${marks}\\x1b[31m\\x00\\u202e: damaged`);
    expect(await marked.textContent('svg title')).toContain(marks);
  });

  test('500 like hosts make a small page, which filters by host, status and text', async () => {
    const text = pageOf(likeFleet());
    expect(text.length).toBeLessThan(MEGABYTE / 4);
    const page = await open(text);
    expect([await visible(page, '#fleet a'), await visible(page, '.plan')].map(({ length }) => length)).toEqual([
      500, 3,
    ]);
    await page.fill('input', 'WEB417');
    expect(await visible(page, '#fleet a')).toEqual(['web417']);
    await page.fill('input', '10.1.1.161');
    expect(await visible(page, '.steps summary')).toEqual([expect.stringContaining('/etc/listen')]);
    await page.fill('input', '');
    await page.click('button[value=unreachable]');
    expect(await visible(page, '#fleet a')).toHaveLength(30);
    expect(await visible(page, '.plan')).toEqual([expect.stringContaining('Connection refused')]);
  });

  test('the odd and the irreversible come first, and the filter tells which hosts get a line', async () => {
    const page = await open(pageOf(oddFleet()));
    const versions = async (): Promise<string[]> =>
      (await visible(page, '[data-hosts]')).map((text) => /web\d+/.exec(text)?.[0] ?? text);
    expect(await visible(page, '.plan > summary b')).toEqual(['db1, db2', expect.stringContaining('450 hosts')]);
    expect(await visible(page, '.steps .badge')).toEqual(['450 versions of 2 kinds']);
    expect((await versions()).slice(0, 4)).toEqual(['web377', 'web1', 'web400', 'web2']);
    await page.fill('input', 'deny all');
    expect([await visible(page, '#fleet a'), await versions()]).toEqual([['web377'], ['web377']]);
    await page.fill('input', 'web222');
    expect([await visible(page, '#fleet a'), await versions()]).toEqual([['web222'], ['web1', 'web222']]);
    for (const text of ['/etc/site', '+listen']) {
      await page.fill('input', text);
      expect([await visible(page, '#fleet a'), await versions()].map(({ length }) => length)).toEqual([450, 450]);
    }
    await page.fill('input', '');
    await page.click('button[value=irreversible]');
    expect(await visible(page, '#fleet a')).toEqual(['db1', 'db2']);
  });

  test('500 different plans share their steps', async () => {
    const text = pageOf(driftedFleet());
    expect(text.length).toBeLessThan(2.5 * MEGABYTE);
    const page = await open(text);
    await page.click('#fleet a[title^="web500:"]');
    await page.click('.plan:target .steps summary');
    expect(await page.innerText('.plan:target .steps details')).toMatch(/^1\.\s*~ file:\/srv\/app\/3\.conf.*\+new 3/s);
  });

  test('one step is found among 5,000', async () => {
    const text = pageOf(review({ big: { steps: manySteps(5000, 1000) } }));
    expect(text.length).toBeLessThan(2.5 * MEGABYTE);
    const page = await open(text);
    await page.click('svg a:nth-of-type(2)');
    expect(await page.innerText(':target')).toContain('+new 1001');
    await page.fill('input', '/4321.conf');
    expect(await visible(page, '.add')).toEqual(['+new 4321']);
  });
});
