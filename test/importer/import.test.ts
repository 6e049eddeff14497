import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { type Files, type Run, type Scratch, scratch } from '../support/cli.ts';

const LOCAL = '[web]\nlocalhost ansible_connection=local\n';

function imported(files: Files, ...flags: string[]): { folder: Scratch; run: Run; inProject(...args: string[]): Run } {
  const folder = scratch({ 'hosts.ini': LOCAL, ...files });
  const run = folder.run(['import', 'site.yml', '-i', 'hosts.ini', '--out', 'new', ...flags]);
  const inProject = (...args: string[]): Run =>
    folder.run([...args, '-e', `top=${folder.dir}`], { prefix: ['env', '-C', 'new'] });
  return { folder, run, inProject };
}

describe('ordain import', () => {
  it('lists what it cannot convert, and plan refuses until that is settled', () => {
    const { folder, run, inProject } = imported({
      'site.yml': `- hosts: web
  tasks:
    - copy: dest={{ top }}/made content=x
    - name: Migrate
      command: shopctl migrate
    - {pacman: {name: x}, when: ansible_system == 'Plan9'}
    - debug: msg=hello
`,
    });
    expect(run.code).toBe(0);
    expect(run.stdout).toMatch(/site\.yml:4 {2}Migrate\n +Nothing says when this command is done\.\n +Write a command/);
    expect(run.stdout).toContain('Tasks: 4. Converted: 1. Not needed: 1. Unsettled: 2.');
    const refused = inProject('apply', '--yes');
    expect(refused.code).toBe(1);
    expect(refused.text).toContain('The task "Migrate" is not settled.');
    expect(refused.text).not.toContain('pacman');
    expect(existsSync(folder.path('made'))).toBe(false);

    const role = 'new/roles/site-web/role.yaml';
    folder.write({ [role]: folder.read(role).replace(/ {4}UNSETTLED Migrate:\n( {6}.*\n)+/, '') });
    expect(inProject('apply', '--yes').code).toBe(0);
    expect(folder.read('made')).toBe('x');
  });

  it('refuses a host whose variables ask for what Ordain lacks, and one that an assert fails on', () => {
    const { inProject } = imported({
      'site.yml': `- hosts: web
  tasks:
    - copy: {dest: "{{ top }}/made", content: x, force: "{{ replace | default(true) }}"}
    - assert: {that: size | default(1) | int < 5, fail_msg: "{{ size }} is too large"}
`,
    });
    expect(inProject('plan').code).toBe(0);
    const { code, text } = inProject('plan', '-e', 'replace=no size=7');
    expect(code).toBe(1);
    expect(text).toContain('"force" is not true');
    expect(text).toContain('7 is too large');
  });

  it('keeps vaults closed, and their values secret', () => {
    const keys = scratch({ password: 'open sesame' });
    const password = ['--vault-password-file', keys.path('password')];
    const inline = keys.run(['vault', 'encrypt-string', '--name', 'first', ...password], { input: 'hunter-11' }).stdout;
    const whole = keys.run(['vault', 'encrypt', ...password], { input: 'second: hunter-22\n' }).stdout;
    const { folder, run, inProject } = imported({
      'site.yml': '- {hosts: web, vars_files: [secrets.yml], roles: [db]}\n',
      'secrets.yml': whole,
      'roles/db/defaults/main.yml': inline,
      'roles/db/tasks/main.yml': '- copy: {dest: "{{ top }}/made", content: "{{ first }} {{ second }}"}\n',
    });
    expect(run.code, run.text).toBe(0);
    expect(folder.read('new/roles/db/role.yaml')).toContain('first: !vault |');
    expect(folder.read('new/vars/secrets.yml')).toBe(whole);
    const applied = inProject('apply', '--yes', ...password);
    expect(folder.read('made')).toBe('hunter-11 hunter-22');
    expect(run.text + applied.text).not.toContain('hunter');
  });

  it("assigns each play's roles to its hosts, beside the variables that they have", () => {
    const { inProject } = imported({
      'hosts.ini': '[web]\nw1\nw2\n[db]\nw2\nd1\n',
      'group_vars/web.yml': 'port: 80\n',
      'site.yml': '- {hosts: web, become: yes, roles: [a]}\n- import_playbook: more/other.yml\n',
      'more/other.yml': '- {hosts: "web:!db", roles: [b]}\n- {hosts: d1, roles: [{role: b, size: 2}]}\n',
      'roles/a/tasks/main.yml': '- file: path=/srv/a state=directory\n',
      'more/roles/b/tasks/main.yml': '- file: path=/srv/b state=directory\n',
    });
    const variables = (host: string): unknown => JSON.parse(inProject('inventory', '--host', host).stdout);
    expect(variables('w1')).toMatchObject({ port: 80, ansible_become: true, ordain_roles: { a: {} } });
    expect(variables('d1')).toMatchObject({ ordain_roles: { 'b-2': { size: 2 } } });
    expect(inProject('inventory', '--host', 'w1', '--why', 'ordain_roles').stdout).toContain('inventory_hostnames');
  });

  it('runs nothing of the source', () => {
    const folder = scratch({
      'hosts.sh': '#!/bin/sh\ntouch ran; echo {}\n',
      'site.yml': `- {hosts: web, vars: {x: "{{ lookup('pipe', 'touch ran') }}"}, tasks: [{shell: touch ran creates=/ran}]}\n`,
    });
    chmodSync(folder.path('hosts.sh'), 0o755);
    expect(folder.run(['import', 'site.yml', '-i', 'hosts.sh', '--out', 'new']).code).toBe(0);
    expect(readdirSync(folder.dir, { recursive: true }).filter((name) => String(name).endsWith('ran'))).toEqual([]);
  });

  it('writes nothing where it would overwrite anything', () => {
    const { folder, run } = imported({ 'site.yml': '- {hosts: web, tasks: [{ping: }]}\n', 'new/ordain.yaml': 'mine' });
    expect(run.code).toBe(1);
    expect(run.stderr).toContain('new/ordain.yaml is there already');
    expect(readdirSync(folder.path('new'))).toEqual(['ordain.yaml']);
  });

  it.each([
    ['- name: a task\n  ping:\n', 'A play must have "hosts"'],
    ['hosts: web\n', 'This must be a list of plays'],
    ['- import_playbook: site.yml\n', 'in a circle'],
    ['- hosts: web\n  tasks: [just text]\n', 'A task must be a map'],
    ['- hosts: web\n  tasks: [{ping: , when: [a == b: c]}]\n', 'A condition must be text'],
    ['', 'holds no play'],
  ])('says what is wrong with %j', (text, message) => {
    const { folder, run } = imported({ 'site.yml': text });
    expect([run.code, existsSync(folder.path('new'))]).toEqual([1, false]);
    expect(run.stderr).toContain(message);
  });
});
