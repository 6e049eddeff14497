import type { ActionDefinition, Contract } from '../../core/definition.ts';
import type { Fields } from '../../core/state.ts';
import { FACTS_KEY } from '../../core/system.ts';
import { isBuiltIn } from '../locale/names.ts';
import { type Demand, insisting, optional, TEXT } from '../shared/contracts.ts';
import keepingText from '../shared/keeping.sh';
import changeText from './change.sh';
import { shortName } from './settings.ts';

const self = (fields: Fields): Contract => ({ host: { [FACTS_KEY]: fields } });
const calling = (call: string): string => `${keepingText}\n${changeText}\n${call}`;

const onLinux = (field: string): Demand => ['.host.self.system == "Linux"', `"\`${field}\` can be set only on Linux"`];

/** The bodies of an action that edits these files, which the systemd service `daemon` may have read. */
const editing = (files: string, daemon: string, run: string): ActionDefinition => ({
  save: calling(`keep_files ${files}`),
  run: calling(`${run}\ntell ${daemon}`),
  undo: calling(`rm -f "/etc/localtime.$ORDAIN_STEP"\nrestore_files ${files}\ntell ${daemon}`),
});
const naming = (run: string): ActionDefinition => editing('/etc/hostname', 'hostnamed', run);
const zoning = (run: string): ActionDefinition => editing('/etc/localtime /etc/timezone', 'timedated', run);
const wording = (run: string): ActionDefinition => editing('/etc/default/locale /etc/locale.conf', 'localed', run);

/** For revocation, on a host that did not have the setting. */
const clearing = (field: string, description: string): ActionDefinition => ({
  description,
  ...insisting([onLinux(field)]),
  post: self({ [field]: null }),
  declared_only: true,
});

export const actions: Readonly<Record<string, ActionDefinition>> = {
  rename: {
    description: 'Give the running host a name.',
    params: { name: TEXT },
    ...insisting([onLinux('hostname')], { short: ({ name }) => shortName(String(name)) }),
    post: self({ nodename: '$name', hostname: '$short' }),
    declared_only: true,
    run: calling('set_name "$name"'),
    undo: calling('set_name "$before_nodename"'),
  },
  save_name: {
    description: 'Write the name that the host takes when it boots.',
    params: { name: TEXT },
    ...insisting([onLinux('hostname')]),
    post: self({ static_hostname: '$name' }),
    declared_only: true,
    ...naming('save_name'),
  },
  clear_name: { ...clearing('static_hostname', 'Leave the host with no name to boot with.'), ...naming('clear_name') },
  set_timezone: {
    description: 'Point /etc/localtime at a zone.',
    params: { zone: TEXT },
    ...insisting(
      [
        onLinux('timezone'),
        [
          '.file[$zone_file].type == "file" or .file[$zone_file].type == "link"',
          '"the host has no time zone \\($zone): check its spelling, and that the package tzdata is there"',
        ],
      ],
      { zone_file: ({ zone }) => `/usr/share/zoneinfo/${String(zone).replace(/^\//, '')}` },
    ),
    post: self({ timezone: '$zone' }),
    declared_only: true,
    ...zoning('set_timezone'),
  },
  clear_timezone: { ...clearing('timezone', 'Remove /etc/localtime.'), ...zoning('rm -f /etc/localtime') },
  // `ready` is unbound where an earlier LANG is put back: that one may never have been generated.
  set_locale: {
    description: "Set the system's LANG.",
    params: { locale: TEXT, ready: optional({ const: true }) },
    ...insisting([onLinux('locale')], {
      needed: ({ locale = null, ready }) => (ready && !isBuiltIn(String(locale)) ? locale : null),
    }),
    pre: { locale: { $needed: { exists: true } } },
    post: self({ locale: '$locale', locale_ready: '$ready' }),
    declared_only: true,
    ...wording('set_language "$locale"'),
  },
  clear_locale: { ...clearing('locale', "Unset the system's LANG."), ...wording('clear_language') },
};
