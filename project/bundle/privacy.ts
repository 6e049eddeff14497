import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Host, Inventory } from '../inventory/model.ts';
import { isTemplate } from '../jinja/syntax/index.ts';
import { namesIn, shownPath, statOf } from '../paths.ts';
import { LONE_VARIABLE } from '../roles/rendering.ts';
import { type Outcome, oneOf, shapesOf } from './outcomes.ts';
import { isVaultFile } from './parcel.ts';
import type { Watcher } from './traced.ts';
import { exactText, patternOf, refuse, type Shape, Undecided } from './undecided.ts';

/** A project's folder holds its inventory and its passwords too, so a pattern takes only from these. */
const FOR_ROLES = ['files', 'templates', 'vars'];
const BY_NAME = 'Choose it with inventory_hostname, a group or a variable, which are known when the bundle is made.';

/** Judges whether what a role reads, or may read, is this host's to hold. */
export class Privacy {
  /** Files that a name may mean, and that are left out. */
  readonly withheld = new Set<string>();
  /** As `host.variable`. */
  readonly readOfOthers = new Set<string>();
  /** Templates that stand under a host's name in a map, and variables that such a one only names, with that host. */
  private readonly owners = new Map<string, string>();
  /** The undecided choices that the survey is within, and that may tell one host from another. */
  private readonly choices: Undecided[] = [];
  private subject: string;

  constructor(
    private readonly own: Host,
    private readonly inventory: Inventory,
    /** Each name of a host, and each name's first label, with a host that has it. */
    private readonly names: ReadonlyMap<string, string>,
  ) {
    this.subject = own.name;
  }

  isOtherHost(name: string): boolean {
    return this.names.has(name) && name !== this.own.name && name !== this.own.name.split('.')[0];
  }

  /** For the variables that `holder` has; or for a file's, which may themselves be named after hosts. */
  watcher(holder?: string): Watcher {
    return {
      secret: ([name = '', ...keys]) => {
        const within = [...keys, this.owners.get(name) ?? (holder === undefined ? name : '')];
        this.admitSecret([name, ...keys].join('.'), within, holder);
      },
      plain: ([name, ...keys], value) => {
        const owner = this.ownerOf(keys);
        if (owner === undefined) return;
        if (owner !== this.own.name) this.readOfOthers.add(`${owner}.${name}`);
        if (typeof value !== 'string' || !isTemplate(value)) return;
        for (const each of LONE_VARIABLE.exec(value) ?? [value])
          if (this.owners.get(each) !== this.own.name) this.owners.set(each, owner);
      },
    };
  }

  /** While a template is rendered with the variables of `host`. */
  rendering<T>(text: string, host: string, work: () => T): T {
    const before = this.subject;
    this.subject = [host, this.owners.get(text) ?? host].find((each) => each !== this.own.name) ?? before;
    try {
      return work();
    } finally {
      this.subject = before;
    }
  }

  /** For a branch that the host may take. */
  under<T>(test: Undecided, work: () => T): T {
    return test.byIdentity ? this.choosing(test, work) : work();
  }

  /** For the parts of a value, of which the host picks some. */
  picking<T>(key: Undecided, work: () => T): T {
    return key.byPlatform ? work() : this.choosing(key, work);
  }

  /** `within` are the keys, or the parts of the path, that lead to it. */
  admitSecret(what: string, within: readonly string[], holder = this.subject): void {
    const other = [this.subject, holder, this.ownerOf(within) ?? holder].find((host) => host !== this.own.name);
    if (other !== undefined) {
      const hint = 'If both hosts are to hold it, give it a name of its own, in a group that both are in.';
      refuse(`This reads ${what}, a secret of ${other}, and a bundle holds no other host's secrets.`, hint);
    }
    this.admit(`the secret ${what}`);
  }

  admitFile(path: string, root: string, isVault: boolean): void {
    const parts = relative(root, path)
      .split('/')
      .flatMap((part) => [part, ...stemsOf(part)]);
    if (isVault) this.admitSecret(shownPath(path), parts);
    else this.admit(shownPath(path));
  }

