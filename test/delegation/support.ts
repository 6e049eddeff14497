import { existsSync, readFileSync } from 'node:fs';
import type { HostReport } from '../../index.ts';
import { type Files, type Scratch, scratch } from '../support/cli.ts';

export interface Result {
  readonly code: number | null;
  readonly text: string;
  readonly hosts: Record<string, HostReport>;
}

/** Web hosts and balancers on this machine, each with a state folder of its own. All that happens goes in one log. */
export class Fleet {
  readonly folder: Scratch = scratch();
  private seen = 0;

  constructor(webs: readonly string[] = ['w1', 'w2'], balancers: readonly string[] = ['lb']) {
    const { dir } = this.folder;
    const entry = (name: string): string => `${name} ordain_state_dir=${dir}/state/${name}\n`;
    const variables = `[all:vars]\nansible_connection=local\ndir=${dir}\n`;
    this.write({
      'ordain.yaml': { name: 'shop', inventory: 'hosts.ini' },
      'hosts.ini': `[web]\n${webs.map(entry).join('')}[balancers]\n${balancers.map(entry).join('')}${variables}`,
      'group_vars/web.yml': { ordain_roles: { web: {} } },
      'group_vars/balancers.yml': { ordain_roles: { balancer: {} } },
      'roles/balancer/role.yaml': BALANCER,
      'roles/web/role.yaml': WEB,
      log: '',
    });
  }

  write(files: Files): this {
    this.folder.write(files);
    return this;
  }

  /** With `--yes` where the command asks. */
  run(...args: string[]): Result {
    const asks = ['apply', 'revoke', 'forget', 'undo'].includes(args[0] ?? '');
    const { code, text, stdout } = this.folder.run([...args, '--json', ...(asks ? ['--yes'] : [])]);
    return { code, text, hosts: JSON.parse(stdout || '{}').hosts ?? {} };
  }

  /** Applies everything once, and forgets the log of that. */
  applied(): this {
    const { code, text } = this.run('apply');
    if (code !== 0) throw new Error(text);
    this.news();
    return this;
  }

  /** The lines of the log since the last call. */
  news(): string[] {
    const lines = this.lines('log');
    const fresh = lines.slice(this.seen);
    this.seen = lines.length;
    return fresh;
  }

  backends(balancer = 'lb'): string[] {
    return this.lines(`${balancer}.backends`).sort();
  }

  isDrained(host: string, balancer = 'lb'): boolean {
    return existsSync(this.folder.path(`${balancer}.drained.${host}`));
  }

  private lines(name: string): string[] {
    return readFileSync(this.folder.path(name), 'utf8').split('\n').filter(Boolean);
  }
}

const ENV = { dir: '{{ dir }}', host: '{{ inventory_hostname }}' };
const RELOAD = '! grep -q poison "$dir/$host.backends"; test $? = 0; echo "reload $host" >>"$dir/log"';

export const BALANCER = {
  state: {
    file: { '{{ dir }}/{{ inventory_hostname }}.backends': { type: 'file' } },
    command: {
      reload: { run: RELOAD, undo: RELOAD, env: ENV, watch: ['file:{{ dir }}/{{ inventory_hostname }}.backends'] },
    },
  },
};

export const BACKEND = {
  path: '{{ dir }}/{{ delegate_host }}.backends',
  line: 'server {{ inventory_hostname }} {{ port | default(80) }}',
  match: '^server {{ inventory_hostname }} ',
};

export const DRAIN = {
  run: 'test ! -e "$dir/no-drain"; touch "$mark"; echo "drain $host" >>"$dir/log"',
  check: 'test -e "$mark"',
  undo: 'test ! -e "$dir/no-resume"; rm "$mark"; echo "resume $host" >>"$dir/log"',
  env: { ...ENV, mark: '{{ dir }}/{{ delegate_host }}.drained.{{ inventory_hostname }}' },
};

export const WEB = {
  state: {
    file: { '{{ dir }}/{{ inventory_hostname }}.release': { content: 'v{{ release | default(1) }}\n' } },
    command: {
      restart: {
        run: 'echo "restart $host" >>"$dir/log"; if [ -e "$dir/hook" ]; then . "$dir/hook"; fi',
        undo: 'test ! -e "$dir/no-undo"; echo "unrestart $host" >>"$dir/log"',
        env: ENV,
        watch: ['file:{{ dir }}/{{ inventory_hostname }}.release'],
      },
    },
  },
  checks: { healthy: { run: 'test ! -e "$dir/sick.$host"', env: ENV } },
  delegate: {
    balancers: {
      state: { line: { backend: BACKEND } },
      while_changing: { command: { 'drain {{ inventory_hostname }}': DRAIN } },
    },
  },
};
