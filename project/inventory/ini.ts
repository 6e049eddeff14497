import { didYouMean, type Source } from '../../core/diagnostics.ts';
import { Lines } from '../text.ts';
import { expandHosts } from './address.ts';
import { portAt } from './definitions.ts';
import { Fault } from './faults.ts';
import type { Definition, GroupNode } from './graph.ts';
import { parseLiteral } from './literal.ts';
import type { Reading } from './reading.ts';
import { splitWords } from './words.ts';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/s;
const CHILD = /^([^:\]\s]+)(?:\s+#.*)?$|^([^:\]\s#]+)#/s;

/** A group that has been used, and that no section has declared so far. */
interface Pending {
  readonly source: Source;
  readonly parents: { parent: GroupNode; source: Source }[];
}

export function readIni(text: string, reading: Reading): void {
  const reader = new IniReader(reading);
  const lines = new Lines(text, reading.file, reading.secret);
  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    if (line === '' || line.startsWith('#') || line.startsWith(';')) continue;
    const source = lines.line(index + 1);
    reading.problems.attempt(
      () => reader.read(line, source),
      () => source,
    );
  }
  reader.finish();
}

class IniReader {
  private readonly pending = new Map<string, Pending>();
  private group: GroupNode;
  /** Undefined after a broken header, whose lines would only give more errors. */
  private section: 'hosts' | 'vars' | 'children' | undefined = 'hosts';

  constructor(private readonly reading: Reading) {
    this.group = reading.graph.ungrouped;
  }

  read(line: string, source: Source): void {
    if (line.startsWith('[') && (line.endsWith(']') || SECTION.test(line))) this.header(line, source);
    else if (this.section === 'hosts') this.hosts(line, source);
    else if (this.section === 'children') this.child(line, source);
    else if (this.section === 'vars') {
      if (!line.includes('=')) throw new Fault('Expected name=value in a :vars section.');
      this.reading.graph.defineForGroup(this.group, [this.definition(line, source, true)]);
    }
  }

  finish(): void {
    const { graph, problems } = this.reading;
    for (const [name, { source, parents }] of this.pending) {
      const use = parents.length > 0 ? 'is listed as a child' : 'has a :vars section';
      const hint = didYouMean(name, graph.groups.keys()) ?? `Add a [${name}] section; it may be empty.`;
      problems.add(new Fault(`The group "${name}" ${use}, but is not defined.`, hint, 'unknown_group').at(source));
    }
  }

  private header(line: string, source: Source): void {
    const { graph } = this.reading;
    const [, name, section = 'hosts'] = SECTION.exec(line) ?? [];
    this.section = undefined;
    if (name === undefined) {
      throw new Fault(
        'This is not a section header.',
        'Write [group], [group:vars] or [group:children], without spaces.',
      );
    }
    if (section !== 'hosts' && section !== 'vars' && section !== 'children') {
      const hint = didYouMean(section, ['vars', 'children', 'hosts']) ?? 'It is "vars" or "children".';
      throw new Fault(`A section cannot be of the kind "${section}".`, hint);
    }
    if (section === 'vars' && !graph.groups.has(name) && !this.pending.has(name)) {
      this.pending.set(name, { source, parents: [] });
    }
    this.group = graph.group(name);
    this.section = section;
    if (section === 'vars') return;
    for (const use of this.pending.get(name)?.parents ?? []) graph.link(use.parent, this.group, () => use.source);
    this.pending.delete(name);
  }

  private child(line: string, source: Source): void {
    const [, spaced, name = spaced] = CHILD.exec(line) ?? [];
    if (name === undefined) throw new Fault('Expected the name of one group in a :children section.');
    const known = this.reading.graph.groups.get(name);
    if (known) this.reading.graph.link(this.group, known, () => source);
    else {
      const pending = this.pending.get(name) ?? { source, parents: [] };
      pending.parents.push({ parent: this.group, source });
      this.pending.set(name, pending);
    }
  }

  private hosts(line: string, source: Source): void {
    const { graph, file, warnings } = this.reading;
    const [pattern = '', ...assignments] = splitWords(line, true);
    if (pattern === '---' || (pattern.endsWith(':') && !pattern.endsWith('::'))) {
      throw new Fault(
        'This line is YAML, but the file is read as INI.',
        'In INI, a colon after a host begins its port.',
      );
    }
    if (assignments.some((word) => !word.includes('='))) {
      const hint = 'Leave no space around "=", quote a value that holds spaces, and begin a comment with "#".';
      throw new Fault('Expected name=value after the host.', hint);
    }
    const { names, port } = expandHosts(pattern);
    const layer = assignments.map((word) => this.definition(word, source, false));
    const portDefinition = portAt(port, () => source);
    for (const name of names) graph.defineForHost(graph.addHost(name, this.group, file, portDefinition), layer);
    if (pattern.includes('=')) {
      warnings.push(new Fault('This line is read as a host.', 'Variables go in a [group:vars] section.').at(source));
    }
  }

  private definition(text: string, source: Source, trim: boolean): Definition {
    const equals = text.indexOf('=');
    const [name, value] = [text.slice(0, equals).trim(), text.slice(equals + 1)];
    return { name, value: this.reading.conceal(parseLiteral(trim ? value.trim() : value), name), source };
  }
}