  /** Calls `use` with each name that the host may ask for, of a file or a folder in `folders`. */
  eachFile(names: readonly Outcome[], folders: readonly string[], use: (name: string) => Outcome): Outcome[] {
    return names.flatMap((name) => {
      const doubt = Undecided.of([name]);
      const possible = shapesOf(name).flatMap((shape) => exactText(shape) ?? this.matches(shape, doubt, folders));
      return this.under(doubt, () => possible.map((each) => oneOf([use(each)], [doubt])));
    });
  }

  /** The host that one of these is named after. This one comes first. */
  private ownerOf(parts: readonly string[]): string | undefined {
    const isOwn = parts.some((part) => this.names.get(part) === this.own.name);
    return isOwn ? this.own.name : parts.find((part) => this.isOtherHost(part));
  }

  private admit(what: string): void {
    const choice = this.choices.at(-1);
    if (choice) refuse(`Whether ${what} is this host's hangs on ${choice.reason}, which only the host knows.`, BY_NAME);
  }

  private choosing<T>(choice: Undecided, work: () => T): T {
    this.choices.push(choice);
    try {
      return work();
    } finally {
      this.choices.pop();
    }
  }

  private matches(shape: Shape, doubt: Undecided, folders: readonly string[]): string[] {
    if (!doubt.byPlatform)
      refuse(`The name of this file hangs on ${doubt.reason}, so it may be any host's file.`, BY_NAME);
    const pattern = patternOf(shape);
    const mine = folders.flatMap((folder) => FOR_ROLES.map((name) => join(folder, name)));
    const found = folders.flatMap((folder) =>
      namesLike(shape, folder).map((name) => ({ name, path: resolve(folder, name) })),
    );
    const inside = found.filter(({ path }) => mine.some((each) => path.startsWith(`${each}/`)));
    if (inside.length === 0 && found[0] && shape.some((piece) => piece?.includes('/'))) {
      const message = `This name hangs on ${doubt.reason}, and may mean ${shownPath(found[0].path)}.`;
      refuse(message, 'Move the files that it may mean under files/, templates/ or vars/.');
    }
    const kept = inside.filter(
      ({ name }) =>
        !pattern
          .exec(name)
          ?.slice(1)
          .some((part) => this.isOthers(part)),
    );
    for (const each of found) if (!kept.includes(each)) this.withheld.add(each.path);
    const vault = kept.find(({ path }) => isVaultFile(path));
    if (vault) refuse(`This name hangs on ${doubt.reason}, and may mean the vault ${shownPath(vault.path)}.`, BY_NAME);
    return [...new Set(kept.map(({ name }) => name))];
  }

  /** Whether it holds another host's name, or is that of a group which this host is not in. */
  private isOthers(text: string): boolean {
    if (text !== 'all' && this.inventory.groups().has(text)) return !this.own.groupNames().includes(text);
    const starts = [0, ...Array.from(text.matchAll(/[_.-]/g), ({ index }) => index + 1)];
    return starts.some((start) =>
      [text.slice(start), ...stemsOf(text.slice(start))].some((part) => this.isOtherHost(part)),
    );
  }
}

export function hostNamesIn(inventory: Inventory): Map<string, string> {
  const names = [...inventory.hosts.keys()];
  const labels = names.flatMap((name) => /^[a-z][^.]*(?=\.)/i.exec(name)?.map((label) => [label, name] as const) ?? []);
  return new Map([...labels, ...names.map((name) => [name, name] as const)]);
}

/** Each beginning of a name that ends before a dot, a dash or an underscore. */
function stemsOf(name: string): string[] {
  return Array.from(name.matchAll(/[_.-]/g), ({ index }) => name.slice(0, index));
}

function namesLike(shape: Shape, folder: string): string[] {
  const steps = shape
    .map((piece) => piece ?? '\0')
    .join('')
    .split('/');
  let names = [''];
  for (const [index, step] of steps.entries()) {
    const pattern = patternOf(step.split(/(\0)/).map((piece) => (piece === '\0' ? null : piece)));
    names = names.flatMap((name) => {
      const above = index > 0 ? `${name}/` : '';
      const listed = (): string[] =>
        namesIn(isAbsolute(above) ? above : join(folder, above)).filter((each) => pattern.test(each));
      return (step.includes('\0') ? listed() : [step]).map((each) => above + each);
    });
  }
  return names.filter((name) => statOf(isAbsolute(name) ? name : join(folder, name)));
}
