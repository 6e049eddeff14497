import { didYouMean, InputError } from '../../core/diagnostics.ts';
import { readText } from '../text.ts';
import { parseAddress } from './address.ts';
import { Problems } from './faults.ts';
import { type Graph, type HostNode, hostsOf } from './graph.ts';

const SUBSCRIPT = /^([^~].*)\[(?:(-?\d+)|(\d+)[:-](\d*))\]$/s;

interface Universe {
  readonly graph: Graph;
  /** This machine, if `name` is one of its names. */
  localhost(name: string): HostNode | undefined;
  locateFile(path: string): string;
}

/** Ansible's host patterns: the union of the plain terms, cut down by each `&term`, less each `!term`. */
export function selectHosts(pattern: string, universe: Universe): HostNode[] {
  const terms = splitPattern(pattern, universe.graph)
    .flatMap((term) =>
      term.startsWith('@')
        ? readText(universe.locateFile(term.slice(1)))
            .split('\n')
            .map((line) => line.trim())
        : term,
    )
    .filter((term) => term !== '');
  // An unset shell variable must not select every host.
  if (terms.length === 0) throw refusal('The host pattern is empty.', 'For every host, write "all".');
  const problems = new Problems();
  const hostsFor = (term: string): HostNode[] => problems.attempt(() => matchTerm(term, universe)) ?? [];
  const plain = terms.filter((term) => !/^[&!]/.test(term));
  let hosts = [...new Set((plain.length > 0 ? plain : ['all']).flatMap(hostsFor))];
  for (const term of terms.filter((each) => /^[&!]/.test(each))) {
    const named = new Set(hostsFor(term.slice(1)));
    hosts = hosts.filter((host) => named.has(host) === term.startsWith('&'));
  }
  problems.raise();
  return hosts;
}

function splitPattern(pattern: string, graph: Graph): string[] {
  if (pattern.includes(',')) return pattern.split(',').map((term) => term.trim());
  if (graph.hosts.has(pattern) || parseAddress(pattern)) return [pattern];
  return pattern.match(/(?:\[[^\]]*\]?|[^\s:])+/g) ?? [];
}

function matchTerm(term: string, universe: Universe): HostNode[] {
  const exact = universe.graph.hosts.get(term);
  if (exact) return [exact];
  const [, name = term, index, from, to] = SUBSCRIPT.exec(term) ?? [];
  const hosts = matchName(name, universe);
  if (name === term || hosts.length === 0) return hosts;
  const first = Number(index ?? from);
  const picked =
    index === undefined ? hosts.slice(first, to ? Number(to) + 1 : undefined) : hosts.slice(first).slice(0, 1);
  if (picked.length > 0 && first >= -hosts.length) return picked;
  throw refusal(`"${term}" names no host: "${name}" has ${hosts.length}.`, 'Positions count from 0.');
}

function matchName(name: string, { graph, localhost }: Universe): HostNode[] {
  const regex = name.startsWith('~') ? regexFrom(name.slice(1)) : /[*?[]/.test(name) ? globFrom(name) : undefined;
  const matches = <T>(named: ReadonlyMap<string, T>): T[] => {
    const keys = regex ? [...named.keys()].filter((key) => key.search(regex) === 0) : [name];
    return keys.flatMap((key) => named.get(key) ?? []);
  };
  const groups = matches(graph.groups);
  const hosts = groups
    .flatMap(hostsOf)
    .concat(groups.length === 0 || regex || name.includes('.') ? matches(graph.hosts) : []);
  const local = hosts.length === 0 && localhost(name);
  if (local) return [local];
  if (hosts.length > 0 || groups.length > 0) return hosts;
  throw refusal(
    `No host or group matches "${name}".`,
    didYouMean(name, [...graph.groups.keys(), ...graph.hosts.keys()]),
  );
}

/** A regular expression in Python's spelling. */
export function regexFrom(python: string): RegExp {
  const [, flags = '', body = python] = /^\(\?([ims]+)\)(.*)$/s.exec(python) ?? [];
  const spelling: Readonly<Record<string, string>> = { '(?P<': '(?<', '\\A': '^', '\\Z': '$' };
  try {
    return new RegExp(
      body.replace(/\(\?P<|\\./g, (mark) => spelling[mark] ?? mark),
      flags,
    );
  } catch {
    throw refusal(`"${python}" is not a valid regular expression.`);
  }
}

function globFrom(glob: string): RegExp {
  const body = glob.replace(/\*+|\[(!?)(\]?[^\]]*)\]|\W/g, (mark, negated?: string, members?: string) => {
    if (members !== undefined) return `[${negated ? '^' : ''}${members.replace(/[\\\]^]/g, '\\$&')}]`;
    return mark.startsWith('*') ? '.*' : mark === '?' ? '.' : `\\${mark}`;
  });
  return regexFrom(`^${body}$`);
}

function refusal(message: string, hint?: string): InputError {
  return new InputError({ kind: 'unknown_host', message, sources: [], ...(hint && { hint }) });
}
