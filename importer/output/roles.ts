import { join } from 'node:path';
import { entry } from '../../core/collections.ts';
import type { Dict, Value } from '../../project/values.ts';
import type { Unit } from '../model.ts';
import { letLastWin, nameCommands, orderAccounts, orderAdditions, orderAroundCommands } from '../order.ts';
import type { Play } from '../play.ts';
import { Scoping } from '../scoping.ts';
import { Addresses, roleText } from './role.ts';
import type { Tree } from './tree.ts';
import { yamlText } from './yaml.ts';

/** Writes the roles of all plays. Uses of a role that come to the same text share it. */
export class Roles {
  /** The text of each, and the folder that it came from, by name. */
  private readonly written = new Map<string, string>();
  private readonly instances = new Map<string, string[]>();

  constructor(private readonly tree: Tree) {}

  get names(): string[] {
    return [...this.written.keys()];
  }

  /** Returns what the play's hosts are to be assigned. */
  add(play: Play): Map<string, Dict> {
    nameCommands(play.goals);
    letLastWin(play.goals);
    orderAroundCommands(play.goals, play.flushes);
    orderAdditions(play.goals);
    orderAccounts(play.goals);
    const [scoping, addresses] = [new Scoping(play), new Addresses(play.goals)];
    const uses = new Map<Unit, [string, Dict][]>();
    const use = (unit: Unit): [string, Dict][] =>
      entry(uses, unit, () => {
        const scoped = scoping.of(unit);
        const included = unit.includes.flatMap(use);
        if (unit.isPlay && !play.goals.some((goal) => goal.unit === unit)) return included;
        const text = roleText(unit, { play, scoped, addresses, roles: new Map(unit.isPlay ? [] : included) });
        const own: [string, Dict] = [this.instanceOf(this.place(unit, text, play), scoped.params), scoped.params];
        return unit.isPlay ? [...included, own] : [own];
      });
    for (const [name, content] of play.files) {
      if (typeof content === 'string') this.tree.addCopy(name, content);
      else this.tree.addText(name, yamlText(content));
    }
    return new Map(play.units.slice(0, 1).flatMap(use));
  }

  private place(unit: Unit, text: string, play: Play): string {
    const identity = `${unit.folder}\n${text}`;
    const stem =
      unit.isPlay && play.units.some((other) => other !== unit && other.name === unit.name)
        ? `${unit.name}-play`
        : unit.name;
    let name = stem;
    for (let count = 2; (this.written.get(name) ?? identity) !== identity; count++) name = `${stem}-${count}`;
    this.written.set(name, identity);
    const folder = join('roles', name);
    this.tree.addText(join(folder, 'role.yaml'), text || 'state: {}\n');
    for (const part of unit.isPlay ? [] : ['templates', 'files', 'vars'])
      this.tree.addCopy(join(folder, part), join(unit.folder, part));
    for (const [inner, path] of unit.strays) this.tree.addCopy(join(folder, inner), path);
    return name;
  }

  /** Each set of arguments is an instance, so that a host in two plays gets both. */
  private instanceOf(name: string, params: ReadonlyMap<string, Value>): string {
    const known = entry(this.instances, name, () => []);
    const text = yamlText(params);
    if (!known.includes(text)) known.push(text);
    return known[0] === text ? name : `${name}/${known.indexOf(text) + 1}`;
  }
}
