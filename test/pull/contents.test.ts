import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inline, pullFleet, VAULT_PASSWORD, vaulted } from './support.ts';

const ASSIGNED = { 'group_vars/web/roles.yml': 'ordain_roles: {app: {}}\n' };

test("one host's bundle holds nothing of another's", async () => {
  const own = (host: string): Record<string, string> => ({
    [`host_vars/${host}/plain.yml`]: `note: mark-${host}-plain\nunread: mark-unread\naddress: address-of-${host}\ntoken: ${inline(`mark-${host}-inline`)}\nansible_become_password: mark-sudo-${host}\n`,
    [`host_vars/${host}/vault.yml`]: vaulted(`db_password: mark-${host}-vault\nansible_password: mark-login\n`),
    [`roles/app/files/${host}.key`]: vaulted(`mark-${host}-key`),
    [`roles/app/files/${host}.conf`]: `mark-${host}-conf\n`,
    [`roles/app/templates/parts/${host}.j2`]: `mark-${host}-part\n`,
    [`roles/app/files/only-${host}`]: `mark-${host}-switched\n`,
    [`certs/${host}.pem`]: `mark-${host}-cert\n`,
    [`roles/for_${host}/role.yaml`]: `# mark-${host}-role\nparams: {word: {type: string}}\n`,
    [`roles/for_${host}/systems/own.yaml`]: `# mark-${host}-system\nsystem: of_${host}\nstate: {properties: {}}\nobserve: echo {}\n`,
    [`host_vars/${host}/roles.yml`]: `ordain_roles: {for_${host}: {word: mark-${host}-argument}}\n`,
  });
  const fleet = await pullFleet({
    ...own('web1'),
    ...own('web2'),
    'group_vars/web/roles.yml': 'ordain_roles: {app: {}, for_web2: false, for_web1: {word: mark-overridden}}\n',
    'host_vars/web2/roles.yml': 'ordain_roles: {for_web1: false, for_web2: {word: mark-web2-argument}}\n',
    'group_vars/all/plain.yml': `
ports: {web1: mark-web1-port, web2: mark-web2-port}
logins: [{host: web1, password: mark-web1-unvaulted}, {host: web2, password: mark-web2-unvaulted}]
by_name: {web1: "{{ vault_first }}", web2: "{{ vault_second }}"}
weights: {web1: 1, web2: 2}`,
    'group_vars/all/vault.yml': vaulted(`
by_host: {web1: mark-web1-shared, web2: mark-web2-shared}
accounts: [{host: web1, password: mark-web1-listed}, {host: web2, password: mark-web2-listed}]
looped: [{host: web1, password: mark-web1-looped}, {host: web2, password: mark-web2-looped}]
in_vars: [{host: web1, word: mark-web1-turn}, {host: web2, word: mark-web2-turn}]
vault_first: mark-web1-named
vault_second: mark-web2-named
unused: mark-unread`),
    'roles/app/files/Linux.conf': 'for any Linux',
    'roles/app/templates/all.j2': `{{ ansible_system }} {{ note }} {{ token }} {{ db_password }}
{{ ports[inventory_hostname] }} {{ by_host[inventory_hostname] }}
{% for account in accounts if account.host == inventory_hostname %}{{ account.password }} {% endfor %}
{{ by_name[inventory_hostname] }} {{ chosen }} {{ weights.values() | sum }}
{% include 'parts/' ~ inventory_hostname ~ '.j2' %}
{{ lookup('file', 'certs/' ~ inventory_hostname ~ '.pem') }}
{% if inventory_hostname == 'web2' %}{{ theirs }}{% else %}{{ ours }}{% endif %}
{% for host in groups.web %} {{ hostvars[host].address }}{% endfor %}
`,
    'roles/app/role.yaml': `
defaults:
  ours: ${inline('mark-web1-default', '  ')}
  theirs: ${inline('mark-web2-default', '  ')}
vars:
  - {for_each: in_vars, when: item.host == inventory_hostname, set: {chosen: "{{ item.word }} {{ ansible_system }}"}}
state:
  file:
    "{{ out }}/login": {for_each: logins, when: item.host == inventory_hostname, content: "{{ item.password }}"}
    "{{ out }}/all": {template: all.j2}
    "{{ out }}/key": {source: "{{ inventory_hostname }}.key"}
    "{{ out }}/conf": {source: "{{ inventory_hostname }}.conf"}
    "{{ out }}/system": {source: "{{ ansible_system }}.conf"}
    "{{ out }}/looped": {for_each: looped, when: item.host == inventory_hostname, content: "{{ item.password }}"}
    "{{ out }}/never": {for_each: "[unused] + looped", when: "'db' in group_names", content: "{{ item }}"}
    "{{ out }}/listed": {content: "{{ ansible_hostname in by_host }}."}
    "{{ out }}/one": {source: only-web1, when: inventory_hostname == 'web1'}
    "{{ out }}/two": {source: only-web2, when: inventory_hostname == 'web2'}
`,
  });
  const { stdout } = fleet.bundle();
  expect(stdout).toContain('reads of other hosts: address, weights');
  const kinds =
    'argument cert conf default inline key listed looped named part plain port role shared switched system turn unvaulted vault';
  for (const host of ['web1', 'web2']) {
    const opened = await fleet.opened(host);
    expect([...new Set(opened.match(/mark-[\w-]+/g))].sort()).toEqual(
      kinds.split(' ').map((kind) => `mark-${host}-${kind}`),
    );
    expect(opened).not.toContain(VAULT_PASSWORD);
    expect(opened, 'a vault, which a guessed password would open').not.toMatch(/[0-9a-f]{80}/);
    expect(fleet.read(`bundles/${host}.bundle`)).not.toContain('mark-');
  }

  const pulled = fleet.pull('web1');
  expect(pulled.status, pulled.text).toBe('changed');
  expect(fleet.read('out-web1/key')).toBe('mark-web1-key');
  expect(fleet.read('out-web1/all')).toContain('mark-web1-default address-of-web1 address-of-web2');
  expect(fleet.push('plan')).toMatchObject({ status: 'unchanged' });
  const left = [pulled.text, fleet.read('state-web1-pull/report.json'), fleet.read('state-web1/ledger')].join();
  expect(left).not.toMatch(/mark-web1-(?:inline|vault|key|shared|listed|default)/);
  expect(readdirSync(fleet.folder.path('memory'))).toEqual(['.keep']);
});

