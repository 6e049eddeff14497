import { groupBy } from '../../../core/collections.ts';
import type { Observed, Observer } from '../../../core/definition.ts';
import type { PackageState } from '../../generated/state.ts';
import { sectionsOf, wordsOf } from '../../shared/output.ts';
import recordsText from '../records.sh';
import commonText from './common.sh';
import text from './observe.sh';

/** dnf leaves out an epoch of 0. */
export const withoutEmptyEpoch = (version: string): string => version.replace(/^0:/, '');

export const observe: Observer = {
  script: ({ all }) => ({ text: [recordsText, commonText, text].join('\n'), env: { all: String(all) } }),
  *parse(output, request): Iterable<[string, Observed]> {
    const section = sectionsOf(output);
    const rows = section('packages')
      .map(wordsOf)
      .map(([name = '', architecture = '', version = '']) => ({
        name,
        architecture,
        version: withoutEmptyEpoch(version),
      }))
      .filter(({ name }) => name !== 'gpg-pubkey');
    const byName = groupBy(rows, ({ name }) => name);
    const byArchitecture = groupBy(rows, ({ name, architecture }) => `${name}.${architecture}`);
    const [automatic, held, real] = [new Set(section('automatic')), new Set(section('held')), new Set(section('real'))];
    const providers = groupBy(section('provided').map(wordsOf), ([provided]) => provided);

    for (const key of new Set([...request.keys, ...(request.all ? byName.keys() : [])])) {
      const all =
        byArchitecture.get(`${key}.${section('native')[0]}`) ?? byName.get(key) ?? byArchitecture.get(key) ?? [];
      // Several versions of a kernel stand side by side: any meets a goal, and else the last that came counts.
      const found = all.find(({ version }) => version === request.wanted(key)?.version) ?? all.at(-1);
      const provider = real.has(key) ? undefined : providers.get(key)?.[0]?.[1];
      if (found) {
        const { name, version } = found;
        yield [key, { version, held: held.has(name), auto: automatic.has(name) } satisfies PackageState];
      } else if (provider) yield [key, { held: false, auto: false, provider }];
    }
  },
};
