import {
  type AliasEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import { didYouMean } from '../../core/diagnostics.ts';
import { Float, isDict, isValueList, type Scalar, Timestamp, Unsafe, type Value } from '../values.ts';
import { type Resolver, resolveAnsible, resolveCore } from './scalars.ts';

export const MAX_DEPTH = 100;
/** How many values aliases may add to a document. Text counts as one value for every 16 characters. */
const MAX_ALIASED_VALUES = 2_000_000;

/** Text pasted from a web page: it looks indented, or like a list or a map, and would be read as one word. */
const FALSE_SPACE = /^(?:-|[\w.-]+:)?[\u00A0\u2000-\u200B\u202F\u3000]/;

export type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;

/** Where one item of a list or a map was written. */
export interface Entry {
  readonly key: Scalar;
  readonly keyEvent: NodeEvent;
  readonly valueEvent: NodeEvent;
  readonly value: Value;
}

export interface Fault {
  readonly kind: string;
  readonly message: string;
  readonly events: readonly NodeEvent[];
  readonly hint?: string | undefined;
}

interface BuildOptions {
  readonly syntax: 'core' | 'ansible' | 'json';
  secret(ciphertext: string, event: NodeEvent): Value;
}

interface Anchor {
  readonly value: Value;
  readonly weight: number;
  readonly height: number;
}

/** Turns the parser's events into values, and remembers where each came from. */
export class Builder {
  readonly entries = new Map<Value, Entry[]>();
  readonly faults: Fault[] = [];
  private readonly anchors = new Map<string, Anchor>();
  private readonly resolve: Resolver;
  private position = 1;
  private weight = 0;
  private aliasedWeight = 0;
  private deepest = 0;
  private overLimit = false;

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly options: BuildOptions,
  ) {
    this.resolve = options.syntax === 'ansible' ? resolveAnsible : resolveCore;
  }

  document(): Entry | undefined {
    const event = this.next();
    if (!event) return undefined;
    const value = this.node(event, 0, false);
    this.position += 2;
    const second = this.next();
    if (second) this.fault('syntax', 'The file holds more than one YAML document.', second, 'Remove the second "---".');
    return { key: null, keyEvent: event, valueEvent: event, value };
  }

  /** The next node, or nothing at the end of a collection. */
  private next(): NodeEvent | undefined {
    const event = this.events[this.position++];
    return event?.type === EVENT_ID.POP || event?.type === EVENT_ID.DOCUMENT ? undefined : event;
  }

  private node(event: NodeEvent, depth: number, unsafe: boolean): Value {
    if (event.type === EVENT_ID.ALIAS) return this.alias(event, depth);
    const [weightBefore, deepestBefore] = [this.weight++, this.deepest];
    this.deepest = depth;
    const tag = event.tagStart < 0 ? '' : this.text.slice(event.tagStart, event.tagEnd);
    const value =
      event.type === EVENT_ID.SCALAR
        ? this.scalar(event, tag, unsafe)
        : this.collection(event, tag, depth + 1, unsafe || tag === '!unsafe');
    if (event.anchorStart >= 0) {
      const anchor = { value, weight: this.weight - weightBefore, height: this.deepest - depth };
      this.anchors.set(this.text.slice(event.anchorStart, event.anchorEnd), anchor);
    }
    this.deepest = Math.max(this.deepest, deepestBefore);
    return value;
  }

  private alias(event: AliasEvent, depth: number): Value {
    if (this.overLimit) return null;
    const name = this.text.slice(event.anchorStart, event.anchorEnd);
    const anchor = this.anchors.get(name);
    if (!anchor) {
      const slip = this.faults.length < 20 ? didYouMean(name, this.anchors.keys()) : undefined;
      const hint = slip ?? 'Text that begins with "*" needs quotes.';
      return this.fault('syntax', `No anchor "&${name}" is complete before this alias.`, event, hint);
    }
    this.weight += anchor.weight;
    this.aliasedWeight += anchor.weight;
    this.deepest = Math.max(this.deepest, depth + anchor.height);
    this.overLimit = this.aliasedWeight > MAX_ALIASED_VALUES || this.deepest > MAX_DEPTH;
    if (!this.overLimit) return anchor.value;
    const limit =
      this.deepest > MAX_DEPTH ? `${MAX_DEPTH} levels` : `${MAX_ALIASED_VALUES.toLocaleString('en')} values`;
    return this.fault('limit', `Aliases expand past the limit of ${limit}.`, event);
  }

  private scalar(event: ScalarEvent, tag: string, unsafe: boolean): Value {
    const text = getScalarValue(this.text, event);
    this.weight += text.length >> 4;
    if (event.style === SCALAR_STYLE.PLAIN && FALSE_SPACE.test(text)) {
      this.fault(
        'syntax',
        'A no-break or other special space stands where YAML needs a plain one.',
        event,
        'Retype it.',
      );
    }
    const value = tag ? this.tagged(text, tag, event) : event.style === SCALAR_STYLE.PLAIN ? this.resolve(text) : text;
    return typeof value === 'string' && (unsafe || tag === '!unsafe') ? new Unsafe(value) : value;
  }

  private tagged(text: string, tag: string, event: ScalarEvent): Value {
    const value = this.resolve(text);
    const mismatch = (): Value => this.fault('syntax', `This value does not fit its tag ${tag}.`, event);
    switch (tag) {
      case '!!str':
      case '!!python/unicode':
        return text;
      case '!':
      case '!unsafe':
        return this.options.syntax === 'ansible' && text !== '' ? value : text;
      case '!vault':
      case '!vault-encrypted':
        return this.options.secret(text, event);
      case '!!binary':
        return new Unsafe(Buffer.from(text, 'base64').toString());
      case '!!null':
        return null;
      case '!!timestamp':
        return value instanceof Timestamp || /^\d{4}-\d\d-\d\d$/.test(text) ? value : mismatch();
      case '!!bool': {
        const word = this.resolve(text.toLowerCase());
        return typeof word === 'boolean' ? word : mismatch();
      }
      case '!!int':
        return typeof value === 'number' || typeof value === 'bigint' ? value : mismatch();
      case '!!float':
        if (value instanceof Float) return value;
        return text.trim() === '' || Number.isNaN(Number(text)) ? mismatch() : new Float(Number(text));
      default:
        return this.unknownTag(tag, event);
    }
  }

  private unknownTag(tag: string, event: NodeEvent): Value {
    const hint = didYouMean(tag, ['!unsafe', '!vault']) ?? 'Text that begins with "!" needs quotes.';
    return this.fault('syntax', `The tag ${tag} is not known here.`, event, hint);
  }

  private collection(event: SequenceEvent | MappingEvent, tag: string, depth: number, unsafe: boolean): Value {
    if (!/^(?:!unsafe|!|!!(?:map|seq|set|omap|pairs|python\/dict))?$/.test(tag)) this.unknownTag(tag, event);
    const entries = event.type === EVENT_ID.SEQUENCE ? this.items(depth, unsafe) : this.pairs(depth, unsafe);
    const value = event.type === EVENT_ID.SEQUENCE ? entries.map((item) => item.value) : this.dict(entries, event);
    if (entries.length > 0) this.entries.set(value, entries);
    if (tag === '!!set' && isDict(value)) return [...value.keys()];
    if ((tag === '!!omap' || tag === '!!pairs') && isValueList(value)) {
      return value.flatMap((pair) => (isDict(pair) ? [...pair] : []));
    }
    return value;
  }

  private items(depth: number, unsafe: boolean): Entry[] {
    const entries: Entry[] = [];
    for (let event = this.next(); event; event = this.next()) {
      entries.push({ key: entries.length, keyEvent: event, valueEvent: event, value: this.node(event, depth, unsafe) });
    }
    return entries;
  }

  /** Merged entries come first, so that the map's own override them. */
  private pairs(depth: number, unsafe: boolean): Entry[] {
    const own: Entry[] = [];
    const merged: Entry[] = [];
    for (let keyEvent = this.next(); keyEvent; keyEvent = this.next()) {
      const key = this.key(keyEvent, depth);
      const valueEvent = this.next() ?? keyEvent;
      const value = this.node(valueEvent, depth, unsafe);
      if (key === '<<' && keyEvent.type === EVENT_ID.SCALAR && keyEvent.style === SCALAR_STYLE.PLAIN) {
        this.merge(value, valueEvent, merged);
      } else if (key !== undefined) own.push({ key, keyEvent, valueEvent, value });
    }
    if (this.options.syntax === 'core') this.refuseDuplicates(own);
    return merged.length === 0 ? own : [...new Map([...merged, ...own].map((item) => [item.key, item])).values()];
  }

  private merge(value: Value, event: NodeEvent, into: Entry[]): void {
    for (const map of isValueList(value) ? value.toReversed() : [value]) {
      if (isDict(map)) for (const item of this.entries.get(map) ?? []) into.push(item);
      else if (this.faults.length === 0) this.fault('syntax', '"<<" merges a map, or a list of maps.', event);
    }
  }

  private key(event: NodeEvent, depth: number): Scalar | undefined {
    const key = this.node(event, depth, false);
    if (typeof key !== 'object' || key === null) return key;
    if (key instanceof Unsafe) return key.text;
    if (key instanceof Float) {
      return event.type === EVENT_ID.SCALAR ? getScalarValue(this.text, event) : String(key.value);
    }
    const hint = isDict(key) ? 'A value that begins with "{{" needs quotes: "{{ name }}".' : undefined;
    this.fault('syntax', 'A key must be text or a number, not a map, a list or a secret.', event, hint);
    return undefined;
  }

  private refuseDuplicates(entries: readonly Entry[]): void {
    const seen = new Map<string, NodeEvent>();
    for (const { key, keyEvent } of entries) {
      const first = seen.get(String(key));
      seen.set(String(key), first ?? keyEvent);
      if (!first) continue;
      const message = `The key "${key}" appears twice in one map.`;
      this.faults.push({
        kind: 'duplicate_key',
        message,
        events: [keyEvent, first],
        hint: 'Join the two, or remove one.',
      });
    }
  }

  private dict(entries: readonly Entry[], event: NodeEvent): Value {
    const dict = new Map<Scalar, Value>();
    for (const { key, value } of entries) dict.set(key, value);
    if (this.options.syntax !== 'json') return dict;
    // Ansible's JSON writes its two tags as maps.
    const [ciphertext, unsafe] = [dict.get('__ansible_vault'), dict.get('__ansible_unsafe')];
    if (typeof ciphertext === 'string') return this.options.secret(ciphertext, event);
    return typeof unsafe === 'string' ? new Unsafe(unsafe) : dict;
  }

  private fault(kind: string, message: string, event: NodeEvent, hint?: string): null {
    this.faults.push({ kind, message, events: [event], hint });
    return null;
  }
}
