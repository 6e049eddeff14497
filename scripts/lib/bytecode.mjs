// V8 compiles a function when it is first called. Bytecode for all of them takes longer to load than a run saves by
// it, so the build rehearses typical runs and keeps the bytecode of what those called.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const REHEARSE = fileURLToPath(new URL('rehearse.mjs', import.meta.url));
const LONGEST_MS = 60_000;

/** Only the first changes anything, and only in its own folder. The host "there" has a proxy that leads nowhere. */
const RUNS = [
  ['apply', 'files.yaml', '-l', 'here', '--yes'],
  ['apply', 'files.yaml', '-l', 'here,there', '--yes', '--json'],
  ['plan', 'accounts.yaml', '-l', 'here'],
];

const filesRole = (folder) => ({
  name: 'files',
  params: { mode: { type: 'string', default: '0644' } },
  defaults: { names: ['a', 'b'] },
  state: {
    file: {
      [join(folder, 'made')]: { template: 'page.j2', mode: '{{ mode }}' },
      [join(folder, '{{ item }}')]: { for_each: 'names', when: 'port > 0', content: 'text\n' },
    },
    line: { port: { path: join(folder, 'lines'), line: 'port={{ port }}', match: '^port=', create: true } },
  },
});

const accountsRole = (folder) => ({
  name: 'accounts',
  state: {
    group: { root: 'present' },
    user: { root: { group: 'root' } },
    package: { bash: 'present' },
    file: { [join(folder, 'made')]: { owner: 'root' } },
    service: { cron: { running: true, watch: [`file:${folder}/*`], on_change: 'reload' } },
  },
});

const projectIn = (folder) => ({
  'ordain.yaml': 'name: rehearsal\ninventory: hosts.ini\n',
  'hosts.ini':
    "here ansible_connection=local\nthere ansible_ssh_common_args='-F none -o ProxyCommand=false'\n[all:vars]\nport=80\n",
  'files.yaml': JSON.stringify(filesRole(join(folder, 'out'))),
  'accounts.yaml': JSON.stringify(accountsRole(join(folder, 'out'))),
  'templates/page.j2':
    '{% for name in names %}\n{{ name | upper }} {{ inventory_hostname }}:{{ port + 1 }}\n{% endfor %}\n',
  // First on the path, so that a build flushes no disk.
  'bin/sync': '#!/bin/sh\n',
});

/** What has no bytecode, as on a machine where a rehearsal fails, is compiled as the command goes. */
export function writeBytecode(launcher, program) {
  const folder = mkdtempSync(join(tmpdir(), 'ordain-rehearsal-'));
  // Nothing else of the environment: V8 refuses bytecode that was made under other flags.
  const env = {
    PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}`,
    HOME: folder,
    ORDAIN_STATE_DIR: join(folder, 'state'),
  };
  try {
    for (const [name, text] of Object.entries(projectIn(folder))) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text, { mode: 0o700 });
    }
    for (const args of RUNS) {
      const options = { cwd: folder, env, stdio: 'ignore', timeout: LONGEST_MS };
      spawnSync(process.execPath, [REHEARSE, launcher, program, ...args], options);
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
