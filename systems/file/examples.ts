import type { Example } from '../../core/definition.ts';

const PATH = '/tmp/ordain-example';
const [FILE, FOLDER, LINK] = [{ type: 'file', content: 'one\n' }, { type: 'directory' }, { target: 'nowhere' }];

export const examples: readonly Example[] = [
  {
    key: PATH,
    states: [
      { content: 'one\n', mode: '0640' },
      { content: 'two\n' },
      { mode: '0600', owner: 'nobody' },
      { uid: 42421, gid: 42421 },
      FOLDER,
      LINK,
      FILE,
      'absent',
      FOLDER,
      'absent',
      LINK,
    ],
  },
  {
    key: PATH,
    given: {
      command: { fill: { run: `mkdir ${PATH}; echo data >${PATH}/data`, creates: PATH, undo: `rm -r ${PATH}` } },
    },
    states: ['absent'],
  },
];
