import { filterEntries } from '../../core/collections.ts';
import type { Observed, Observer } from '../../core/definition.ts';
import { Unknown } from '../../core/state.ts';
import type { ServiceState } from '../generated/state.ts';
import { blocksOf, sectionsOf, wordsOf } from '../shared/output.ts';
import { NO_INIT } from './image.ts';
import observeText from './observe.sh';
import offlineText from './offline.sh';
import { faultInName, keyOf, UNIT_FOLDERS, unitOf } from './units.ts';

type Properties = ReadonlyMap<string, string>;
type Section = (name: string) => readonly string[];

const NEVER_ENABLED: Readonly<Record<string, string>> = {
  static: 'is static: its unit has no [Install] section, so it starts only when another unit wants it',
  indirect: 'is indirect: its [Install] section only names other units, so enable those',
  generated: 'is made by a generator, which alone decides whether it starts at boot',
  transient: 'is transient, and does not outlive a boot',
};

export const observe: Observer = {
  script: ({ keys, all }) => ({
    text: `${offlineText}\n${observeText}`,
    args: keys.filter((key) => !faultInName(key)).map(unitOf),
    env: { all: all ? '1' : '0', folders: UNIT_FOLDERS.join(' ') },
    concurrent: true,
  }),
  *parse(output, { keys }): Iterable<[string, Observed | Unknown]> {
    for (const key of keys) {
      const fault = faultInName(key);
      if (fault) yield [key, new Unknown(fault)];
    }
    const section = sectionsOf(output);
    const blocks = blocksOf(output, 'units');
    for (const [index, unit] of section('asked').entries()) {
      const properties = blocks[index];
      if (!properties) yield [keyOf(unit), new Unknown('systemctl did not describe it')];
      else if (properties.get('LoadState') !== 'not-found' || isRunning(properties)) {
        yield [keyOf(unit), stateOf(unit, properties, section)];
      }
    }
  },
};

/** One that waits to be restarted after a crash is not. */
function isRunning(properties: Properties): boolean {
  const isUp = ['active', 'activating', 'reloading', 'refreshing'].includes(properties.get('ActiveState') ?? '');
  return isUp && !properties.get('SubState')?.startsWith('auto-restart');
}

function stateOf(unit: string, properties: Properties, section: Section): Observed {
  const is = (name: string, value = 'yes'): boolean => properties.get(name) === value;
  const word = properties.get('UnitFileState') ?? '';
  const masked = is('LoadState', 'masked') || word.startsWith('masked');
  const isScript = properties.get('SourcePath')?.startsWith('/etc/init.d/') ?? false;
  const [file] = section(`files of ${unit}`);
  const links = masked ? section(`links to ${unit}`) : isScript ? section(`script links to ${unit}`) : undefined;
  const account = (name: string): string | undefined =>
    is('DynamicUser') || /^\d*$/.test(properties.get(name) ?? '') ? undefined : properties.get(name);
  const alias = !is('Id', unit) && `is another name for ${keyOf(properties.get('Id') ?? '')}: declare that`;
  const isBrief = is('Type', 'oneshot') && !is('RemainAfterExit');
  const optional = {
    defined_in: file ?? (isScript && properties.get('SourcePath')),
    user: account('User'),
    group: account('Group'),
    cannot_start:
      (is('Offline') && NO_INIT) ||
      (is('RefuseManualStart') && 'has RefuseManualStart set') ||
      (isBrief && 'is a oneshot without RemainAfterExit, so it never stays running: use a `command`'),
    cannot_stop: is('RefuseManualStop') && 'has RefuseManualStop set',
    cannot_reload: !masked && !is('CanReload') && 'has no ExecReload: use `on_change: restart`',
    cannot_enable: alias || (!isScript && NEVER_ENABLED[word]),
    cannot_disable: alias,
    cannot_mask: alias || (file === `${UNIT_FOLDERS[0]}/${unit}` && `is defined in ${file}, where the mask would go`),
  };
  return {
    running: isRunning(properties),
    enabled: links ? links.length > 0 : word === 'enabled',
    masked,
    triggered_by: wordsOf(properties.get('TriggeredBy')).sort(),
    ...filterEntries(optional, (_, value) => Boolean(value)),
  } satisfies ServiceState;
}
