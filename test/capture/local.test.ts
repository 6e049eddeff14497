import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { inlineText, valueText } from '../../project/capture/yaml.ts';
import { toJson } from '../../project/values.ts';
import { parseYaml } from '../../project/yaml/index.ts';
import { type Scratch, scratch } from '../support/cli.ts';

// Below a folder that others cannot enter, such as a home, every file would count as private.
vi.stubEnv('TMPDIR', '/tmp');

const HASH = '$6$saltsalt$abcdefghijklmnopqrstuvwxyz';

/** Every path with its type, mode, target and content. */
function picture(folder: Scratch): string {
  const script = `cd host && find . -printf '%p %y %m %l\\n' | sort && find . -type f -exec sha256sum {} + | sort`;
  return execFileSync('sh', ['-c', script], { cwd: folder.dir, encoding: 'utf8' });
}

function allText(folder: Scratch, role: string): string {
  return readdirSync(folder.path(role), { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(folder.path(role, name)).isFile())
    .map((name) => folder.read(`${role}/${name}`))
    .join();
}

function open(folder: Scratch): Scratch {
  execFileSync('chmod', ['-R', 'a+rX', folder.dir]);
  return folder;
}

it('captures a folder, so that check is clean and apply brings all of it back', () => {
  const names = ['{{ a }}', '{% raw %}', '{#{{{', 'a\nb{%\r\n', 'yes', 'a: b #c', 'Sub', 'sub/x', '.git/config', 'é ü'];
  const folder = open(
    scratch({
      ...Object.fromEntries(names.map((name) => [`host/${name}`, `{{ ${name} }}\r\n`])),
      'host/binary': new Uint8Array([0, 255, 10, 13, 0xc3]),
      'host/empty': '',
      'host/sealed': '$ANSIBLE_VAULT;1.1;AES256\n6162\n',
    }),
  );
  symlinkSync('{{ nowhere }}', folder.path('host/dangling'));
  symlinkSync('binary', folder.path('host/link'));
  chmodSync(folder.path('host/binary'), 0o755);
  const before = picture(folder);
  const run = folder.run(['capture', `file:${folder.path('host')}`, `file:${folder.path('gone')}`, '-r']);
  expect([run.code, run.stderr, run.stdout.includes('Not captured')]).toEqual([0, '', false]);
  expect(existsSync(folder.stateDir)).toBe(false);
  expect(folder.read('roles/captured/role.yaml')).toContain('gone: absent');
  expect(run.stdout).toMatch(/Declared absent.*\n {2}file:.*gone\n/);
  expect(existsSync(folder.path('roles/captured/files', folder.path('host/é_ü')))).toBe(true);
  expect(folder.run(['check', 'roles/captured']).code).toBe(0);
  rmSync(folder.path('host'), { recursive: true });
  expect(folder.run(['apply', 'roles/captured', '--yes']).code).toBe(0);
  expect(picture(folder)).toBe(before);
});

it('writes secrets only when asked, and then as it was asked', () => {
  const folder = open(
    scratch({
      'host/key': 'mode-secret',
      'host/closed/a': 'folder-secret',
      'host/users': `ada:${HASH}\n`,
      password: 'x',
    }),
  );
  chmodSync(folder.path('host/key'), 0o640);
  chmodSync(folder.path('host/closed'), 0o750);
  const before = picture(folder);
  const secrets = /mode-secret|folder-secret|saltsalt/g;
  const capture = (name: string, ...flags: string[]): string =>
    folder.run(['capture', `file:${folder.path('host')}`, '-r', '--name', name, '-vv', ...flags]).text;
  const vault = ['--vault-password-file', 'password'];

  const said = capture('omit');
  expect(said).toContain('Not captured. It holds a password hash.');
  expect(said + allText(folder, 'roles/omit')).not.toMatch(secrets);
  expect(folder.run(['check', 'roles/omit']).code).toBe(0);

  expect(capture('plain', '--secrets', 'plain')).not.toMatch(secrets);
  expect(allText(folder, 'roles/plain').match(secrets)).toHaveLength(3);
  expect(statSync(folder.path('roles/plain/files', folder.path('host/key'))).mode & 0o777).toBe(0o600);

  expect(capture('vault', '--secrets', 'vault')).toContain('There is no password');
  expect(capture('vault', '--secrets', 'vault', ...vault) + allText(folder, 'roles/vault')).not.toMatch(secrets);
  rmSync(folder.path('host'), { recursive: true });
  expect(folder.run(['apply', 'roles/vault', '--yes', ...vault]).code).toBe(0);
  expect(picture(folder)).toBe(before);
});

it('leaves out a value that is not in UTF-8, which another host would get in other bytes', () => {
  const folder = open(scratch({ 'host/a': 'a' }));
  symlinkSync(Buffer.from('caf\xe9', 'latin1'), folder.path('host/link'));
  const { stdout } = folder.run(['capture', `file:${folder.path('host')}`, '-r']);
  expect(stdout).toMatch(/Not captured.*not in UTF-8.*\n.*link\n/);
  expect(folder.read('roles/captured/role.yaml')).not.toContain('\ufffd');
  expect(folder.run(['check', 'roles/captured']).code).toBe(0);
});

it('points at the open files that seem to hold a password', () => {
  const folder = open(
    scratch({
      'host/app.ini': '[db]\ndb_password = hunter22\n',
      'host/app.json': '{"api_key": "0123456789"}',
      'host/app.php': "define( 'DB_PASSWORD', 'hunter22' );\n",
      'host/harmless': '  # password = example\nPasswordAuthentication no\npassword_file = /etc/key\ntoken=$TOKEN\n',
    }),
  );
  const { stdout } = folder.run(['capture', `file:${folder.path('host')}`, '-r', '--json']);
  const { suspect } = JSON.parse(stdout).hosts.localhost.captured;
  expect(suspect.map((path: string) => basename(path))).toEqual(['app.ini', 'app.json', 'app.php']);
});

it("captures a user's own system from its schema", () => {
  const lamp = {
    lit: true,
    label: '{{ on }}',
    tags: ['{% a', 'no'],
    spec: { 'a b': '{# c' },
    note: 'one\n{{ two }}\n',
  };
  const state = { '{{ a }}': { ...lamp, uptime: 3, serial: 'x', token: '{{ hush }}' }, 10: { lit: false }, other: {} };
  const properties = {
    lit: { type: 'boolean' },
    label: { type: 'string' },
    tags: { type: 'array', items: { type: 'string' }, 'x-set': true },
    spec: { type: 'object' },
    note: { type: 'string' },
    uptime: { type: 'number', 'x-volatile': true },
    serial: { type: 'string', readOnly: true },
    token: { type: 'string', 'x-secret': true },
  };
  const folder = scratch({ 'state.json': state, password: 'x' });
  folder.write({
    'systems/lamp.yaml': { system: 'lamp', state: { properties }, observe: `cat ${folder.path('state.json')}` },
  });
  const vault = ['--vault-password-file', 'password'];
  expect(folder.run(['capture', 'lamp', 'lamp:gone', '--secrets', 'vault', ...vault]).code).toBe(0);
  expect(folder.read('roles/captured/role.yaml')).not.toMatch(/uptime|serial|hush/);
  expect(folder.run(['check', 'roles/captured', ...vault]).code).toBe(0);
  const { goals } = JSON.parse(folder.run(['render', 'roles/captured', '--json', ...vault]).stdout).hosts.localhost;
  expect(
    Object.fromEntries(goals.map((goal: { address: string; state: object }) => [goal.address, goal.state])),
  ).toEqual({
    'lamp:{{ a }}': { exists: true, ...lamp, token: '********' },
    'lamp:10': { exists: true, lit: false },
    'lamp:other': { exists: true },
    'lamp:gone': { exists: false },
  });
  folder.run(['capture', 'lamp:1*', '--without', 'lamp.lit', '--out', 'few.yaml']);
  expect(folder.read('few.yaml')).toMatch(/state:\n {2}lamp:\n {4}"10": present\n$/);
});

it('overwrites nothing, and leaves nothing half written', () => {
  const folder = open(scratch({ 'host/a': 'a', 'host/b': 'b', 'roles/taken/role.yml': 'mine' }));
  const capture = (name: string) => folder.run(['capture', `file:${folder.path('host')}`, '-r', '--name', name]);
  expect(capture('taken')).toMatchObject({ code: 1, stderr: expect.stringContaining('exists already') });
  const files = `roles/half/files${folder.path('host')}`;
  folder.write({ [`${files}/b`]: 'mine' });
  expect(capture('half').code).toBe(1);
  expect([readdirSync(folder.path(files)), readFileSync(folder.path(files, 'b'), 'utf8')]).toEqual([['b'], 'mine']);
});

it.each([
  [['file'], 1, 'cannot list its keys'],
  [['fiel:/a'], 1, 'Did you mean "file"?'],
  [['file:a'], 1, 'absolute'],
  [['/a'], 1, 'Did you mean "file:/a"?'],
  [['file:/no/such/*.conf'], 1, 'match a pattern'],
  [['line:a'], 1, '--with NAME=VALUE'],
  [['line:a', '--with', 'pth=/a'], 1, 'Did you mean "path"?'],
  [['file:/a', '--without', 'mdoe'], 1, 'Did you mean "mode"?'],
  [['file:/a', '--name', '../x'], 1, 'cannot name a role'],
  [['file:/a', '-i', 'a.invalid,b.invalid,'], 1, 'Name one with -l'],
  [['broken:a'], 3, 'broken:a is unknown'],
])('refuses %j', (args, code, words) => {
  const folder = scratch({ 'systems/broken.yaml': 'system: broken\nobserve: exit 1\n' });
  expect(folder.run(['capture', ...args])).toMatchObject({ code, stderr: expect.stringContaining(words) });
  expect(existsSync(folder.path('roles'))).toBe(false);
});

it('writes any value so that it is read back the same', () => {
  const pieces = fc.constantFrom(
    'a',
    ' ',
    '\n',
    '\t',
    '\r',
    '#',
    ': ',
    '{{',
    '-',
    '0',
    'é',
    '\u0085',
    '\u2028',
    '\ufeff',
    '"',
    '\\',
  );
  const text = fc.string({ unit: pieces, maxLength: 8 });
  const values = fc.oneof(
    text,
    text.map((each) => `a${each}\n`),
    fc.array(text),
    fc.dictionary(text, text),
    fc.integer(),
  );
  const read = (written: string): unknown => toJson(parseYaml(`k: ${written}\n`, 'f', { dialect: 'core' }).value);
  fc.assert(
    fc.property(values, (value) => {
      expect([read(valueText(value)), read(inlineText(value))]).toEqual([{ k: value }, { k: value }]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
