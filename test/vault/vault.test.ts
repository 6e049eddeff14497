import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Secrets } from '../../core/secrets.ts';
import { complaints, inline, load, PASSWORD, sealed, varsOf } from '../inventory/support.ts';
import { ansible, hasAnsible } from '../support/ansible.ts';
import { scratch } from '../support/cli.ts';

const WITH_PASSWORD = ['--vault-password-file', 'pw'];
const pw = `${PASSWORD}\n`;

describe('secrets in an inventory', () => {
  const files = {
    pw,
    hosts: '[web]\nh\n[db]\nother',
    'group_vars/web/vault.yml': sealed('token: planted-1\nnested: {list: [planted-2]}\nunused: common'),
    'group_vars/web/vars.yml': `key: ${inline('planted-3')}`,
    encrypted: sealed('h also=planted-4'),
  };

  test('are masked from their first use, and their lines are never quoted', () => {
    const secrets = new Secrets();
    const inventory = load(files, { secrets });
    expect(inventory.host('h')?.variables().get('token')?.source).not.toHaveProperty('text');
    expect(secrets.has('common')).toBe(false);
    expect(varsOf(inventory, 'h')).toMatchObject({ token: 'planted-1', key: 'planted-3' });
    expect(secrets.mask('planted-1 planted-2 planted-3')).not.toContain('planted');
  });

  test('need a password only for the hosts that have them', () => {
    const inventory = load(files, { passwords: [] });
    expect(varsOf(inventory, 'other')).toEqual({});
    expect(complaints(() => varsOf(inventory, 'h'))[0]).toMatch(/vault.yml:1 A password is needed/);
    expect(complaints(() => varsOf(load(files, { passwords: ['wrong'] }), 'h'))[0]).toMatch(
      /No password that was given opens/,
    );
  });

  test('appear in no listing', () => {
    const folder = scratch(files);
    for (const args of ['--list', '--host h', '--why token', '--why key', '--why nested --json', '--why also']) {
      const run = folder.run(['inventory', '-i', 'hosts', '-i', 'encrypted', ...WITH_PASSWORD, ...args.split(' ')]);
      expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('********') });
      expect(run.text).not.toContain('planted');
    }
  });

  test.each([
    ['CRLF', (text: string): string | Buffer => text.replaceAll('\n', '\r\n')],
    ['a BOM', (text: string): string | Buffer => `\uFEFF${text}`],
    ['UTF-16', (text: string): string | Buffer => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('open when the vault and its password file have %s', (_, form) => {
    const config = '[defaults]\nvault_password_file = pw';
    const inventory = load(
      { 'ansible.cfg': config, pw: form(pw), hosts: 'h', 'host_vars/h': form(sealed('a: b')) },
      { passwords: [] },
    );
    expect(varsOf(inventory, 'h')).toEqual({ a: 'b' });
  });

  test('a damaged or altered vault is refused', () => {
    const vault = sealed('a: b');
    const read = (text: string): string | undefined =>
      complaints(() => varsOf(load({ hosts: 'h', 'host_vars/h': text }), 'h'))[0];
    expect(read(vault.slice(0, -20))).toMatch(/cut short or damaged/);
    expect(read(vault.replace(/..\n$/, (last) => (last === '30\n' ? '31\n' : '30\n')))).toMatch(/altered/);
  });
});

describe('ordain vault', () => {
  test('encrypts in place through a link, and decrypts for the owner only', () => {
    const folder = scratch({ pw, real: 'a: 1\n' });
    symlinkSync('real', folder.path('link'));
    chmodSync(folder.path('real'), 0o644);
    expect(folder.run(['vault', 'encrypt', 'link', ...WITH_PASSWORD]).code).toBe(0);
    expect(lstatSync(folder.path('link')).isSymbolicLink()).toBe(true);
    expect(folder.read('real')).toMatch(/^\$ANSIBLE_VAULT;1.1;AES256\n/);
    folder.run(['vault', 'decrypt', 'real', ...WITH_PASSWORD]);
    expect([folder.read('real'), statSync(folder.path('real')).mode & 0o777]).toEqual(['a: 1\n', 0o600]);
  });

  test('changes no file if one of them is refused', () => {
    const folder = scratch({ pw, plain: 'a', done: sealed('b') });
    expect(folder.run(['vault', 'encrypt', 'plain', 'done', ...WITH_PASSWORD]).stderr).toContain('already encrypted');
    expect(folder.read('plain')).toBe('a');
  });

  test('edit keeps the vault id, leaves no plain text, and saves only a change', () => {
    const folder = scratch({ pw, file: sealed('a: 1\n', 'prod') });
    const edit = (script: string, file = 'file'): number | null =>
      folder.run(['vault', 'edit', file, ...WITH_PASSWORD], { env: { VISUAL: `sh -c '${script}' sh` } }).code;
    const before = folder.read('file');
    expect([edit('true'), edit('echo lost >"$1"; false'), folder.read('file')]).toEqual([0, 1, before]);
    edit('echo b: 2 >>"$1"; printf %s "$1" >draft');
    edit('echo c: 3 >"$1"', 'new');
    expect(existsSync(folder.read('draft'))).toBe(false);
    expect(folder.read('file')).toMatch(/^\$ANSIBLE_VAULT;1.2;AES256;prod\n/);
    expect(folder.run(['vault', 'view', 'file', 'new', ...WITH_PASSWORD]).stdout).toBe('a: 1\nb: 2\nc: 3\n');
  });

  test('a client script is told the vault id, and runs only when it is needed', () => {
    const folder = scratch({
      'keys-client': `#!/bin/sh\necho "$@" >>asked; echo '${PASSWORD}'`,
      file: sealed('a', 'prod'),
    });
    chmodSync(folder.path('keys-client'), 0o755);
    const ids = ['--vault-id', 'dev@keys-client', '--vault-id', 'prod@keys-client'];
    expect(folder.run(['vault', 'view', 'file', ...ids]).stdout).toBe('a');
    expect(folder.read('asked')).toBe('--vault-id prod\n');
    expect(folder.run(['vault', 'encrypt', ...ids], { input: 'a' }).stderr).toContain('--encrypt-vault-id: dev, prod');
  });
});

describe.skipIf(!hasAnsible)('with ansible-vault', () => {
  const contents = {
    empty: Buffer.alloc(0),
    block: Buffer.alloc(16, 'x'),
    text: Buffer.from('é\r\n'),
    binary: Buffer.from(Array.from({ length: 999 }, (_, i) => i % 256)),
  };
  const names = Object.keys(contents);

  test.each([
    ['pw', '1.1;AES256'],
    ['prod@pw', '1.2;AES256;prod'],
  ])('files pass both ways with the id %s', (id, format) => {
    const folder = scratch({ ...contents, pw: ' pässword \n' });
    const ours = (action: string): unknown => folder.run(['vault', action, '--vault-id', id, ...names]).code;
    const theirs = (action: string): unknown =>
      ansible('ansible-vault', [action, '--vault-id', id, ...names], { cwd: folder.dir }).status;
    for (const [encrypt, decrypt] of [
      [ours, theirs],
      [theirs, ours],
    ] as const) {
      expect(encrypt('encrypt')).toBe(0);
      expect(folder.read('text').split('\n')[0]).toBe(`$ANSIBLE_VAULT;${format}`);
      expect(decrypt('decrypt')).toBe(0);
      expect(names.map((name) => readFileSync(folder.path(name)))).toEqual(Object.values(contents));
    }
  });

  test('inline values pass both ways', () => {
    const folder = scratch({ pw });
    const theirs = ansible('ansible-vault', ['encrypt_string', '-n', 'a', 'é x', ...WITH_PASSWORD], {
      cwd: folder.dir,
    }).stdout;
    expect(varsOf(load({ hosts: 'h', 'host_vars/h': theirs }), 'h')).toEqual({ a: 'é x' });
    folder.write({
      'ours.yml': folder.run(['vault', 'encrypt-string', '-n', 'b', ...WITH_PASSWORD], { input: 'é y' }).stdout,
    });
    const args = ['localhost', '-m', 'debug', '-a', 'msg={{ b }}', '-e', '@ours.yml', ...WITH_PASSWORD];
    expect(ansible('ansible', args, { cwd: folder.dir }).stdout).toContain('"msg": "é y"');
  });
});