test('what facts, state and the controller decide comes out as under push', async () => {
  const fleet = await pullFleet({
    'group_vars/all.yml': `
ordain_merge: {tools: append}
tools: "{{ ['first'] }}"
ordain_implementations: {greeting: plain}
`,
    'group_vars/web.yml': `
ordain_roles:
  app: {memory: "{{ ansible_memtotal_mb }}"}
  maybe: "{{ ansible_system == 'Linux' }}"
  typed: {word: "{{ yes_word }}"}
  shared: {}
tools: [second]
by_system: {Linux: {word: "{{ yes_word }}"}, Darwin: {word: no}}
yes_word: aye
word_Linux: named
numbers: [1.0, 12345678901234567890, 2020-01-02 03:04:05, !unsafe "{{ raw }}", {443: a, 80: b}]
users: [{name: ada, home: "{{ ansible_user_dir }}"}]
wanted: {path: "@/probe"}
in_macro: macro
nested: {list: ["{{ ansible_system }}", "{{ in_later }}"]}
in_later: later
in_branch: branch
in_list: appended
in_parent: parent
in_system: system
parts: [first, second]
in_later_turn: turn
never_read: all the same
`,
    'ordain.yaml': 'name: shop\ninventory: hosts.ini\npackages: [roles-of-ours]\n',
    'node_modules/roles-of-ours/package.json': '{}',
    'node_modules/roles-of-ours/roles/shared/role.yaml': 'state: {file: {"{{ out }}/shared": {source: shared}}}',
    'node_modules/roles-of-ours/roles/shared/files/shared': 'of a package',
    probe: 'there',
    'systems/greeting.yaml': 'system: greeting\nstate: {properties: {text: {type: string}}}\n',
    'systems/plain.yaml':
      'system: plain\nimplements: greeting\nstate: {file: {"{{ out }}/{{ name }}": {template: greeting.j2}}}\n',
    'systems/templates/greeting.j2': '{{ text }} {{ in_system }}',
    'systems/remote.yaml':
      'system: remote\nruns_on: controller\nstate: {properties: {}}\nobserve: echo {} # controller-token\n',
    'roles/maybe/role.yaml': 'state: {file: {"{{ out }}/maybe": {content: "{{ tools | join }}"}}}',
    'roles/typed/role.ts': `import { defineRole } from 'ordain';
import { loud } from '../../lib/loud.ts';
export default defineRole({ params: { word: { type: 'string' } }, state: ({ word }) => ({ file: { '@/typed': { content: loud(word) } } }) });`,
    'lib/loud.ts': 'export const loud = (text: string): string => text.toUpperCase();',
    'roles/app/vars/Linux.yml': 'of_platform: "{{ yes_word }} on Linux"\n',
    'roles/app/vars/default.yml': 'of_platform: elsewhere\n',
    'roles/app/vars/first.yml': 'of_first: 1\n',
    'roles/app/vars/second.yml': 'of_second: 2\n',
    'roles/app/files/ada.txt': 'of ada',
    'roles/app/files/globbed/a.txt': 'globbed',
    'roles/app/files/site/bin/run': '#!/bin/sh\n',
    'roles/app/templates/Linux.j2': 'for Linux {{ in_branch }}',
    'roles/app/templates/fallback.j2': 'fallback',
    'roles/app/templates/macros.j2':
      '{% macro say(word) %}{{ ansible_system }} {{ word }} {{ in_macro }}{% endmacro %}',
    'roles/app/templates/base.j2': '{{ ansible_system }} {% block body %}{% endblock %} {{ in_parent }}',
    'roles/app/templates/child.j2': "{% extends 'base.j2' %}{% block body %}{{ yes_word }}{% endblock %}",
    'roles/app/templates/all.j2': `{% import 'macros.j2' as macros with context %}
{{ macros.say(by_system[ansible_system].word) }}
{% set seen = [] %}{% if ansible_memtotal_mb > 1 %}{% set kind = 'Linux' %}{% set _ = seen.append(in_list) %}{% else %}{% set kind = 'fallback' %}{% endif %}
{% include kind ~ '.j2' %} {{ seen }}
{% include [ansible_distribution ~ '-none.j2', 'fallback.j2'] %}
{{ lookup('vars', 'word_' ~ ansible_system) }} {{ vars['word_' ~ ansible_system] }} {{ of_platform }} {{ set_by_fact }}
{{ numbers }} {{ memory }} {{ query('.file[$wanted.path].type') }} {{ missing | default('unset') }}
{{ lookup('pipe', 'cat answer') }} {{ lookup('env', 'XDG_CONFIG_HOME_UNSET', default='no') }} {{ lookup('inventory_hostnames', 'web') }}
{{ role_path }} {{ playbook_dir }} {{ template_fullpath }} {{ template_host }} {{ ansible_managed }} {{ group_names }} {{ extra }}
{{ of_first }} {{ of_second }} {{ has_second }} {{ gathered }}
{% if now().year > 2000 %}{{ in_branch }}{% endif %}
`,
    answer: 'from a command',
    'roles/app/role.yaml': `
params: {memory: {type: integer}}
vars:
  - file: ["{{ facts.system }}.yml", default.yml]
  - {when: ansible_system == 'Linux', set: {set_by_fact: "{{ in_branch }}"}}
  - {for_each: parts, when: ansible_system == 'Linux', file: "{{ item }}.yml"}
  - {for_each: parts, when: ansible_system == 'Linux', set: {"has_{{ item }}": "{{ item }}"}}
  - for_each: parts
    set: {gathered: "{{ in_later_turn if gathered is defined else ansible_system }}", aside: "{{ never_read }}"}
state:
  greeting:
    hello: {text: hi}
  directory_tree:
    "{{ out }}/site": {source: site}
  file:
    "{{ out }}/all": {template: all.j2}
    "{{ out }}/nested-{{ item }}": {for_each: nested.list, content: ""}
    "{{ out }}/child": {template: child.j2}
    "{{ out }}/first": {template: "{{ lookup('first_found', ['templates/' ~ ansible_system ~ '.j2', 'templates/fallback.j2']) }}"}
    "{{ out }}/user-{{ item.name }}": {for_each: users, source: "{{ item.name }}.txt"}
    "{{ out }}/glob-{{ item | basename }}": {for_each: "query('fileglob', 'globbed/*')", source: "{{ item }}"}
`,
  });
  chmodSync(fleet.folder.path('roles/app/files/site/bin/run'), 0o755);
  symlinkSync('bin/run', fleet.folder.path('roles/app/files/site/link'));
  fleet.bundle('-l', 'web1', '-e', 'extra=given');
  expect(await fleet.opened('web1')).not.toContain('controller-token');
  fleet.write({ answer: 'the host must not run this' });
  const pulled = fleet.pull('web1');
  expect(pulled.status, pulled.text).toBe('changed');
  expect(fleet.read('out-web1/all')).toContain('named named aye on Linux branch');
  fleet.write({ answer: 'from a command' });
  expect(fleet.push('apply', '--yes', '--prune', '-e', 'extra=given')).toMatchObject({
    status: 'unchanged',
    released: [],
  });
  expect(fleet.push('history').transactions).toHaveLength(1);
});

