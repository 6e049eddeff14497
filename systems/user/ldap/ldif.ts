import { entry } from '../../../core/collections.ts';

/** An entry of the directory. The names of its attributes are in lower case. */
export interface Item {
  readonly dn: string;
  readonly attributes: ReadonlyMap<string, readonly string[]>;
}

/** A change in LDIF, and the one that takes it back. */
export type Change = readonly [forth: string, back: string];

/** A number that the host fills in. Every other value is in base64, so none can be taken for one. */
export interface Blank {
  readonly blank: 'NEW' | 'PRIVATE' | 'GROUP';
}

export type Values = Readonly<Record<string, readonly (string | Blank)[]>>;

/** What ldapsearch prints, unwrapped. An entry that comes twice is given as it came first. */
export function itemsOf(lines: readonly string[]): Item[] {
  const items = new Map<string, Item>();
  let attributes = new Map<string, string[]>();
  for (const line of lines) {
    const [, name, encoded, text = ''] = /^([\w;-]+):(:?) ?(.*)$/s.exec(line) ?? [];
    const value = encoded ? Buffer.from(text, 'base64').toString() : text;
    if (name === 'dn') {
      attributes = new Map();
      if (!items.has(value)) items.set(value, { dn: value, attributes });
    } else if (name) entry(attributes, name.toLowerCase(), () => []).push(value);
  }
  return [...items.values()];
}

export function valuesOf(item: Item, attribute: string): readonly string[] {
  return item.attributes.get(attribute.toLowerCase()) ?? [];
}

export function valueIn(item: Item, attribute: string): string {
  return valuesOf(item, attribute)[0] ?? '';
}

/** For a value in a filter (RFC 4515) or in a distinguished name (RFC 4514). */
export function escaped(value: string): string {
  return value.replace(/[^\w.\u0080-\uffff-]/g, (mark) => `\\${mark.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

function line(attribute: string, value: string | Blank): string {
  return typeof value === 'string'
    ? `${attribute}:: ${Buffer.from(value).toString('base64')}\n`
    : `${attribute}: @${value.blank}@\n`;
}

const lines = (attribute: string, values: Values[string]): string =>
  values.map((value) => line(attribute, value)).join('');

const deletion = (dn: string): string => `${line('dn', dn)}changetype: delete\n`;

function modification(dn: string, verb: 'add' | 'delete' | 'replace', values: Values): string {
  const parts = Object.entries(values).map(
    ([attribute, list]) => `${verb}: ${attribute}\n${lines(attribute, list)}-\n`,
  );
  return `${line('dn', dn)}changetype: modify\n${parts.join('')}`;
}

export function adding(dn: string, values: Values): Change {
  const body = Object.entries(values).map(([attribute, list]) => lines(attribute, list));
  return [`${line('dn', dn)}changetype: add\n${body.join('')}`, deletion(dn)];
}

/** The host saves the entry, and the undo adds that. */
export function deleting({ dn }: Item): Change {
  return [deletion(dn), '# the saved entry\n'];
}

export function replacing(item: Item, values: Values): Change {
  const earlier = Object.fromEntries(Object.keys(values).map((attribute) => [attribute, valuesOf(item, attribute)]));
  return [modification(item.dn, 'replace', values), modification(item.dn, 'replace', earlier)];
}

export function joining(dn: string, member: string): Change {
  return [modification(dn, 'add', { memberUid: [member] }), modification(dn, 'delete', { memberUid: [member] })];
}

export function leaving(dn: string, member: string): Change {
  const [forth, back] = joining(dn, member);
  return [back, forth];
}
