import { type ActionDefinition, defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG, insisting, TEXT } from '../shared/contracts.ts';
import changeText from './change.sh';
import { about } from './index.ts';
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
const REREAD = 'systemctl daemon-reload';

export const systemd: SystemDefinition = defineSystem({
  system: 'systemd',
  implements: 'service',
  platform: '.service_mgr == "systemd"',
  normalize,
  observe,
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
    reread: {
      description: 'Have systemd read the changed files of a unit.',
      params: { name: TEXT, definition: TEXT },
      ...insisting(),
      pre: about({ exists: true }),
      post: about({ definition: '$definition' }),
      batch: true,
      run: REREAD,
      undo: REREAD,
    },
    // `definition` has a value only where a role declares one of the unit's files.
    load: bodies(
      { run: 'load_unit', undo: ':', settle: 'unload_unit' },
      {
        description: 'Have systemd read a new unit.',
        params: { name: TEXT, definition: TEXT },
        ...insisting(),
        pre: about({ exists: false }),
        post: about({ definition: '$definition' }),
        declared_only: true,
      },
    ),
    unload: bodies(
      { run: 'unload_unit', undo: ':', settle: REREAD },
      {
        description: 'Have systemd forget a unit whose file has gone.',
        params: { name: TEXT },
        ...insisting([['$defined_in != null', '"\\($name) has no file to remove"']], {
          defined_in: '.service[$name].defined_in',
        }),
        pre: { ...about({ running: false, enabled: false, masked: false }), file: { $defined_in: { exists: false } } },
        post: about({ exists: false }),
        declared_only: true,
      },
    ),
    bar: linking(MASK, {
      description: 'Mask a unit that the host does not have.',
      params: { name: TEXT, masked: { ...FLAG, not: { const: false } } },
      ...insisting(),
      pre: about({ exists: false }),
      post: about({ masked: '$masked', running: false, enabled: false }),
      declared_only: true,
    }),
    unbar: linking('unmask_unit', {
      description: 'Unmask a unit that the host does not have.',
      params: { name: TEXT },
      ...insisting(),
      pre: about({ masked: true, running: false, defined_in: null }),
      post: about({ exists: false }),
      declared_only: true,
    }),
  },
});
