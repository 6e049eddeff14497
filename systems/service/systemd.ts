import { type ActionDefinition, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, insisting, TEXT } from '../shared/contracts.ts';
import changeText from './change.sh';
import { examples } from './examples.ts';
import { about, DEFINING } from './index.ts';
import { observe } from './observe.ts';
import { normalize, unitOf } from './units.ts';

type Part = 'run' | 'save' | 'undo' | 'settle';

function bodies(calls: { readonly [part in Part]?: string }, contract: ActionDefinition = {}): ActionDefinition {
  const scripts = Object.entries(calls).map(([part, call]) => [part, `${changeText}\n${call}`]);
  return {
    ...contract,
    ...Object.fromEntries(scripts),
    let: { ...contract.let, unit: ({ name }) => unitOf(String(name)) },
  };
}

const linking = (run: string, contract?: ActionDefinition): ActionDefinition =>
  bodies({ save: 'save_links', run, undo: 'restore_links' }, contract);

const MASK = 'systemctl mask --quiet -- "$unit"';
/** The mask is a link, where the unit's own file would be. */
const BY_LINK: ActionDefinition = {
  ...insisting([], { mask_link: ({ name }) => `/etc/systemd/system/${unitOf(String(name))}` }),
  disturbs: ['file:$mask_link'],
};
const REREAD = 'systemctl daemon-reload';

export const systemd: SystemDefinition = defineSystem({
  system: 'systemd',
  implements: 'service',
  platform: '.service_mgr == "systemd"',
  normalize,
  observe,
  examples,
  actions: {
    start: bodies({
      save: 'save_followers Requires,Wants,BindsTo !=',
      run: 'take_up_changes start',
      undo: 'undo_start',
    }),
    stop: bodies({
      save: 'save_followers RequiredBy,BoundBy,ConsistsOf =',
      run: 'run_stop',
      undo: 'undo_stop',
      settle: 'return_to_old restart',
    }),
    restart: bodies({ run: 'take_up_changes restart', undo: 'return_to_old restart' }),
    reload: bodies({ run: 'take_up_changes reload', undo: 'return_to_old reload' }),
    enable: linking('systemctl enable --quiet -- "$unit"'),
    disable: linking('disable_unit'),
    mask: linking(MASK),
    unmask: linking('unmask_unit'),
    reread: { ...DEFINING.reread, run: REREAD, undo: REREAD },
    load: bodies({ run: 'load_unit', undo: ':', settle: 'unload_unit' }, DEFINING.load),
    unload: bodies({ run: 'unload_unit', undo: ':', settle: REREAD }, DEFINING.unload),
    bar: linking(MASK, {
      description: 'Mask a unit that the host does not have.',
      params: { name: TEXT, masked: { ...FLAG, not: { const: false } } },
      ...BY_LINK,
      pre: about({ exists: false }),
      post: about({ masked: '$masked', running: false, enabled: false }),
      declared_only: true,
    }),
    unbar: linking('unmask_unit', {
      description: 'Unmask a unit that the host does not have.',
      params: { name: TEXT },
      ...BY_LINK,
      pre: about({ masked: true, running: false, defined_in: null }),
      post: about({ exists: false }),
      declared_only: true,
    }),
  },
});
