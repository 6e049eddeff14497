import { didYouMean, type Source } from '../../core/diagnostics.ts';
import { type Dict, isDict, type Scalar, Unsafe, type Value } from '../values.ts';
import type { YamlDocument, YamlPath } from '../yaml/index.ts';
import { expandHosts } from './address.ts';
import { isEmpty, layerOf, portAt } from './definitions.ts';
import { Fault } from './faults.ts';
import type { GroupNode } from './graph.ts';
import type { Reading } from './reading.ts';

const SECTIONS = ['hosts', 'children', 'vars'];

/** A YAML or JSON inventory: groups with `hosts`, `children` and `vars`. */
export function readYamlInventory(groups: Dict, document: YamlDocument, reading: Reading): void {
  const { graph, problems, conceal, file } = reading;
  const skipped: [Fault, YamlPath][] = [];
  const at = (path: YamlPath) => (): Source => document.sourceOf(path, 'key');
  const each = (map: Dict, parent: YamlPath, read: (key: Scalar, value: Value, path: YamlPath) => void): void => {
    for (const [key, value] of map) {
      const path = [...parent, key];
      problems.attempt(() => read(key, value, path), at(path));
    }
  };

  const readHost = (group: GroupNode, pattern: Scalar, variables: Value, path: YamlPath): void => {
    const { names, port } = expandHosts(nameOf(pattern, 'host'));
    if (!isDict(variables) && !isEmpty(variables)) {
      throw new Fault("A host's variables must be a map.", 'Write each as "name: value", indented below the host.');
    }
    const layer = isDict(variables) ? layerOf(variables, document, path, conceal) : [];
    const portDefinition = portAt(port, at(path));
    for (const name of names) graph.defineForHost(graph.addHost(name, group, file, portDefinition), layer);
  };

  const readSection = (group: GroupNode, section: Scalar, written: Value, path: YamlPath): void => {
    if (written === null) return;
    if (typeof section !== 'string' || !SECTIONS.includes(section)) {
      const hint = didYouMean(String(section), SECTIONS) ?? 'A group has "hosts", "children" and "vars".';
      skipped.push([
        new Fault(`The group "${group.name}" has the unknown key "${section}".`, hint, 'unknown_key'),
        path,
      ]);
      return;
    }
    const single = written instanceof Unsafe ? written.text : written;
    const map = typeof single === 'string' ? new Map([[single, null]]) : single;
    if (!isDict(map)) throw new Fault(`"${section}" must be a map.`, 'Write each name as "name:", without a dash.');
    if (section === 'vars') graph.defineForGroup(group, layerOf(map, document, path, conceal));
    else if (section === 'hosts') each(map, path, (...host) => readHost(group, ...host));
    else each(map, path, (name, body, childPath) => graph.link(group, readGroup(name, body, childPath), at(childPath)));
  };

  const readGroup = (name: Scalar, body: Value, path: YamlPath): GroupNode => {
    if (body !== null && !isDict(body)) throw notAGroup(name);
    const group = graph.group(nameOf(name, 'group'));
    if (body) each(body, path, (...section) => readSection(group, ...section));
    return group;
  };

  const mentionsBefore = graph.mentions;
  each(groups, [], (name, body, path) => {
    if (body === null || isDict(body)) readGroup(name, body, path);
    else skipped.push([notAGroup(name), path]);
  });
  // Ansible warns of these and goes on. That is no use when they leave the file without a host.
  for (const [fault, path] of skipped.slice(0, 50)) {
    if (graph.mentions === mentionsBefore) problems.add(fault.at(at(path)()));
    else reading.warnings.push(fault.at(at(path)()));
  }
}

function notAGroup(name: Scalar): Fault {
  return new Fault(`"${name}" is not a group.`, 'A group is a map with "hosts", "children" or "vars".');
}

export function nameOf(name: Value, what: string): string {
  if (name instanceof Unsafe) return name.text;
  if (typeof name === 'string') return name;
  throw new Fault(`A ${what} name must be text.`, 'Put it in quotes.');
}
