import { InputError } from '../../../core/diagnostics.ts';
import { Float, type Scalar } from '../../values.ts';
import { parseYaml } from '../../yaml/index.ts';
import { fail } from '../errors.ts';
import { isTainted, nested, spend } from '../meter.ts';
import { sorted } from '../python/compare.ts';
import { fromValue } from '../python/data.ts';
import { DateTime } from '../python/datetime.ts';
import { type Builtins, define } from '../python/functions.ts';
import { floatText } from '../python/numbers.ts';
import { asInteger, isMapping, type Py, type PyDict, truthy, wrongType } from '../python/types.ts';
import { BREAK, type Position, YamlWriter } from './yaml-writer.ts';

const LONGEST_SIMPLE_KEY = 128;
const OPTIONS = 'width? sort_keys? explicit_start? explicit_end? default_style? vault_behavior?';

interface Style {
  readonly indent: number;
  /** Undefined: only collections that hold no others are written on one line. */
  readonly flow: boolean | undefined;
  readonly sortKeys: boolean;
}

function isCollection(value: Py): value is Py[] | PyDict {
  return Array.isArray(value) || isMapping(value);
}

function plainText(value: Py): string {
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof DateTime) return value.text();
  if (!(value instanceof Float)) return wrongType(value, 'data that YAML can hold');
  return floatText(value.value)
    .replace(/nan|inf/, '.$&')
    .replace(/^(-?\d+)e/, '$1.0e');
}

class Dumper {
  /** The collections that occur more than once. */
  private readonly anchors = new Map<Py, string>();
  private readonly written = new Set<Py>();

  constructor(
    private readonly writer: YamlWriter,
    private readonly style: Style,
  ) {}

  document(value: Py): void {
    this.findRepeats(value, new Set());
    this.node(value, { inFlow: false, isKey: false }, false);
  }

  private keysOf(dict: PyDict): Scalar[] {
    const keys = [...dict.keys()];
    const comparable =
      keys.every((key) => typeof key === 'string') || keys.every((key) => typeof key !== 'string' && key !== null);
    return this.style.sortKeys && comparable ? sorted<Scalar>(keys) : keys;
  }

  private findRepeats(value: Py, seen: Set<Py>): void {
    spend();
    if (!isCollection(value)) return;
    if (!seen.has(value)) {
      seen.add(value);
      const items = isMapping(value) ? this.keysOf(value).map((key) => value.get(key) ?? null) : value;
      nested(() => {
        for (const item of items) this.findRepeats(item, seen);
      });
    } else if (!this.anchors.has(value)) this.anchors.set(value, `id${String(this.anchors.size + 1).padStart(3, '0')}`);
  }

  private indented(indent: number, write: () => void): void {
    const outer = this.writer.indent;
    this.writer.indent = indent;
    write();
    this.writer.indent = outer;
  }

  private node(value: Py, position: Position, inMapping: boolean): void {
    const { writer, style } = this;
    const flowIndent = Math.max(0, writer.indent) + style.indent;
    if (!isCollection(value)) {
      if (typeof value === 'string') this.indented(flowIndent, () => writer.string(value, position));
      else writer.indicator(plainText(value), { spaced: true });
      return;
    }
    const anchor = this.anchors.get(value);
    if (anchor) writer.indicator((this.written.has(value) ? '*' : '&') + anchor, { spaced: true });
    if (this.written.has(value)) return;
    this.written.add(value);
    const items = [...value.values()];
    if (position.inFlow || items.length === 0 || (style.flow ?? !items.some(isCollection))) {
      this.indented(flowIndent, () => this.flow(value));
    } else {
      const hangs = Array.isArray(value) && inMapping;
      this.indented(writer.indent < 0 ? 0 : hangs ? writer.indent : flowIndent, () => this.block(value));
    }
  }

  private flow(value: Py[] | PyDict): void {
    const { writer } = this;
    writer.indicator(isMapping(value) ? '{' : '[', { spaced: true, opens: true });
    for (const [index, key] of (isMapping(value) ? this.keysOf(value) : [...value.keys()]).entries()) {
      if (index > 0) writer.indicator(',');
      if (writer.column > writer.width) writer.newLine();
      if (isMapping(value)) this.pair(key, value.get(key) ?? null, true);
      else this.node(value[index] ?? null, { inFlow: true, isKey: false }, false);
    }
    writer.indicator(isMapping(value) ? '}' : ']');
  }

  private block(value: Py[] | PyDict): void {
    const { writer } = this;
    if (isMapping(value)) {
      for (const key of this.keysOf(value)) {
        writer.newLine();
        this.pair(key, value.get(key) ?? null, false);
      }
      return;
    }
    for (const item of value) {
      writer.newLine();
      writer.indicator('-', { spaced: true, margin: true });
      this.node(item, { inFlow: false, isKey: false }, false);
    }
  }

  private pair(key: Scalar, value: Py, inFlow: boolean): void {
    const { writer } = this;
    const isKey = Buffer.byteLength(String(key)) <= LONGEST_SIMPLE_KEY && !BREAK.test(String(key));
    if (!isKey) writer.indicator('?', { spaced: true, margin: !inFlow });
    this.node(key, { inFlow, isKey }, true);
    if (!isKey && (!inFlow || writer.column > writer.width)) writer.newLine();
    writer.indicator(':', { spaced: !isKey, margin: !isKey && !inFlow });
    this.node(value, { inFlow, isKey: false }, isKey);
  }
}

function dump(value: Py, indentBy: Py, flow: Py, ...options: Py[]): string {
  const [wantedWidth = null, sortKeys = true, start = false, end = false, scalarStyle = null] = options;
  if (truthy(scalarStyle)) fail('"default_style" is not supported.');
  const [asked, width] = [asInteger(indentBy ?? 2), asInteger(wantedWidth ?? 80)];
  const indent = asked > 1 && asked < 10 ? asked : 2;
  const writer = new YamlWriter(width < 0 ? Number.POSITIVE_INFINITY : width <= indent * 2 ? 80 : width);
  if (truthy(start)) writer.indicator('---');
  new Dumper(writer, { indent, flow: flow === null ? undefined : truthy(flow), sortKeys: truthy(sortKeys) }).document(
    value,
  );
  writer.newLine();
  return truthy(end) ? `${writer.text}...\n` : writer.text;
}

function load(text: string): Py {
  spend(text.length);
  try {
    return fromValue(parseYaml(text, 'text', { dialect: 'ansible', secret: isTainted() }).value);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [problem] = error.problems;
    return fail(
      `The text is not valid YAML at its line ${problem?.sources[0]?.line ?? 1}${isTainted() ? '.' : `: ${problem?.message}`}`,
    );
  }
}

function loadAll(text: string): Py[] {
  const [first = '', ...others] = text.split(/^(?=---(?:\s|$))/m);
  return (/^[ \t]*[^#\s]/m.test(first) ? [first, ...others] : others).map(load);
}

export const YAML_FILTERS: Builtins = {
  to_yaml: define(`a indent? default_flow_style? ${OPTIONS}`, (value, indent = 2, flow = null, ...options) =>
    dump(value, indent, flow, ...options),
  ),
  to_nice_yaml: define(`a indent? default_flow_style? ${OPTIONS}`, (value, indent = 4, flow = false, ...options) =>
    dump(value, indent, flow, ...options),
  ),
  from_yaml: define('data', (text) => (typeof text === 'string' ? load(text) : text)),
  from_yaml_all: define('data', (text) => (typeof text === 'string' ? loadAll(text) : (text ?? []))),
};
