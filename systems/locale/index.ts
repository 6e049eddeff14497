import { type ActionDefinition, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { type Demand, insisting, TEXT } from '../shared/contracts.ts';
import keepingText from '../shared/keeping.sh';
import changeText from './change.sh';
import { canonicalLocale, isBuiltIn, localeKey, partsOf } from './names.ts';

const calling = (call: string): string => `${keepingText}\n${changeText}\n${call}`;

const PARTS = {
  definition: ({ name }: Fields): string => {
    const { base = '', variant = '' } = partsOf(String(name)) ?? {};
    return base + variant;
  },
  charset: ({ name }: Fields): string => partsOf(String(name))?.charset ?? '',
  source: ({ definition }: Fields): string => `/usr/share/i18n/locales/${definition}`,
  built_in: ({ name }: Fields): boolean => isBuiltIn(String(name)),
};

const turning = (exists: boolean, demand: Demand, run: string, back: string, save = ':'): ActionDefinition => ({
  params: { name: TEXT },
  ...insisting([demand], PARTS),
  pre: { locale: { $name: { exists: !exists } } },
  post: { locale: { $name: { exists } } },
  save: calling(`${save}\nkeep_files /etc/locale.gen`),
  run: calling(run),
  undo: calling(`${back}\nrestore_files /etc/locale.gen`),
});

export const locale: SystemDefinition = defineSystem({
  system: 'locale',
  only_on: '.system == "Linux"',
  description: 'A locale that has been generated, so that programs can use it.',
  state: { properties: {} },
  normalize: ({ key, fields }) => ({ key: localeKey(key), fields }),
  observe: {
    script: () => 'LC_ALL=C locale -a',
    parse: (output) => (output.toString().match(/.+/g) ?? []).map((name) => [canonicalLocale(name), {}]),
  },
  actions: {
    generate: {
      description: 'Compile a locale, and list it in /etc/locale.gen where the host has that.',
      ...turning(
        true,
        [
          '.file[$source].exists',
          '"the host cannot generate \\($name), as it lacks \\($source): check the spelling, and declare the package locales"',
        ],
        'compile\nenlist',
        'discard',
      ),
    },
    remove: {
      description: "Take a locale out of the C library's archive, and out of /etc/locale.gen.",
      ...turning(
        false,
        ['$built_in | not', '"\\($name) is a part of the C library"'],
        'discard\ndelist',
        'restore_archive',
        'save_archive',
      ),
      declared_only: true,
    },
  },
  examples: [{ key: 'fo_FO.UTF-8', given: { package: { locales: 'present' } }, states: ['present', 'absent'] }],
});
