import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../support/cli.ts';

export interface Block {
  /** `docs/roles.md:52`, the line of the opening fence. */
  readonly place: string;
  readonly language: string;
  /** The fence says `fragment` after the language, so the block is not tried. */
  readonly isFragment: boolean;
  /** The file that a comment on its first line names. */
  readonly file: string | undefined;
  readonly text: string;
}

export interface Page {
  readonly path: string;
  readonly blocks: readonly Block[];
  /** The page with its blocks blanked, so that line numbers stay. */
  readonly prose: string;
}

const FENCED = /^```(\w*)([^\n]*)\n(.*?)^```$/gms;
const FILE_NAME = /^(?:#|\/\/|\{#) ([\w./-]+\.\w+)(?:$|[; ])/;

export function placeOf(path: string, text: string, offset: number): string {
  return `${path}:${text.slice(0, offset).split('\n').length}`;
}

export function readPage(path: string): Page {
  const whole = readFileSync(join(PROJECT_ROOT, path), 'utf8');
  const blocks = [...whole.matchAll(FENCED)].map(({ 1: language = '', 2: mark, 3: text = '', index }) => ({
    place: placeOf(path, whole, index),
    language,
    isFragment: mark?.trim() === 'fragment',
    file: FILE_NAME.exec(text.split('\n')[0] ?? '')?.[1],
    text,
  }));
  return { path, blocks, prose: whole.replace(FENCED, (block) => block.replace(/[^\n]/g, '')) };
}

function pagesUnder(folder: string): string[] {
  const names = readdirSync(join(PROJECT_ROOT, folder), { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
    .map((name) => join(folder, name));
}

export const PAGES: readonly Page[] = ['README.md', 'CONTRIBUTING.md', ...pagesUnder('docs'), ...pagesUnder('examples')]
  .sort()
  .map(readPage);

/** The one block of a page that holds this text. */
export function blockWith(path: string, text: string): Block {
  const [block, ...others] = readPage(path).blocks.filter((each) => each.text.includes(text));
  if (!block || others.length > 0) throw new Error(`A test needs exactly one block of ${path} that holds "${text}".`);
  return block;
}
