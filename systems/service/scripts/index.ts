import { mapValues } from '../../../core/collections.ts';
import { type ActionDefinition, defineSystem, type SystemDefinition } from '../../../core/definition.ts';
import type { Fields } from '../../../core/state.ts';
import { optional, TEXT } from '../../shared/contracts.ts';
import { DEFINING } from '../index.ts';
import changeText from './change.sh';
import commonText from './common.sh';
import { EXAMPLE } from './example.ts';
import { normalize } from './names.ts';
import { type Manager, observerFor } from './observe.ts';
import openrcText from './openrc.sh';
import sysvinitText from './sysvinit.sh';

type Calls = { readonly [part in 'run' | 'save' | 'undo' | 'settle']?: string };

const LINKED = { params: { linked: optional(TEXT) } };

function implementation(manager: Manager): SystemDefinition {
  const library = `${commonText}\n${manager.library}`;
  const bodies = (calls: Calls, contract: ActionDefinition = {}): ActionDefinition => ({
    ...contract,
    ...mapValues(calls, (call) => `${library}\n${changeText}\n${call}`),
    remember: ({ before, detail }): Fields => (before.exists ? { linked: String(detail) } : {}),
  });
  const linking = (run: string, contract: ActionDefinition): ActionDefinition =>
    bodies({ save: 'save_links', run, undo: 'restore_links' }, contract);
  return defineSystem({
    system: manager.system,
    description: manager.description,
    implements: 'service',
    platform: `.service_mgr == "${manager.system}"`,
    normalize,
    examples: [EXAMPLE],
    observe: observerFor(manager, library),
    actions: {
      start: bodies({ save: 'save_followers "ineed iwant iuse" is_down', run: 'start_service', undo: 'undo_start' }),
      stop: bodies({
        save: 'save_followers needsme is_up',
        run: 'run_stop',
        undo: 'undo_stop',
        settle: 'return_to_old',
      }),
      restart: bodies({ run: 'run_restart', undo: 'undo_restart' }),
      reload: bodies({ run: 'reload_service', undo: 'reload_service' }),
      enable: linking('add_to_boot', LINKED),
      disable: linking('take_from_boot', LINKED),
      // Its guard refuses it, and names the field.
      mask: { run: 'false' },
      reread: { ...DEFINING.reread, run: `${library}\nreread`, undo: `${library}\nreread` },
      load: bodies({ run: 'expect_script\nreread', undo: ':' }, DEFINING.load),
      unload: linking('forget_script', DEFINING.unload),
    },
  });
}

export const openrc: SystemDefinition = implementation({
  system: 'openrc',
  title: 'OpenRC',
  description: "OpenRC's own scripts and LSB scripts, through rc-service and rc-update.",
  library: openrcText,
  bootLink: /^\/etc\/runlevels\/(?!(shutdown|off|recovery|single)\/)/,
  recalls: ({ traits }) => traits.has('marked'),
  obstacles: () => ({}),
});

export const sysvinit: SystemDefinition = implementation({
  system: 'sysvinit',
  title: 'SysV init',
  description: 'LSB scripts in /etc/init.d, enabled with update-rc.d.',
  library: sysvinitText,
  bootLink: /^\/etc\/rc[2-5S]\.d\/S/,
  recalls: () => undefined,
  obstacles({ traits, tools }) {
    const lacking = 'cannot have `enabled` changed: the host has no update-rc.d';
    if (!tools.includes('update-rc.d')) return { cannot_enable: lacking, cannot_disable: lacking };
    return /[2-5S]/.test(traits.get('levels') ?? '')
      ? {}
      : { cannot_enable: 'cannot be `enabled`: its script has no Default-Start line with a runlevel' };
  },
});
