import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT_ROOT } from '../support/cli.ts';
import { PAGES, type Page, placeOf } from './manual.ts';

interface Link {
  readonly place: string;
  readonly path: string;
  readonly anchor: string | undefined;
}

function linksOf({ path, prose }: Page): Link[] {
  const text = prose.replace(/`[^`\n]*`/g, (code) => ' '.repeat(code.length));
  return [...text.matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)].map(({ 1: target, 2: anchor, index }) => ({
    place: placeOf(path, text, index),
    path: target ? join(dirname(path), target) : path,
    anchor,
  }));
}

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsOf(path: string): string[] {
  const headings = PAGES.find((page) => page.path === path)?.prose.match(/(?<=^#+ ).*/gm) ?? [];
  const slugs = headings.map((heading) =>
    heading
      .replace(/\]\(.*?\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

test('every relative link leads to a file, and to a heading in it', () => {
  const links = PAGES.flatMap(linksOf);
  const broken = links.flatMap(({ place, path, anchor }) => {
    if (!existsSync(join(PROJECT_ROOT, path))) return `${place}: there is no ${path}`;
    return anchor === undefined || anchorsOf(path).includes(anchor) ? [] : `${place}: ${path} has no #${anchor}`;
  });
  expect(links.filter(({ anchor }) => anchor)).not.toEqual([]);
  expect(broken).toEqual([]);
});

test('the README links to every page of docs/', () => {
  const linked = PAGES.filter(({ path }) => path === 'README.md').flatMap(linksOf);
  const pages = PAGES.map(({ path }) => path).filter((path) => dirname(path) === 'docs');
  expect(pages.filter((page) => !linked.some(({ path }) => path === page))).toEqual([]);
});
