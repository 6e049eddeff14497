import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { type Imported, importAnsible } from '../../importer/index.ts';
import { yamlText } from '../../importer/output/yaml.ts';
import { Float, Unsafe, type Value } from '../../project/values.ts';
import { parseYaml } from '../../project/yaml/index.ts';
import { scratch } from '../support/cli.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA ada';

/** A task, and the state that it comes to. */
const CONVERTED: readonly (readonly [string, string])[] = [
  ['apt: pkg=a,b=1.2 update_cache=yes', 'package: {a: {start: true}, b: {start: true, version: "1.2"}}'],
  ['{apt: name=c policy_rc_d=101, register: r, until: r is success}', 'package: {c: present}'],
  ['{yum: name=d, environment: {LANG: C}, ignore_errors: "{{ ansible_check_mode }}"}', 'package: {d: present}'],
  ['ansible.builtin.apt: {name: [a], state: removed, purge: yes}', 'package: {a: {exists: false, purge: true}}'],
  ['action: yum name=a', 'package: {a: present}'],
  ['systemd: {unit: a, state: stopped, masked: yes}', 'service: {a: {running: false, masked: true}}'],
  ['user: name=a groups=b,c system=yes', 'user: {a: {groups: {$exact: [b, c]}, system: true, create_home: true}}'],
  ['user: {name: a, groups: [b], append: yes, uid: "7"}', 'user: {a: {groups: [b], uid: 7}}'],
  ['group: name=a state=absent', 'group: {a: absent}'],
  [
    'file: {dest: /a, mode: 02750, state: directory}',
    'file: {/a: {type: directory, never_replace: file, mode: "2750"}}',
  ],
  ['file: {path: /a, recurse: yes, mode: go-w}', 'directory_tree: {/a: {mode: go-w, directory_mode: go-w}}'],
  ['cron: name=a job=b special_time=daily cron_file=c', 'cron: {a: {path: c, job: b, schedule: "@daily"}}'],
  ['cron: name=A value=b env=yes', 'cron: {A: {value: b}}'],
  ['ansible.posix.sysctl: {name: a.b, value: yes}', 'sysctl: {a.b: {value: 1, path: /etc/sysctl.conf}}'],
  [
    'mount: path=/a src=b fstype=ext4 state=present',
    'mount: {/a: {source: b, type: ext4, options: defaults, live: false}}',
  ],
  [
    'ini_file: path=/a section=s option=o value=1',
    'setting: {ini_file: {path: /a, format: ini, section: s, key: o, value: "1", separator: " = ", create: true}}',
  ],
  ['get_url: url=https://example.org/a dest=/b/a', 'download: {/b/a: {url: "https://example.org/a", checksum: none}}'],
  [
    'unarchive: {src: /a.tgz, dest: /b, remote_src: yes, extra_opts: [--strip-components=1]}',
    'archive: {unarchive: {from: /a.tgz, path: /b, strip_components: 1, as_packed: true}}',
  ],
  ['{git: repo=/a dest=/b version=HEAD, become_user: c}', 'git: {/b: {repository: /a, owner: c}}'],
  [
    'apt_repository: repo="deb [arch=all] https://example.org/a b c"',
    `line: {apt_repository: {path: /etc/apt/sources.list.d/example_org_a.list, create: true,
      line: "deb [arch=all] https://example.org/a b c"}}`,
  ],
  ['postgresql_db: name=a encoding=UTF-8', 'postgres_database: {a: {encoding: UTF-8}}'],
  ['timezone: name=UTC', 'host: {self: {timezone: UTC}}'],
  [
    'postgresql_user: name=a role_attr_flags=CREATEDB,NOLOGIN',
    'postgres_role: {a: {create_database: true, login: false}}',
  ],
  [
    `authorized_key: {user: a, key: "${KEY}", exclusive: yes}`,
    `authorized_key: {authorized_key: {user: a, key: ${KEY}, exclusive: true}}`,
  ],
  [
    'authorized_key: user=a key={{ keys }}',
    `authorized_key: {authorized_key: {user: a, key: "{{ public_key }}",
      for_each: {public_key: "keys.splitlines() | map('trim') | select('match', '[^#]')"}}}`,
  ],
];

const UNSETTLED: readonly (readonly [string, string])[] = [
  ['apt: name=a state=latest', 'latest version'],
  ['{file: path=/a state=touch, check_mode: yes}', 'only tries'],
  ['apt: upgrade=dist', '"upgrade: dist"'],
  ['service: name=a state=restarted', 'in every run'],
  ['copy: dest=/a content=b force=no', '"force: false"'],
  ['copy: dest=/a src=missing', 'not found'],
  ['file: path=/a mode=g+X', 'depends on the mode'],
  ['unarchive: src=/c.tgz dest=/c remote_src=yes creates=/c/a', '"creates" decides'],
  ['get_url: url=https://example.org/a dest=/b/', 'the server chooses'],
  ['get_url: url=https://example.org/a dest=/b http_agent=c', '"http_agent"'],
  ['{apt: name=a, ignore_errors: yes}', 'whether it has failed'],
  ['{command: make creates=/a, register: r, failed_when: r.rc > 1}', 'whether it has failed'],
  ['{apt: name=a, register: r, until: r is changed}', 'until something holds'],
  ['{stat: path=/a, register: r, until: r.stat.exists}', 'until something holds'],
  ['{apt: name=a, environment: {http_proxy: b}}', 'sets http_proxy'],
  ['{command: make creates=/a, become_flags: -i}', 'another environment'],
  ['{set_fact: "a={{ 9 | random }}", run_once: yes}', 'values of the first'],
  ['{set_fact: a=b, delegate_to: c, delegate_facts: yes}', 'another host'],
  ['{file: path=/a state=touch, loop: [1], loop_control: {break_when: item}}', 'its loop'],
  ['file: path=~/a state=touch', 'not absolute'],
  ['file: path=/a state=touch colour=red', '"colour"'],
  ['{file: path=/a state=touch, delegate_to: b}', 'another machine'],
  ['{file: path=/a state=touch, become_user: b}', 'another user'],
  ['{file: path=/a mode=0600, notify: nobody}', 'no handler'],
  ['{file: path=/a state=touch, with_random_choice: [1]}', 'its loop'],
  ['copy: dest=/a content="{{ b | json_query(c) }}"', 'json_query'],
  ["lineinfile: {path: /a, regexp: (b), line: '\\1', backrefs: yes}", 'parts of the old one'],
  ['shell: "{% if a %}b{% endif %} creates=/c"', 'never rendered'],
  ['{command: make, register: r, changed_when: false}', 'never run'],
  ['{command: make, register: r, check_mode: false, changed_when: r.rc == 2}', 'Nothing says'],
  ['{shell: "sed {{ o }} creates=/a", vars: {o: \'-e "a b"\'}}', 'syntax of the shell'],
  ['include_tasks: main.yml', 'includes itself'],
  ['include_role: name=missing', 'not found'],
];

