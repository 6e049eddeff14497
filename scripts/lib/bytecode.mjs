// V8 compiles a function when it is first called. Bytecode for all of them takes longer to load than a run saves by
// it, so the build rehearses a typical run and keeps the bytecode of what that called.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const REHEARSE = fileURLToPath(new URL('rehearse.mjs', import.meta.url));
const LONGEST_MS = 120_000;

/** The second host stands for one over SSH. Its ssh is `false`, so nothing is contacted. */
const INVENTORY = `[web]
here ansible_connection=local
there ansible_ssh_executable=false ansible_ssh_common_args='-o BatchMode=yes'
[web:vars]
port=80
`;

const roleIn = (folder) => ({
  name: 'rehearsal',
  params: { mode: { type: 'string', default: '0644' } },
  defaults: { names: ['a', 'b'] },
  state: {
    file: {
      [folder]: { type: 'directory' },
      [join(folder, 'made')]: { template: 'page.j2', mode: '{{ mode }}' },
      [join(folder, '{{ item }}')]: { for_each: 'names', when: 'port > 0', content: 'text\n' },
    },
    line: { port: { path: join(folder, 'hosts.ini'), line: 'port={{ port }}', match: '^port=' } },
  },
});

/** What has no bytecode, as on a machine that cannot rehearse, is compiled as the command goes. */
export function writeBytecode(launcher, program) {
  const folder = mkdtempSync(join(tmpdir(), 'ordain-rehearsal-'));
  try {
    mkdirSync(join(folder, 'templates'));
    const files = {
      'ordain.yaml': 'name: rehearsal\ninventory: hosts.ini\n',
      'hosts.ini': INVENTORY,
      'role.yaml': JSON.stringify(roleIn(folder)),
      'templates/page.j2':
        '{% for name in names %}\n{{ name | upper }} {{ inventory_hostname }}:{{ port + 1 }}\n{% endfor %}\n',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    // Without --yes or a terminal, it stops at the plan. V8 refuses bytecode that was made under other flags.
    spawnSync(process.execPath, [REHEARSE, launcher, program, 'apply', 'role.yaml', '-l', 'web'], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, ORDAIN_STATE_DIR: join(folder, 'state') },
      stdio: 'ignore',
      timeout: LONGEST_MS,
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