test('what cannot work in a bundle is refused, all at once, each at its line', async () => {
  const cases: readonly (readonly [goal: string, message: RegExp])[] = [
    [`content: "{{ hostvars.web2.ansible_hostname }}"`, /facts of web2/],
    [`content: "{{ hostvars.web2.token }}"`, /token, a secret of web2/],
    [`content: "{{ hostvars.web2 | to_json }}"`, /all the variables of web2/],
    [`content: "{{ hostvars[ansible_hostname].out }}"`, /belongs to web2/],
    [`content: "{{ by_host[ansible_hostname] }}"`, /belongs to web2/],
    [`content: "{{ by_host | dict2items | string }}"`, /by_host.web2, a secret of web2/],
    [`content: "{{ accounts | selectattr('host', 'eq', ansible_fqdn) | string }}"`, /hangs on the fact "fqdn"/],
    [`content: "{{ passwords | to_json }}"`, /passwords.web2, a secret of web2/],
    [`content: "{{ hostvars.web2.db_pass }}"`, /db_pass, a secret of web2/],
    [`content: "{{ joined | to_json }}"`, /vault_word, a secret of web2/],
    [`for_each: "[named]", content: "{{ item | to_json }}"`, /vault_map.word, a secret of web2/],
    [`content: "{{ vars[ansible_hostname] }}"`, /any variable/],
    [`content: "{{ ansible_become_password }}"`, /logs in with/],
    [`content: "{{ lookup('pipe', 'echo ' ~ ansible_system) }}"`, /runs on the controller/],
    [`content: "{{ '~/x' | expanduser }}"`, /"expanduser" looks at the controller/],
    [`content: "{{ ['/x'] | select('exists') | string }}"`, /"exists" looks at the controller/],
    [`content: "{{ lookup('file', 'web2.key') }}"`, /a secret of web2/],
    [`for_each: accounts | reverse, when: item.host == inventory_hostname`, /"when" then switches off/],
    [`source: "certs/{{ ansible_system }}.pem"`, /may mean certs.Linux.pem/],
    [`source: "{{ ansible_hostname }}.key"`, /any host's file/],
    [`source: "{{ ansible_system }}.secret"`, /may mean the vault/],
    [`source: plain, when: ansible_hostname == 'web2'`, /hangs on the fact "hostname"/],
  ];
  const goals = cases.map(([goal], index) => `    /none/${index}: {${goal}}\n`).join('');
  const fleet = await pullFleet({
    'group_vars/web/roles.yml': 'ordain_roles: {app: {}, drained: {}, typed: {}}\n',
    'group_vars/all.yml': vaulted(
      'by_host: {web1: one-secret, web2: two-secret}\naccounts: [{host: first.example, password: three-secret}]\nansible_become_password: four-secret\nvault_word: eight-secret\nvault_map: {word: nine-secret}',
    ),
    'host_vars/web2.yml': `token: ${inline('five-secret')}\ndb_pass: ten-secret\n`,
    'group_vars/web/maps.yml':
      'passwords: {web1: own-secret, web2: their-secret}\njoined: {web2: "x{{ vault_word }}"}\nnamed: {web2: "{{ vault_map }}"}\n',
    'roles/app/files/web2.key': vaulted('six-secret'),
    'roles/app/files/Linux.secret': vaulted('seven-secret'),
    'roles/app/files/plain': 'plain',
    'certs/Linux.pem': 'outside files/',
    'roles/app/role.yaml': `state:\n  file:\n${goals}  remote:\n    flag: present\n`,
    'systems/remote.yaml': 'system: remote\nruns_on: controller\nstate: {properties: {}}\nobserve: echo {}\n',
    'roles/drained/role.yaml': 'rollout: {serial: 1}\ndelegate:\n  web2: {state: {file: {/none/line: present}}}\n',
    'roles/typed/role.ts':
      "import { hostname } from 'node:os';\nexport default { description: hostname() + process.env.HOME };\n",
  });
  const run = fleet.tryBundle('-l', 'web1', '--json');
  expect(run.code).toBe(1);
  const problems: { message: string; sources: { file: string; line: number }[] }[] = JSON.parse(run.stdout).problems;
  const at = (file: string, line: number): string =>
    problems
      .filter(({ sources }) => sources.some((each) => each.file === file && each.line === line))
      .map(({ message }) => message)
      .join();
  for (const [index, [goal, message]] of cases.entries())
    expect.soft(at('roles/app/role.yaml', index + 3), goal).toMatch(message);
  expect(at('roles/app/role.yaml', cases.length + 4)).toMatch(/remote runs on the controller/);
  expect(at('roles/drained/role.yaml', 1)).toMatch(/do not wait for each other/);
  expect(at('roles/drained/role.yaml', 3)).toMatch(/cannot change another/);
  expect(at('roles/typed/role.ts', 1)).toMatch(/imports "node:os"/);
  expect(at('roles/typed/role.ts', 2)).toMatch(/process.env/);
  expect(run.text).not.toContain('-secret');
  expect(existsSync(fleet.folder.path('bundles'))).toBe(false);
});

test('a file that was left out is an error on the host, and no fallback is taken', async () => {
  const fleet = await pullFleet({
    ...ASSIGNED,
    'hosts.ini': '[web]\nweb1 ansible_connection=local\nLinux\n',
    'roles/app/files/Linux.conf': "another host's, by its name",
    'roles/app/files/default.conf': 'fallback',
    'roles/app/role.yaml': `state: {file: {"@/conf": {source: "{{ lookup('first_found', [ansible_system ~ '.conf', 'default.conf']) }}"}}}`,
  });
  fleet.bundle('-l', 'web1');
  expect(fleet.pull('web1')).toMatchObject({ code: 1, status: 'invalid', problems: [{ kind: 'not_in_bundle' }] });
  expect(fleet.read('conf')).toBeUndefined();
});

test('assignments from a vault or a template reach the host, unless which there are hangs on it', async () => {
  const fleet = await pullFleet({
    'group_vars/web.yml': vaulted(
      'ordain_roles: {app/a: {word: first-secret}, app/b: "{{ {\'word\': ansible_system} }}"}',
    ),
    'host_vars/web1.yml': 'ordain_roles: "{{ mine }}"\nmine: {app/c: {word: six}}',
    'host_vars/web2.yml': 'ordain_roles: "{{ mine }}"\nmine: {app/c: {word: "{{ ansible_system }}"}}',
    'roles/app/role.yaml':
      'params: {word: {type: string}}\nstate: {file: {"{{ out }}/{{ word | length }}": {content: "{{ word }}"}}}',
  });
  expect(fleet.tryBundle().stderr).toMatch(/one template, which hangs on the host.*web2.yml:1/s);
  fleet.bundle('-l', 'web1');
  expect(fleet.pull('web1').status).toBe('changed');
  expect(['12', '5', '3'].map((name) => fleet.read(`out-web1/${name}`))).toEqual(['first-secret', 'Linux', 'six']);
  expect(fleet.push('apply', '--yes').transaction).toBeUndefined();
});

test('no bundle is written unless every host can have one', async () => {
  const fleet = await pullFleet({
    ...ASSIGNED,
    'host_vars/web2.yml': 'ordain_roles: {paced: {}}\n',
    'roles/app/role.yaml': '{}',
    'roles/paced/role.yaml': 'rollout: {serial: 1, requires: [db]}\nstate: {reboot: {now: {check: "true"}}}',
    'roles/db/role.yaml': '{}',
  });
  expect(fleet.tryBundle().stderr).toContain('On web2.');
  expect(readdirSync(fleet.folder.path('bundles'))).toEqual([]);
  expect(fleet.bundle('--alone').stderr).toMatch(/do not wait for each other.*never reboots/s);
  expect(fleet.pull('web2')).toMatchObject({ code: 0, problems: [] });
  fleet.write({ 'pull/hosts/web2.pub': fleet.folder.read('pull/hosts/web1.pub') });
  expect(fleet.tryBundle().stderr).toContain('web1, web2 have the same key');
  rmSync(fleet.folder.path('pull/hosts/web2.pub'));
  expect(fleet.tryBundle().stderr).toContain('no key for web2');
});
