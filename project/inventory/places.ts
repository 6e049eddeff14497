import { BlockList, isIP } from 'node:net';
import { groupBy } from '../../core/collections.ts';
import { InputError, type Source } from '../../core/diagnostics.ts';
import { isList, isObject, type Json, type JsonObject } from '../../core/json.ts';
import { type SchemaIssue, validate } from '../../core/schema/index.ts';
import schema from '../../schemas/places.schema.json' with { type: 'json' };
import { type Dict, isDict, isValueList, Secret, toJson, type Value } from '../values.ts';
import { type Definition, type GroupNode, withAncestors } from './graph.ts';
import { mergeDeep } from './merge.ts';
import type { Variable } from './model.ts';

export const PLACE_VARIABLES: readonly string[] = Object.keys(schema.properties);

/** Stands for a template or a secret, whose value is not known yet. */
const UNKNOWN = '{{ }}';

interface PlaceDefinition {
  readonly group: GroupNode;
  readonly definition: Definition;
}

const checked = new WeakSet<Definition>();

/**
 * `organization`, `site`, `network` and `networks` for a host, from its groups' definitions in order of precedence.
 * A place inside another of its kind inherits the outer one's data.
 */
export function placesOf(definitions: readonly PlaceDefinition[]): Map<string, Variable> {
  const places = new Map<string, Variable>();
  for (const [variable, all] of groupBy(definitions, ({ definition }) => definition.name)) {
    for (const { definition } of all) check(definition);
    const kind = variable.replace('ordain_', '');
    const innermost = innermostOf(all);
    if (innermost.length > 1 && kind !== 'network') {
      throw new InputError({
        kind: 'place',
        message: `A host is in more than one ${kind}: ${innermost.map(({ group }) => group.name).join(' and ')}.`,
        sources: innermost.map(({ definition }) => definition.source),
        hint: 'Take it out of one, or make one group a child of the other.',
      });
    }
    const byGroup = new Map<string, Value>();
    for (const { group, definition } of innermost) {
      const [value, { source }] = [dataOf(group, all), definition];
      places.set(kind, { value, source });
      if (kind === 'network') places.set('networks', { value: byGroup.set(group.name, value), source });
    }
  }
  return places;
}

function innermostOf(all: readonly PlaceDefinition[]): PlaceDefinition[] {
  const outer = withAncestors(all.flatMap(({ group }) => [...group.parents.keys()]));
  return [...new Map(all.filter(({ group }) => !outer.has(group)).map((each) => [each.group, each])).values()];
}

function dataOf(group: GroupNode, all: readonly PlaceDefinition[]): Value {
  const around = withAncestors([group]);
  const merged = (start: Value, keep: (other: GroupNode) => boolean): Value =>
    all
      .filter((each) => keep(each.group))
      .sort((a, b) => a.group.depth - b.group.depth)
      .reduce((data, { definition }) => mergeDeep(data, definition.value ?? new Map()), start);
  const named: Dict = new Map([['name', group.name]]);
  const inherited = merged(named, (other) => other !== group && around.has(other));
  return merged(mergeDeep(inherited, named), (other) => other === group);
}

function check(definition: Definition): void {
  if (checked.has(definition)) return;
  const { name, value } = definition;
  const data = outline((value instanceof Secret ? value.reveal() : value) ?? new Map());
  const issues = validate(schema, { [name]: data })
    .map((issue): SchemaIssue => ({ ...issue, path: issue.path.slice(1) }))
    .filter(({ path, unknownKey }) => unknownKey || path.length === 0 || valueAt(data, path) !== UNKNOWN)
    .concat(isObject(data) ? addressIssues(data) : []);
  const locate = ({ path, unknownKey }: SchemaIssue): Source =>
    definition.sourceOf?.(path, unknownKey ? 'key' : 'value') ?? definition.source;
  if (issues.length === 0) checked.add(definition);
  else {
    throw new InputError(
      issues.map((issue) => ({
        kind: 'place',
        message: issue.message,
        sources: [locate(issue)],
        ...(issue.hint && { hint: issue.hint }),
      })),
    );
  }
}

function outline(value: Value): Json {
  if (value instanceof Secret || (typeof value === 'string' && /\{[{%]/.test(value))) return UNKNOWN;
  if (isValueList(value)) return value.map(outline);
  return isDict(value) ? Object.fromEntries(Array.from(value, ([key, item]) => [key, outline(item)])) : toJson(value);
}

function valueAt(data: Json | undefined, path: SchemaIssue['path']): Json | undefined {
  return path.reduce((item, key) => (isObject(item) || isList(item) ? (item as JsonObject)[key] : undefined), data);
}

function addressIssues({ cidr, gateway, dns }: JsonObject): SchemaIssue[] {
  const issues: SchemaIssue[] = [];
  const add = (message: string, ...path: (string | number)[]): number =>
    issues.push({ path, keyword: 'format', message });
  const isKnown = (value: Json | undefined): value is string => typeof value === 'string' && value !== UNKNOWN;
  for (const [index, server] of (isList(dns) ? dns : []).entries()) {
    if (isKnown(server) && !isIP(server)) add(`"${server}" is not an IP address.`, 'dns', index);
  }
  const subnet = isKnown(cidr) ? subnetOf(cidr) : undefined;
  if (isKnown(cidr) && !subnet) add(`"${cidr}" is not a network such as 192.0.2.0/24.`, 'cidr');
  if (!isKnown(gateway)) return issues;
  if (!isIP(gateway)) add(`"${gateway}" is not an IP address.`, 'gateway');
  else if (subnet && !subnet.check(gateway, familyOf(gateway)) && !/^fe80:/i.test(gateway)) {
    add(`The gateway ${gateway} is outside ${cidr}.`, 'gateway');
  }
  return issues;
}

function subnetOf(cidr: string): BlockList | undefined {
  const [, address = '', prefix] = /^([^%]*)\/(\d{1,3})$/.exec(cidr) ?? [];
  if (!isIP(address) || Number(prefix) > (isIP(address) === 4 ? 32 : 128)) return undefined;
  const subnet = new BlockList();
  subnet.addSubnet(address, Number(prefix), familyOf(address));
  return subnet;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
