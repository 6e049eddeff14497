import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { quote } from '../../core/script.ts';
import { ORDAIN, Scratch } from '../support/cli.ts';

const folder = new Scratch();
const TRAP = `#!/bin/sh\ntouch ${folder.path('ran')}\n`;
const environment = {
  PATH: `${folder.path('bin')}:${process.env.PATH}`,
  HOME: folder.path('home'),
  TERM: 'xterm',
  LANG: 'C.UTF-8',
};

/** What is typed before Tab, and the words that the shell then has. */
const CASES = [
  ['rev', 'revoke'],
  ['revoke sh', 'revoke shop'],
  ['plan --no-d', 'plan --no-diff'],
  ['plan -bl da', 'plan -bl databases'],
  ['plan --limit=web1,da', 'plan --limit=web1,databases'],
  ['plan -l web1:da', 'plan -l web1:databases'],
  ['plan -i other.ini -l fa', 'plan -i other.ini -l faraway'],
  ['vault encrypt-s', 'vault encrypt-string'],
  ['capture lam', 'capture lamp:'],
  ['plan oth', 'plan other.ini'],
] as const;

const has = (program: string): boolean => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

beforeAll(() => {
  folder.write({
    'bin/ordain': `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(ORDAIN)} "$@"\n`,
    'home/.keep': '',
    'ordain.yaml': 'name: a\ninventory: inventory\n',
    'ansible.cfg': '[defaults]\nvault_password_file = password.sh\n',
    'password.sh': TRAP,
    'inventory/cloud.sh': TRAP,
    'inventory/hosts.yml': { web: { hosts: { web1: {}, 'web$(x)': {} } }, databases: { hosts: { pg1: {} } } },
    'sealed.yml': '$ANSIBLE_VAULT;1.1;AES256\n36310a36310a3631\n',
    'other.ini': 'faraway\n',
    'roles/shop/role.yaml': '{}',
    'systems/lamp.ts': `require('node:fs').writeFileSync('ran', '');\nexport default { system: 'lamp' };\n`,
  });
  for (const name of ['bin/ordain', 'password.sh', 'inventory/cloud.sh']) chmodSync(folder.path(name), 0o755);
});

afterAll(() => folder.remove());

function offered(line: string): string[] {
  const { stdout } = folder.run(['completion', 'fish', '--answer'], { env: { ORDAIN_LINE: `ordain ${line}` } });
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

it('offers names without running anything of the project, and none that a shell would act on', () => {
  expect(offered('apply -l ').sort()).toEqual(['all', 'databases', 'pg1', 'ungrouped', 'web', 'web1']);
  expect(offered('apply -i sealed.yml -l ')).toEqual([]);
  expect(offered('systems ')).toEqual(expect.arrayContaining(['file', 'lamp']));
  expect(existsSync(folder.path('ran'))).toBe(false);
});

it.each([
  ['completion ', ['bash', 'zsh', 'fish']],
  ['help rec', ['recover']],
  ['capture --secrets=v', ['--secrets=vault']],
  ["plan -l 'web:!pg", ['web:!pg1']],
  ['inventory --host p', ['pg1']],
  ['run service.rest', ['service.restart']],
  ['run -- service.rest', []],
  ['revoke shop ', []],
])('after %j it offers %j', (line, words) => {
  expect(offered(line)).toEqual(words);
});

describe.each([
  ['bash', 'bash --norc --noprofile -i', 'eval "$(ordain completion bash)"'],
  ['zsh', 'zsh -f -i', 'autoload -U compinit; compinit -u -D; eval "$(ordain completion zsh)"'],
])('%s', (shell, command, setUp) => {
  it.skipIf(!has(shell) || process.platform !== 'linux')('completes at a real prompt', async () => {
    const child = spawn('script', ['--quiet', '--flush', '--command', `exec ${command}`, '/dev/null'], {
      cwd: folder.dir,
      env: { ...environment, SHELL: '/bin/sh', PS1: '<ready>' },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
    });
    // Only at its prompt does a shell take Tab and Ctrl-A as keys.
    const answered = async (keys: string, form: RegExp): Promise<string | undefined> => {
      output = '';
      child.stdin.write(keys);
      await vi.waitFor(() => expect(output).toMatch(form), { timeout: 300_000 });
      return form.exec(output)?.[1];
    };
    await answered('', /<ready>/);
    const SAID = /said=(.*)=\r?\n[\s\S]*<ready>/;
    await answered(`bindkey -e 2>/dev/null; say() { printf '%s=%s=\\n' said "$*"; }; ${setUp}; say\n`, SAID);
    for (const [typed, completed] of CASES)
      expect(await answered(`ordain ${typed}\t\x01say \n`, SAID)).toBe(`ordain ${completed}`);
  });
});

it.skipIf(!has('fish'))('fish completes', () => {
  const asks = CASES.map(([typed]) => `complete -C 'ordain ${typed}'`);
  const script = ['ordain completion fish | source', ...asks].join('\n');
  const { stdout } = spawnSync('fish', ['--no-config', '-c', script], {
    cwd: folder.dir,
    env: environment,
    encoding: 'utf8',
  });
  expect(stdout.match(/^[^\t\n]+/gm)).toEqual(CASES.map(([, completed]) => completed.split(' ').at(-1)));
});
