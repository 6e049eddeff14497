import { join } from 'node:path';
import { entry } from '../../core/collections.ts';
import type { Dict, Value } from '../../project/values.ts';
import { braced, expressionOf, isTemplated } from '../jinja.ts';
import type { Play } from '../play.ts';
import type { Tree } from './tree.ts';
import { yamlText } from './yaml.ts';

/** The names in an inventory; undefined where there is none, or it cannot be read without running it. */
export type Names = { readonly groups: ReadonlySet<string>; readonly hosts: ReadonlySet<string> } | undefined;

const NAME = /^[\w.-]+$/;
const EVERYONE = join('group_vars', 'all');

/** Gives the plays' roles to their hosts, as `ordain_roles` in `group_vars` and `host_vars`. */
export class Assignments {
  readonly notes: string[] = [];
  private readonly owners = new Map<string, { roles: Map<string, Value>; connection: Map<string, Value> }>();
  private readonly tests = new Map<string, string[]>();

  constructor(private readonly names: Names) {}

  add(play: Play, roles: ReadonlyMap<string, Dict>): void {
    const terms = play.hosts.split(/[,:]/).map((term) => term.trim());
    const owners = terms.every((term) => NAME.test(term) || term === '*')
      ? terms.flatMap((term) => this.ownersOf(term, play))
      : undefined;
    for (const owner of owners ?? []) {
      for (const [id, args] of roles) this.ownerNamed(owner).roles.set(id, args);
      for (const [name, value] of play.connection) this.ownerNamed(owner).connection.set(name, value);
    }
    if (owners) return;
    const pattern = expressionOf(play.hosts) ?? JSON.stringify(play.hosts);
    for (const id of roles.keys())
      entry(this.tests, id, () => []).push(`inventory_hostname in query('inventory_hostnames', ${pattern})`);
    if (isTemplated(play.hosts))
      this.note(play, 'Its hosts come from a variable, which must be set for every host, or with -e.');
    if (play.connection.size > 0)
      this.note(
        play,
        `Its hosts are a pattern, so set ${[...play.connection.keys()].join(' and ')} for them yourself.`,
      );
  }

  write(tree: Tree): void {
    for (const [id, tests] of this.tests) {
      const { roles } = this.ownerNamed(EVERYONE);
      if (!roles.has(id)) roles.set(id, braced([...new Set(tests)].join(' or ')));
    }
    for (const [owner, { roles, connection }] of this.owners) {
      tree.makeFolder(owner);
      // It is read before the files beside it, so what those say of the connection wins, as it does over a play.
      tree.addText(join(owner, '0-ordain.yml'), yamlText(new Map([...connection, ['ordain_roles', roles]])));
    }
  }

  private ownersOf(term: string, play: Play): string[] {
    const { names } = this;
    if (term === 'all' || term === '*') return [EVERYONE];
    const isLocal = term === 'localhost' || term === '127.0.0.1';
    if (isLocal && names && !names.hosts.has(term))
      this.note(play, `The inventory lacks ${term}, so it is reached only with -l ${term}.`);
    if (isLocal || names?.hosts.has(term)) return [join('host_vars', term)];
    if (names && !names.groups.has(term)) this.note(play, `The inventory has no "${term}". It is taken for a group.`);
    // Ansible takes a name for a host or a group, whichever there is.
    return names ? [join('group_vars', term)] : [join('group_vars', term), join('host_vars', term)];
  }

  private ownerNamed(owner: string): { roles: Map<string, Value>; connection: Map<string, Value> } {
    return entry(this.owners, owner, () => ({ roles: new Map(), connection: new Map() }));
  }

  private note({ source }: Play, text: string): void {
    this.notes.push(`${source.file}:${source.line}: ${text}`);
  }
}