function convert(tasks: string, handlers = ''): { state: unknown; result: Imported } {
  const folder = scratch({ 'role/tasks/main.yml': tasks, 'role/handlers/main.yml': handlers });
  const result = importAnsible({ source: folder.path('role'), out: folder.path('new') });
  return { state: (load(folder.read('new/roles/role/role.yaml')) as { state: unknown }).state, result };
}

describe('a task', () => {
  it.each(CONVERTED)('%s is converted', (task, state) => {
    const { state: made, result } = convert(`- ${task}`);
    // Its only commands are its limits.
    expect({ ...(made as object), command: undefined }).toEqual(load(state));
    expect(result.counts.converted).toBe(1);
  });

  it.each(UNSETTLED)('%s is marked', (task, reason) => {
    const { state, result } = convert(`- ${task}`);
    expect(result.tasks).toMatchObject([{ line: 1, unsettled: [{ reason: expect.stringContaining(reason) }] }]);
    expect(JSON.stringify(state)).toContain('UNSETTLED');
  });

  it('that is converted gives goals that Ordain takes', () => {
    const folder = scratch({ 'role/tasks/main.yml': CONVERTED.map(([task]) => `- ${task}\n`).join('') });
    folder.run(['import', 'role', '--out', 'new']);
    const run = folder.run(['validate', '-e', JSON.stringify({ keys: KEY })], { prefix: ['env', '-C', 'new'] });
    expect(run.code, run.text).toBe(0);
  });

  it('turns a module of Apache on or off with a command that can be undone', () => {
    const { state } = convert('- apache2_module: name=a\n- apache2_module: name=b state=absent force=yes');
    const [on, off] = ['a2enmod -q "$module"', 'a2dismod -q -f "$module"'];
    expect(state).toMatchObject({
      command: {
        'Apache module a': { run: on, undo: off, env: { module: 'a' } },
        'Apache module b': { run: off, undo: on, check: expect.stringMatching(/^! test/) },
      },
    });
  });

  it('keeps its order between an account and the files that shape a new one', () => {
    const { state } = convert('- user: name=a\n- file: path=/etc/skel/b state=touch\n- user: name=c\n- user: name=a');
    expect(state).toMatchObject({
      file: { '/etc/skel/b': { requires: ['user:a'] } },
      user: { c: { requires: ['file:/etc/skel/b'] } },
    });
    expect(JSON.stringify(state).match(/requires/g)).toHaveLength(2);
  });

  it('keeps its order only around a command, and is watched by its handler', () => {
    const { state } = convert(
      `- file: path=/a state=touch
- {file: path=/b state=touch modification_time=preserve, notify: topic}
- {name: c, command: c creates=/c}
- file: path=/d state=touch
- file: path=/e state=touch mode=0600
- file: path=/e mode=0644`,
      '- {name: h, listen: topic, service: name=s state=reloaded}',
    );
    expect(state).toEqual(
      load(`
file:
  /a: {type: file}
  /b: {type: file}
  /d: {type: file, requires: ["command:c"]}
  /e: [{type: file, mode: "0600", requires: ["command:c"]}, {mode: "0644", priority: 1, requires: ["command:c"]}]
command: {c: {run: c, creates: /c, cwd: "{{ login_folder }}", requires: ["file:/a", "file:/b"]}}
service: {s: {running: true, on_change: reload, priority: -2, watch: ["file:/b"]}}`),
    );
  });
});

it('writes YAML that both dialects read as it was', () => {
  const texts = [
    'yes',
    '0644',
    '1.10',
    '22:22',
    '',
    ' a',
    'a: b',
    'a #b',
    '{{ a }}',
    'a\n',
    'a\n b\n',
    ' a\nb',
    'a\nb\n\n',
  ];
  const odd = ['it\'s "x"\\', '\u0085', '2020-01-01', '~', '- a', 'a,b', '<<', 'a\n\tb \nc', null, 420, new Float(1)];
  const items: Value[] = [...texts, ...odd, new Unsafe('{{ a\nb }}'), [], new Map()];
  const value = new Map<string, Value>([
    ['all', items],
    ...items.map((item, index) => [`n${index}`, [new Map([['k', item]]), [item]]] as [string, Value]),
    ...texts.map((text) => [text, text] as [string, Value]),
  ]);
  for (const dialect of ['core', 'ansible'] as const) {
    expect(parseYaml(yamlText(value), 'f', { dialect }).value).toEqual(value);
  }
});
