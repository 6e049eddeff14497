import { describe, expect, it } from 'vitest';
import { type ImportedTask, importAnsible } from '../../importer/index.ts';
import { scratch } from '../support/cli.ts';

const STAT = '{stat: path=/etc/a, register: s}';
const PROBE = '{command: cat /etc/a, register: r, changed_when: false}';
const COMMAND = 'command: make creates=/made';

/** Each play is a list of tasks. */
function imported(...plays: (readonly string[])[]): { tasks: readonly ImportedTask[]; role: string } {
  const text = plays.map((tasks) => `- hosts: all\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`);
  const folder = scratch({ 'site.yml': text.join('') });
  const { tasks, roles } = importAnsible({ source: folder.path('site.yml'), out: folder.path('new') });
  return { tasks, role: folder.read(`new/roles/${roles.at(-1)}/role.yaml`) };
}

describe('a task that would do otherwise than in Ansible, for what stands around it', () => {
  it.each<[string, number, ...string[][]]>([
    ['holds only until', 0, ['service: name=a state=stopped', COMMAND, 'service: name=a state=started']],
    ['holds only until', 0, ['copy: dest=/a content=1', COMMAND, 'file: path=/a state=absent']],
    ['empties a folder', 0, ['file: path=/a state=absent', 'file: path=/a state=directory']],
    ['how the host was before', 2, [STAT, 'apt: name=a', '{command: first, when: not s.stat.exists and x}']],
    ['would come and go', 2, ['copy: dest=/etc/a content=1', STAT, '{apt: name=a, when: s.stat.exists}']],
    ['an output is read before', 2, ['copy: dest=/etc/a content=1', PROBE, 'copy: dest=/b content={{ r.stdout }}']],
    ['middle of the run', 1, ['apt: name=a', '{stat: path=/a, register: s, failed_when: not s.stat.exists}']],
    ['keep it stopped', 1, ['{apt: name=a, register: p}', '{service: name=a state=stopped, when: p.changed}']],
    ['declares nothing', 1, ['{apt: update_cache=yes, register: p}', '{command: make, when: p.changed}']],
    ['notifies by', 0, ['{debug: msg=a, changed_when: true, notify: h}']],
    ['wins in Ansible', 1, ['set_fact: x=1', '{copy: "dest=/a content={{ x }}", vars: {x: 2}}']],
    ['an earlier play sets', 1, ['set_fact: x=1'], ['copy: dest=/a content={{ x | default(2) }}']],
    ['the result of an earlier task', 1, [STAT], ['{apt: name=a, when: s.stat.exists}']],
  ])('is marked: %s', (reason, index, ...plays) => {
    const marked = imported(...plays).tasks.map(({ unsettled }) => unsettled.map((each) => each.reason).join(' '));
    expect(marked).toEqual(plays.flat().map((_, at) => (at === index ? expect.stringContaining(reason) : '')));
  });

  it('is marked where a variable has a value in only some turns of an include', () => {
    const folder = scratch({
      'role/tasks/main.yml': '- {include_tasks: turn.yml, loop: [a, b]}',
      'role/tasks/turn.yml': '- {set_fact: "x={{ item }}", when: y}\n- copy: dest=/{{ item }} content={{ x }}',
    });
    const { tasks } = importAnsible({ source: folder.path('role'), out: folder.path('new') });
    expect(tasks.at(-1)?.unsettled).toMatchObject([{ reason: expect.stringContaining('from turn to turn') }]);
  });

  it('refuses only some hosts, where it does without "become" or has an SELinux label', () => {
    const { tasks } = imported([
      '{apt: name=a, become: yes}',
      'copy: dest=/a content=1',
      'copy: dest=/b content=1 owner=b setype=etc_t',
    ]);
    const limits = [[], [expect.stringContaining('"become"')], [expect.stringContaining('SELinux is on')]];
    expect(tasks).toMatchObject(limits.map((each) => ({ status: 'converted', limits: each })));
  });
});

describe('a condition on an earlier task', () => {
  it('is dropped where the goal says the same', () => {
    const { role } = imported([STAT, '{file: path=/etc/a state=absent, when: s.stat.exists}']);
    expect(role).toContain('/etc/a: absent');
  });

  it('is understood beside another', () => {
    const { role } = imported([STAT, '{command: make, when: wanted and not s.stat.exists}']);
    expect(role).toContain('when: wanted, run: make, creates: /etc/a');
  });

  it('refuses the host on which a probe fails', () => {
    expect(imported([PROBE, 'copy: dest=/b content={{ r.stdout }}']).role).toContain('when: r.rc != 0');
  });
});
