import type { Fields } from '../../core/state.ts';
import { wordsOf } from '../shared/output.ts';
import type { Section } from './section.ts';

/** Where the kernel tells of no sockets, each processor counts as one, with one core. */
export function processorFacts(section: Section): Fields {
  const processors = section('/proc/stat').length || Number(section('sysctl')[0] ?? 0);
  const cpuinfo = section('/proc/cpuinfo');
  const cores = cpuinfo.find((line) => line.startsWith('cpu cores'));
  const ranges = section('/proc/self/status')[0]?.matchAll(/(\d+)(?:-(\d+))?/g) ?? [];
  const allowed = [...ranges].reduce((sum, [, first, last = first]) => sum + Number(last) - Number(first) + 1, 0);
  return {
    processor_vcpus: processors,
    processor_count: new Set(cpuinfo.filter((line) => line.startsWith('physical id'))).size || processors,
    processor_cores: Number(wordsOf(cores).at(-1) ?? 1),
    // The allowed ones may include some that are not plugged in.
    processor_nproc: Math.min(allowed || processors, processors),
  };
}

export function memoryFacts(section: Section): Fields {
  const lines = section('/proc/meminfo').map(wordsOf);
  const size = (label: string): number =>
    Math.floor(Number(lines.find(([first]) => first === `${label}:`)?.[1] ?? 0) / 1024);
  if (lines.length === 0)
    return { memtotal_mb: Math.floor(Number(section('sysctl')[1] ?? 0) / 2 ** 20), swaptotal_mb: 0 };
  const [total, free, swap, swapFree] = [size('MemTotal'), size('MemFree'), size('SwapTotal'), size('SwapFree')];
  const reclaimable = free + size('Cached') + size('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swap,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: reclaimable, used: total - reclaimable },
      swap: { total: swap, free: swapFree, used: swap - swapFree, cached: size('SwapCached') },
    },
  };
}

/** Of several mounts on one path, the last hides the others. */
export function mountsOf(lines: readonly string[]): Fields[] {
  const unescaped = (word: string): string =>
    word.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const mounts = lines.map((line): [string, Fields] => {
    const [device = '', mount = '', fstype = '', options = '', dump = 0, passno = 0] = line.split(' ').map(unescaped);
    return [mount, { mount, device, fstype, options, dump: Number(dump), passno: Number(passno) }];
  });
  return [...new Map(mounts).values()];
}
