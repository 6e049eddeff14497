import type { Example } from '../../core/definition.ts';

const [STAFF, GUESTS] = ['ordain-example-staff', 'ordain-example-guests'];

export const examples: readonly Example[] = [
  {
    key: 'ordain-example',
    given: { group: { [STAFF]: 'present', [GUESTS]: 'present' } },
    states: [
      { shell: '/bin/sh', groups: [STAFF] },
      { shell: '/bin/false', comment: 'An example' },
      { password: false, locked: true },
      { uid: 42421 },
      { home: '/nonexistent' },
      { groups: [GUESTS] },
      { groups: { $without: [STAFF] } },
      { groups: { $exact: [STAFF] } },
      { group: GUESTS },
      'absent',
    ],
  },
];
