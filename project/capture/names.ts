import type { Address } from '../../core/state.ts';

/** In letters, of up to four bytes each. A file system takes 255 bytes. */
const LONGEST_PART = 60;

/** Gives each content a path in `files/` that mirrors its key, and that any checkout can hold. */
export class FileNames {
  /** In lower case, as some file systems compare them; each with whether it is a folder. */
  private readonly taken = new Map<string, boolean>();

  for({ system, key }: Address): string {
    const parts = (key.startsWith('/') ? key : `${system}/${key}`).split('/').filter(Boolean).map(portable);
    return (parts.length > 0 ? parts : [system]).reduce(
      (folder, part, index, all) => this.take(folder + part, index < all.length - 1),
      '',
    );
  }

  private take(path: string, isFolder: boolean): string {
    for (let count = 1; ; count++) {
      const name = count === 1 ? path : `${path}-${count}`;
      const found = this.taken.get(name.toLowerCase());
      if (found === false || (found && !isFolder)) continue;
      this.taken.set(name.toLowerCase(), isFolder);
      return isFolder ? `${name}/` : name;
    }
  }
}

/** git would obey a captured `.gitignore`, and take a captured `.git` for a repository. */
function portable(part: string): string {
  const name = part
    .normalize()
    .replace(/[^\p{L}\p{N}_.@+=,-]/gu, '_')
    .replace(/^\.(?=git|\.?$)/i, '_');
  return [...name].slice(0, LONGEST_PART).join('');
}
