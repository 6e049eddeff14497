import { describe, expect, it } from 'vitest';
import { type ImportedTask, importAnsible } from '../../importer/index.ts';
import { scratch } from '../support/cli.ts';

const STAT = '{stat: path=/etc/a, register: s}';
const PROBE = '{command: cat /etc/a, register: r, changed_when: false}';
const INSTALLED = "'a' in ansible_facts.packages";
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
    ['also reaches', 1, ['git: repo=/r dest=/a/b', 'file: path=/a recurse=yes group=b']],
    ['also reaches', 1, ['copy: dest=/a/b content=1', '{file: path=/a recurse=yes owner=b, when: x}']],
    ['also reaches', 1, ['copy: dest=/a/b content=1', 'file: path=/a recurse=yes mode=go-w']],
    ['also reaches', 2, ['set_fact: x=/a/b', 'copy: dest={{ x }} content=1', 'file: path=/a recurse=yes owner=b']],
    ['how the host was before', 2, [STAT, 'apt: name=a', '{command: first, when: not s.stat.exists and x}']],
    ['would come and go', 2, ['copy: dest=/etc/a content=1', STAT, '{apt: name=a, when: s.stat.exists}']],
    ['an output is read before', 2, ['copy: dest=/etc/a content=1', PROBE, 'copy: dest=/b content={{ r.stdout }}']],
    ['middle of the run', 1, ['apt: name=a', '{stat: path=/a, register: s, failed_when: not s.stat.exists}']],
    ['keep it stopped', 1, ['{apt: name=a, register: p}', '{service: name=a state=stopped, when: p.changed}']],
    ['declares nothing', 1, ['{apt: update_cache=yes, register: p}', '{command: make, when: p.changed}']],
    ['notifies by', 0, ['{debug: msg=a, changed_when: true, notify: h}']],
    ['wins in Ansible', 1, ['set_fact: x=1', '{copy: "dest=/a content={{ x }}", vars: {x: 2}}']],
    [
      'a package that its role changes',
      0,
      [`{copy: dest=/a content=1, when: "${INSTALLED}"}`, 'apt: name=a state=absent'],
    ],
    ['a package that its role changes', 1, ['apt: name=a', `{copy: dest=/a content=1, when: "not ${INSTALLED}"}`]],
    ['without "become"', 0, ['{command: make creates=/a, become_user: b}']],
    ['which Ordain lacks', 0, ['{copy: "dest=/a content={{ x }}", vars: {x: "{{ ansible_lvm }}"}}']],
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

describe('a task that does the same only on some hosts', () => {
  it.each<[string, ...string[]]>([
    ['without its home', 'user: name=a'],
    ['recommended packages', 'apt: name=a install_recommends=yes'],
    ['the same source', 'apt_repository: repo="deb https://example.org/a b c"'],
    ['"pattern"', 'service: name=a state=started pattern=b'],
    ['not to be followed', 'file: path=/a owner=b follow=no'],
    ['"ignore_errors" is on', '{apt: name=a, ignore_errors: "{{ lax }}"}'],
    ['"environment" sets', '{apt: name=a, environment: "{{ proxy }}"}'],
  ])('has a limit: %s', (reason, ...tasks) => {
    const limits = [expect.stringContaining(reason)];
    expect(imported(tasks).tasks.at(-1)).toMatchObject({ status: 'converted', limits });
  });
});

it('marks a task whose default reads a fact that Ordain lacks, and asks the host for its version of Python', () => {
  const folder = scratch({
    'role/defaults/main.yml': 'a: "{{ ansible_lvm }}"\nb: "{{ ansible_python_version }}"',
    'role/tasks/main.yml': '- copy: dest=/a content={{ a }}\n- copy: dest=/b content={{ b }}',
  });
  const { tasks } = importAnsible({ source: folder.path('role'), out: folder.path('new') });
  expect(tasks.map(({ status }) => status)).toEqual(['unsettled', 'converted']);
  expect(folder.read('new/roles/role/role.yaml')).toMatch(/ansible_python_version: .*python3 -V/);
});

describe('a condition on an earlier task', () => {
  it('is dropped where the goal says the same', () => {
    const { role } = imported([STAT, '{file: path=/etc/a state=absent, when: s.stat.exists}']);
    expect(role).toContain('/etc/a: absent');
  });

  it('on a package of its own role is no "when", which would be an error', () => {
    const install = `{apt: name=a, when: "'a' not in ansible_facts.packages"}`;
    const { role, tasks } = imported([install, `{copy: dest=/a content=1, when: "${INSTALLED}"}`]);
    expect(tasks.map(({ status }) => status)).toEqual(['converted', 'converted']);
    expect([role.includes('when:'), role.match(/\[1\] if /g)]).toEqual([false, ['[1] if ']]);
  });

  it('is understood beside another', () => {
    const { role } = imported([STAT, '{command: make, when: wanted and not s.stat.exists}']);
    expect(role).toMatch(/when: wanted,?\s+run: make,?\s+creates: \/etc\/a/);
  });

  it('refuses the host on which a probe fails', () => {
    expect(imported([PROBE, 'copy: dest=/b content={{ r.stdout }}']).role).toContain('when: r.rc != 0');
  });
});
