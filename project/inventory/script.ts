import { InputError, type Source } from '../../core/diagnostics.ts';
import { runProgram } from '../programs.ts';
import { decodeText } from '../text.ts';
import { type Dict, isDict, isValueList, type Value } from '../values.ts';
import { isJson, parseYaml, type YamlDocument, type YamlOptions, type YamlPath } from '../yaml/index.ts';
import { layerOf } from './definitions.ts';
import { Fault } from './faults.ts';
import type { HostNode } from './graph.ts';
import type { Reading } from './reading.ts';
import { nameOf } from './yaml.ts';

/** An executable inventory: it answers `--list`, and `--host NAME` unless the list has `_meta.hostvars`. */
export function readScript(reading: Reading, vault: YamlOptions['vault']): void {
  const ask = (...args: string[]): { map: Dict; document: YamlDocument } => {
    const file = `${reading.file} ${args.join(' ')}`;
    const output = decodeText(runProgram('inventory script', reading.file, args, 'pipe'), file);
    const text = args.length > 1 && output.trim() === '' ? '{}' : output;
    // A script's output may hold credentials, so it is never quoted.
    const document = isJson(text) ? parseYaml(text, file, { dialect: 'ansible', vault, secret: true }) : undefined;
    if (document && isDict(document.value)) return { map: document.value, document };
    const message = 'The inventory script did not print a JSON object.';
    throw new InputError({
      kind: 'syntax',
      message,
      sources: [{ file: reading.file, line: 1 }],
      hint: `Run "${file}".`,
    });
  };
  const { map, document } = ask('--list');
  readListing(map, document, reading, (host) => ask('--host', host));
}

/** Whether a file holds what `ansible-inventory --list` prints. */
export function isListing(map: Dict): boolean {
  const meta = map.get('_meta');
  return isDict(meta) && isDict(meta.get('hostvars'));
}

export function readListing(
  listing: Dict,
  document: YamlDocument,
  { graph, problems, conceal, file }: Reading,
  askHost?: (host: string) => { map: Dict; document: YamlDocument },
): void {
  const hosts = new Set<HostNode>();
  const at =
    (...path: YamlPath) =>
    (): Source =>
      document.sourceOf(path, 'key');
  const readGroup = (name: string, body: Value): void => {
    const group = graph.group(name);
    const isHost = isDict(body) && !['hosts', 'vars', 'children'].some((key) => body.has(key));
    const part = (key: string): Value | undefined =>
      isDict(body) ? body.get(key) : key === 'hosts' ? body : undefined;
    for (const host of isHost ? [name] : namesIn(part('hosts'), 'host')) hosts.add(graph.addHost(host, group, file));
    const variables = mapOf(isHost ? body : part('vars'), `The variables of "${name}"`);
    graph.defineForGroup(group, layerOf(variables, document, isHost ? [name] : [name, 'vars'], conceal));
    for (const child of namesIn(part('children'), 'group')) graph.link(group, graph.group(child), at(name, 'children'));
  };
  for (const [name, body] of listing) {
    if (name !== '_meta') problems.attempt(() => readGroup(String(name), body), at(name));
  }

  const readVariables = (): void => {
    const listed = mapOf(listing.get('_meta'), '"_meta"').get('hostvars');
    const byHost = mapOf(listed, '"_meta.hostvars"');
    for (const host of hosts) {
      const answer = listed === undefined ? askHost?.(host.name) : undefined;
      const variables = answer?.map ?? mapOf(byHost.get(host.name), `The variables of "${host.name}"`);
      const path = answer ? [] : ['_meta', 'hostvars', host.name];
      graph.defineForHost(host, layerOf(variables, answer?.document ?? document, path, conceal));
    }
  };
  problems.attempt(readVariables, at('_meta'));
}

function namesIn(list: Value | undefined, what: string): string[] {
  if (list === undefined) return [];
  if (what === 'group' && isDict(list)) return [...list.keys()].map(String);
  if (isValueList(list)) return list.map((name) => nameOf(name, what));
  throw new Fault(`Expected a list of ${what} names.`);
}

function mapOf(value: Value | undefined, what: string): Dict {
  if (value === undefined || isDict(value)) return value ?? new Map();
  throw new Fault(`${what} must be a JSON object.`);
}
