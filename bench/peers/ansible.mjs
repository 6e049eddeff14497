// web-100 for Ansible: no facts, one call for all packages, a handler, and a fresh connection that tasks share.
import { writeFiles } from '../compare/lab.mjs';
import * as web from '../compare/web-100.mjs';

const OWNED = { owner: '{{ item.owner }}', group: '{{ item.group }}', mode: '{{ item.mode }}' };

const PLAY = {
  hosts: 'all',
  gather_facts: false,
  vars: web.variables,
  tasks: [
    { apt: { name: web.packages, state: 'present' } },
    { group: { name: '{{ item }}' }, loop: web.groups },
    { user: { name: '{{ item.name }}', group: '{{ item.group }}', shell: '{{ item.shell }}' }, loop: web.users },
    { file: { path: '{{ item.path }}', state: 'directory', ...OWNED }, loop: web.directories },
    { copy: { dest: '{{ item.path }}', content: '{{ item.content }}', ...OWNED }, loop: web.literals },
    {
      template: { dest: '{{ item.path }}', src: '{{ item.name }}.j2', ...OWNED },
      loop: web.templates,
      notify: 'reload',
    },
    {
      lineinfile: { path: web.lineFile, line: '{{ item.line }}', regexp: '{{ item.match }}', create: true },
      loop: web.lines,
    },
    { systemd: { name: web.service, state: 'started', enabled: true } },
  ],
  handlers: [{ name: 'reload', systemd: { name: web.service, state: 'reloaded' } }],
};

/** Each has a folder of its own, as both are prepared before either runs. */
function contestant(name, folder, settings, sshArgs) {
  return {
    name,
    overSsh: true,
    prepare({ lab, hosts, forks, sshOptions, peersController }, revision) {
      const config = [
        ...['[defaults]', 'inventory = hosts.ini', `forks = ${forks}`, 'interpreter_python = /usr/bin/python3'],
        ...settings,
        ...['[ssh_connection]', 'pipelining = true', `ssh_args = ${sshArgs} ${sshOptions}`],
        `control_path_dir = ${folder}/sockets`,
      ];
      writeFiles(`${lab.rootOf(peersController)}${folder}`, {
        'ansible.cfg': `${config.join('\n')}\n`,
        'hosts.ini': `${hosts.join('\n')}\n`,
        'site.yml': JSON.stringify([PLAY], null, 2),
        ...web.templateFiles(revision, (template) => `templates/${template}.j2`, web.JINJA),
      });
    },
    async run({ lab, peersController }) {
      const result = await lab.inHost(peersController, `cd ${folder} && rm -rf sockets && ansible-playbook site.yml`);
      return { ...result, changed: /changed=[1-9]/.test(result.output) };
    },
  };
}

export const mitogen = contestant(
  'Ansible with Mitogen',
  '/root/mitogen',
  ['strategy = mitogen_linear', 'strategy_plugins = /usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy'],
  '-o ControlMaster=no',
);

/** It runs once in a row, and on one host only: it would take longer than all the others together. */
export const ansible = {
  ...contestant('Ansible, pipelined', '/root/ansible', [], '-o ControlMaster=auto -o ControlPersist=30s'),
  isSlow: true,
};
