import type { Observed, Observer } from '../../../core/definition.ts';
import type { PackageState } from '../../generated/state.ts';
import { sectionsOf, wordsOf } from '../../shared/output.ts';
import text from './observe.sh';

export const observe: Observer = {
  script: () => ({ text, concurrent: true }),
  *parse(output, request): Iterable<[string, Observed]> {
    const section = sectionsOf(output);
    const rows = section('packages').map((line) => line.split('|'));
    const native = rows.find(([name]) => name === 'dpkg')?.[1];
    const keyOf = (name = '', architecture = native): string =>
      architecture === native || architecture === 'all' ? name : `${name}:${architecture}`;
    const marks = section('marks')
      .join('\n')
      .matchAll(/^Package: (.*)\n(?:Architecture: (.*)\n)?Auto-Installed: 1/gm);
    const automatic = new Set([...marks].map(([, name, architecture]) => keyOf(name, architecture)));
    const real = new Set(section('real').map((line) => wordsOf(line)[0]));

    const installed = new Map<string, Observed>();
    const providers = new Map<string, string>();
    const configured = new Set<string>();
    for (const [name, architecture, status, version, provides = ''] of rows) {
      const [key, [selection, , state = '']] = [keyOf(name, architecture), wordsOf(status)];
      if (state === 'config-files') configured.add(key);
      if (state !== 'installed' && !state.startsWith('triggers-')) continue;
      installed.set(key, { version, held: selection === 'hold', auto: automatic.has(key) } satisfies PackageState);
      for (const provided of provides.split(', ')) providers.set(provided.replace(/ .*/, ''), key);
    }

    for (const key of new Set([...request.keys, ...(request.all ? installed.keys() : [])])) {
      const found = installed.get(keyOf(...key.split(':')));
      const provider = real.has(key) ? undefined : providers.get(key);
      const bare = { version: null, held: false, auto: false };
      if (found) yield [key, found];
      else if (provider) yield [key, { ...bare, provider }];
      else if (configured.has(key) && request.inputs(key).purge) yield [key, bare];
    }
  },
};
