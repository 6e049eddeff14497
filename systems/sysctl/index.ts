import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { type Demand, FLAG, input, insisting, TEXT } from '../shared/contracts.ts';
import { FOLDER_IS_THERE, MEMORY, partOfText, removing, setting } from '../shared/edits/contracts.ts';
import type { Kind } from '../shared/edits/kind.ts';
import { editor } from './edit.ts';
import { kernel } from './kernel.ts';
import { inImage, normalize } from './normalize.ts';

export const kind: Kind = { system: 'sysctl', editor, fields: ['value'], vital: 'value', live: kernel };

const properties = {
  value: {
    type: ['string', 'integer', 'null'],
    description: 'Its value. In the state, the one in the file.',
    examples: ['1', '32768 60999'],
  },
  running: { ...TEXT, description: 'The value that the kernel has. Goals set it through `value`.' },
  path: input(TEXT, 'The file, in place of /etc/sysctl.d/99-ordain.conf.'),
  live: input(FLAG, 'False leaves the running kernel alone.'),
  persist: input(FLAG, 'False leaves the file alone.'),
  ...MEMORY,
};

const KNOWN: Demand = [
  '.sysctl[$name].running != null or .host.self.is_image == true',
  '"the kernel has no readable parameter \\($name). Check the name; if a module brings it, `requires` the goal that loads it, or add `live: false`"',
];

const both = setting(kind, properties, ['value', 'running']);
const [write, remove] = [setting(kind, properties), removing(kind, properties)];
const FILE_ONLY = { name: { ...TEXT, pattern: ' in /' } };
const path = '/tmp/ordain-example.conf';

export const sysctl: SystemDefinition = defineSystem({
  system: 'sysctl',
  description: 'A kernel parameter, in the running kernel and in the file that sets it at boot.',
  ...partOfText(kind, properties),
  normalize,
  inImage,
  actions: {
    set: {
      description: 'Set it in the file and in the kernel, wherever it differs.',
      ...both,
      params: { ...both.params, name: { ...TEXT, pattern: '^\\S+$' } },
      ...insisting([KNOWN], FOLDER_IS_THERE.let),
      pre: FOLDER_IS_THERE.pre,
    },
    write: {
      description: 'Set it in the file only.',
      ...write,
      params: { ...write.params, ...FILE_ONLY },
      ...FOLDER_IS_THERE,
    },
    remove: { description: 'Take it out of the file.', ...remove, params: { ...remove.params, ...FILE_ONLY } },
  },
  examples: [
    { key: 'net.ipv4.tcp_keepalive_probes', states: [{ path, value: 10 }] },
    {
      key: 'net.ipv4.tcp_keepalive_intvl',
      states: [
        { path, value: 76, live: false },
        { path, exists: false },
      ],
    },
  ],
});
