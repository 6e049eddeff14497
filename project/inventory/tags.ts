import { InputError } from '../../core/diagnostics.ts';
import { isValueList, Secret, Unsafe, type Value } from '../values.ts';
import { Fault, Problems } from './faults.ts';
import type { Definition, Graph } from './graph.ts';
import type { VarsFolder } from './vars-files.ts';

export const TAGS_VARIABLE = 'ordain_tags';

/** Puts each host in the groups that its `ordain_tags` name, and makes those that do not exist. */
export function applyTags(graph: Graph, hostVars: readonly VarsFolder[]): void {
  const problems = new Problems();
  for (const host of graph.hosts.values()) {
    const fromFiles = hostVars.flatMap(
      (folder) => problems.attempt(() => folder.layersMentioning(host.name, TAGS_VARIABLE)) ?? [],
    );
    for (const layer of [...host.layers, ...fromFiles]) {
      const tags = layer.findLast(({ name }) => name === TAGS_VARIABLE);
      if (!tags) continue;
      const join = (): void => {
        for (const name of namesOf(tags.value)) graph.addHost(host.name, graph.group(name));
      };
      problems.attempt(join, () => tags.source);
    }
  }
  problems.raise();
}

/** Groups are settled before any vault is opened, and tags cannot depend on groups. Such tags must not pass unnoticed. */
export function refuseUnreadTags({ value, source }: Definition, ofHost: boolean): void {
  if (ofHost && !(value instanceof Secret)) return;
  const hint = ofHost
    ? 'Move it to a file that is not encrypted.'
    : 'To put a group in another, list it among its children.';
  throw new InputError(
    new Fault(`${TAGS_VARIABLE} belongs in a host's own, unencrypted variables.`, hint, 'tags').at(source),
  );
}

function namesOf(value: Value): string[] {
  if (value === null || value instanceof Secret) return [];
  const tags =
    typeof value === 'string'
      ? value
          .split(',')
          .map((tag) => tag.trim())
          .filter((tag) => tag !== '')
      : value;
  return (isValueList(tags) ? tags : [tags]).map((item) => {
    const tag = item instanceof Unsafe ? item.text : item;
    if (typeof tag === 'string' && /^[^\s:,[\]{}!&*?]+$/.test(tag)) return tag;
    throw new Fault(
      `${TAGS_VARIABLE} must be a list of group names.`,
      'Write [web, production], without templates.',
      'tags',
    );
  });
}
