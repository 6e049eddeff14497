/** The map's value for `key`, made on first use. */
export function entry<K, V>(
  map: Pick<Map<K, V>, 'get'> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function mapValues<A, B>(
  record: Readonly<Record<string, A>>,
  f: (value: A, key: string) => B,
): Record<string, B> {
  const result: Record<string, B> = {};
  for (const key of Object.keys(record)) put(result, key, f(record[key] as A, key));
  return result;
}

export function filterEntries<A>(
  record: Readonly<Record<string, A>>,
  keep: (key: string, value: A) => boolean,
): Record<string, A> {
  const result: Record<string, A> = {};
  for (const key of Object.keys(record)) if (keep(key, record[key] as A)) put(result, key, record[key] as A);
  return result;
}

/** Several times quicker than `Object.fromEntries`, and as safe for any key that a user writes. */
function put<A>(record: Record<string, A>, key: string, value: A): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

const SURROGATE = /[\ud800-\udfff]/;

/** By code point, as jq and Python do, where JavaScript goes by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (SURROGATE.test(a) || SURROGATE.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : Number(a > b);
}
