/** A playbook that needs only ansible-core, and changes only what lies under the variable `top`. */
export const SITE: Readonly<Record<string, string>> = {
  'hosts.ini': '[web]\nlocalhost ansible_connection=local\n',
  'group_vars/web.yml': 'level: inventory\ncolour: inventory\nshade: inventory\nsize: inventory\nsecret_mode: 0600\n',
  'vars/main.yml': 'from_file: "{{ level }} and file"\n',
  'templates/override.j2': 'from the playbook: {{ shared }}\n',
  'site.yml': `
- name: The site
  hosts: web
  vars: {level: play, shade: play, layout: override.j2}
  vars_files: [vars/main.yml]
  pre_tasks:
    - set_fact: early=before
  roles:
    - app
    - {role: page, title: one}
    - role: page
      vars: {title: two}
    - {role: page, title: never, when: level == 'other'}
    - {role: page, title: tagged, tags: "never,wipe"}
  tasks:
    - include_role: {name: page}
      vars: {title: "{{ level }}-{{ item }}"}
      loop: [a, b]
    - {include_role: {name: platform}, vars: {title: include, flavour: "{{ level }}"}}
    - copy: dest={{ top }}/private.txt content={{ inner | default('hidden') }}
    - name: Uses a role's default and its fact
      ansible.builtin.copy: dest={{ top }}/play.txt content="{{ shared }} {{ total }} {{ early }}\\n"
`,
  'roles/base/defaults/main.yml': 'shared: lent\n',
  'roles/base/tasks/main.yml': `
- file: path={{ top }}/etc state=directory mode=0750
  notify: note the change
`,
  'roles/page/tasks/main.yml': `
- copy: {dest: "{{ top }}/etc/{{ title }}.page", content: "{{ title }} {{ shared }}"}
`,
  'roles/platform/vars/main.yml': 'inner: leaked\n',
  'roles/platform/vars/os.yml': 'flavour: file\n',
  'roles/platform/tasks/main.yml': `
- include_vars: os.yml
- copy: dest={{ top }}/{{ title }} content="{{ flavour }} {{ inner }}"
`,
  'roles/app/meta/main.yml': 'dependencies: [base]\n',
  'roles/app/defaults/main.yml': `
level: default
colour: default
enabled: yes
layout: app.j2
sites:
  - {name: a, aliases: [x, y]}
  - {name: b, aliases: [], state: absent}
limits: {open: 1024, "80": 2}
spaced: two words
star: "k*"
`,
  'roles/app/vars/main.yml': 'shade: role\n',
  'roles/app/vars/Linux.yml': 'size: platform\n__owner: "{{ size }}-owner"\n',
  'roles/app/vars/Other.yml': 'size: wrong\n',
  'roles/app/files/tree/inner/leaf.txt': 'leaf\n',
  'roles/app/templates/app.j2':
    '{{ level }} {{ colour }} {{ shade }} {{ size }} {{ owner }} {{ from_file }} {{ enabled }} {{ early }} {{ stage }}\n',
  'roles/app/templates/alias.j2': '{{ site.name }}/{{ item }}/{{ suffix }}\n',
  'roles/app/handlers/main.yml': `
- name: note the change
  shell: echo noted >> {{ top }}/handled
  notify: pass it on
- name: note the change
  command: /bin/false
- name: pass it on
  shell: cat {{ top }}/etc/list >> {{ top }}/handled
- name: never notified
  command: /bin/false
`,
  'roles/app/tasks/site.yml': `
- set_fact: {label: "site-{{ site.name }}"}
- copy: dest={{ top }}/etc/{{ site.name }}.label content={{ label }}
- template: {src: alias.j2, dest: "{{ top }}/etc/{{ site.name }}-{{ item }}"}
  with_items: "{{ site.aliases }}"
  vars: {suffix: "{{ item | upper }}"}
`,
  'roles/app/tasks/guess.yml': `
- set_fact: {guessed: first}
- set_fact: {guessed: "{{ guessed }} second"}
- copy: {dest: "{{ top }}/etc/guessed", content: "{{ guessed }}"}
`,
  'roles/app/tasks/on-Linux.yml': '- copy: {dest: "{{ top }}/etc/platform", content: linux, mode: "u=rw,g=r,o="}\n',
  'roles/app/tasks/on-Other.yml': '- some_module: {}\n',
  'roles/app/tasks/main.yml': `
- include_vars: "{{ item }}"
  with_first_found: ["{{ ansible_facts.distribution }}-0.yml", "{{ ansible_facts.system }}.yml", Other.yml]
- set_fact: {owner: "{{ __owner }}", stage: one}
  when: owner is not defined
- set_fact: {total: "{{ total | default(0) + item.value }}"}
  with_dict: "{{ limits }}"
- template: {src: app.j2, dest: "{{ top }}/etc/first", mode: "{{ secret_mode }}"}
  notify: [note the change]
- set_fact: stage=two
- template: {src: app.j2, dest: "{{ top }}/etc/second", mode: 0640, validate: "test -s %s"}
- template: {src: "{{ layout }}", dest: "{{ top }}/etc/"}
- include_tasks: site.yml
  loop: "{{ sites }}"
  loop_control: {loop_var: site}
- include_tasks: guess.yml
  when: guessed is undefined
- include_tasks: "on-{{ ansible_facts.system }}.yml"
- copy: src=tree dest={{ top }}/etc
- when: enabled
  block:
    - lineinfile:
        path: "{{ top }}/etc/hosts"
        regexp: "^{{ item.name }} "
        line: "{{ item.name }} {{ index }}"
        state: "{{ item.state | default('present') }}"
        create: yes
        mode: "640"
      loop: "{{ sites }}"
      loop_control: {index_var: index}
    - blockinfile: {path: "{{ top }}/etc/blocks", block: "one\\ntwo", create: true}
- file: {src: first, dest: "{{ top }}/etc/link", state: link}
- file: {path: "{{ top }}/stale", state: absent}
- copy: {dest: "{{ top }}/etc/{{ item.0 }}{{ item.1 }}", content: ""}
  with_nested: [[p], [1, 2]]
- copy: {dest: "{{ top }}/etc/{{ item }}", content: "{{ item }}"}
  with_sequence: start=9 end=10 format=n%02d
- {command: echo "v 1.2", register: version, changed_when: false}
- copy: {dest: "{{ top }}/etc/version", content: "{{ version.stdout.split()[1] }}"}
- {stat: "path={{ top }}/built", register: built}
- when: not built.stat.exists
  block:
    - shell: cat second > ../half; echo '{{ spaced }}' "{{ spaced }}" >> ../half
      args: {chdir: "{{ top }}/etc"}
    - command: cp {{ top }}/half {{ top }}/built
- command: touch "{{ top }}/a;b" {{ top }}/* creates="{{ top }}/a;b"
- {command: "grep -q done {{ top }}/log", register: logged, failed_when: false, changed_when: false}
- shell: echo "done $WHO" >> {{ top }}/log
  environment: {WHO: "{{ level }}"}
  when: logged.rc != 0
- {stat: {path: "{{ top }}/{{ item }}"}, loop: [kept, nothing], register: seen}
- copy: {dest: "{{ top }}/etc/saw-{{ item.item }}", content: "{{ item.stat.exists }}!"}
  loop: "{{ seen.results }}"
- lineinfile: {path: "{{ top }}/etc/list", line: "{{ item }}", create: yes}
  loop: [z2, a, z1]
- lineinfile: {path: "{{ top }}/etc/list", line: b, insertbefore: ^z}
- copy: {dest: "{{ top }}/etc/joined", content: "{{ ['a', 'b'] | join('\\n') }}"}
- shell: printf '[%s]' {{ spaced | quote }} {{ enabled }} > {{ top }}/quoted creates={{ top }}/quoted
- command: touch {{ top }}/{{ star }} {{ top }}/starred creates={{ top }}/starred
- assert: {that: [total == 1026]}
`,
};
