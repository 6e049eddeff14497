import { createRequire } from 'node:module';

export interface HeapSizes {
  readonly used: number;
  readonly limit: number;
}

// Most renders are too short to ask, so the modules load on first use.
const load = createRequire(import.meta.url);
let collect: (() => void) | undefined;

export function heapSizes(): HeapSizes {
  const v8 = load('node:v8') as typeof import('node:v8');
  const { used_heap_size: used, heap_size_limit: limit } = v8.getHeapStatistics();
  return { used, limit };
}

/** Garbage does not count: when V8 gets round to it differs from run to run. */
export function heapFits(fits: (sizes: HeapSizes) => boolean): boolean {
  if (fits(heapSizes())) return true;
  collect ??= collector();
  collect();
  return fits(heapSizes());
}

function collector(): () => void {
  const v8 = load('node:v8') as typeof import('node:v8');
  const vm = load('node:vm') as typeof import('node:vm');
  v8.setFlagsFromString('--expose-gc');
  const gc = vm.runInNewContext('gc') as () => void;
  v8.setFlagsFromString('--no-expose-gc');
  return gc;
}
