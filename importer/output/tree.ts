import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { InputError } from '../../core/diagnostics.ts';
import { writing } from '../../core/whole-file.ts';
import { createFile } from '../../project/files.ts';
import { shownPath, statOf } from '../../project/paths.ts';

type Content = { readonly text: string } | { readonly copy: string } | { readonly link: string } | 'folder';

const ENDINGS = ['', '.yml', '.yaml', '.json'];

/** The new project, gathered in full before any of it is written. */
export class Tree {
  private readonly contents = new Map<string, Content>();

  has(name: string): boolean {
    return [...this.contents.keys()].some((other) => other === name || other.startsWith(`${name}/`));
  }

  addText(name: string, text: string): void {
    this.contents.set(name, { text });
  }

  /** A link stays one, so nothing that lies outside the source is copied. */
  addCopy(name: string, path: string, top = path): void {
    if (!statOf(path)) return;
    const isLink = path !== top && lstatSync(path).isSymbolicLink();
    if (isLink) {
      const target = readlinkSync(path);
      const isInside = !relative(top, resolve(dirname(path), target)).startsWith('..');
      this.contents.set(name, { link: isInside ? target : realpathSync(path) });
    } else if (statOf(path)?.isDirectory()) {
      this.contents.set(name, 'folder');
      for (const each of readdirSync(path)) this.addCopy(join(name, each), join(path, each), top);
    } else if (statOf(path)?.isFile() && !this.contents.has(name)) this.contents.set(name, { copy: path });
  }

  /** Makes `group_vars/web.yml` a file in `group_vars/web/`, so that another can stand beside it. */
  makeFolder(name: string): void {
    const files = ENDINGS.filter((ending) => this.contents.has(name + ending));
    const [ending] = files;
    const content = ending === undefined ? undefined : this.contents.get(name + ending);
    if (content === undefined || content === 'folder') return;
    this.contents.delete(name + ending);
    this.contents.set(join(name, `vars${ending || '.yml'}`), content);
  }

  /** Returns the files' names. If any of them is there already, nothing is written. */
  write(root: string): string[] {
    const files = [...this.contents]
      .filter(([, content]) => content !== 'folder')
      .map(([name]) => name)
      .sort();
    // A folder of variables hides the file of its name.
    const folders = new Set(files.filter((name) => /^(group|host)_vars\/.*\//.test(name)).map(dirname));
    const hidden = [...folders].flatMap((name) => ENDINGS.slice(1).map((ending) => name + ending));
    const taken = [...files, ...hidden].filter((name) => isThere(join(root, name)));
    if (taken.length > 0) {
      const message = `${shownPath(join(root, taken[0] ?? ''))} is there already${taken.length > 1 ? `, and so are ${taken.length - 1} more` : ''}.`;
      throw new InputError({
        kind: 'exists',
        message,
        sources: [],
        hint: 'Nothing is overwritten. Give --out a new folder.',
      });
    }
    for (const [name, content] of this.contents) place(join(root, name), content);
    return files;
  }
}

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

function place(path: string, content: Content): void {
  if (content !== 'folder' && 'text' in content) {
    createFile(path, content.text);
    return;
  }
  writing(shownPath(path), () => {
    mkdirSync(content === 'folder' ? path : dirname(path), { recursive: true });
    if (content === 'folder') return;
    if ('link' in content) symlinkSync(content.link, path);
    else copyFileSync(content.copy, path, constants.COPYFILE_EXCL);
  });
}
