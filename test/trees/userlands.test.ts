import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '../../core/json.ts';
import { probeOf } from '../../project/roles/probes.ts';
import { scratch } from '../support/cli.ts';
import { exits, Workbench } from '../systems/workbench.ts';
import { checksumOf, PATIENT, serve, tarOf } from './support.ts';

const BIN = '/usr/bin';
const has = (...programs: string[]): boolean => programs.every((program) => existsSync(join(BIN, program)));

/** A PATH of one folder, in which each name leads to one of this machine's programs. */
function pathOf(programs: Readonly<Record<string, string>>): string {
  const folder = scratch().path('bin');
  mkdirSync(folder);
  for (const [name, program] of Object.entries(programs)) symlinkSync(join(BIN, program), join(folder, name));
  return folder;
}

const themselves = (names: readonly string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, name]));

function busyBox(...without: string[]): Record<string, string> {
  const applets = spawnSync('busybox', ['--list'], { encoding: 'utf8' }).stdout.trim().split('\n');
  return Object.fromEntries(applets.filter((name) => !without.includes(name)).map((name) => [name, 'busybox']));
}

/** As near to macOS as Debian's packages come: its shell, awk, tar and shasum, and none of what it lacks. */
function bsdFlavoured(): Record<string, string> {
  const lacking = /^(flock|setsid|timeout|getent|wget|(sha\d+|md5)sum)$/;
  const common = themselves(readdirSync(BIN).filter((name) => !lacking.test(name)));
  return { ...common, sh: 'bash', awk: 'original-awk', tar: 'bsdtar' };
}

describe.runIf(has('busybox', 'original-awk', 'bsdtar', 'shasum', 'bash', 'perl', 'curl'))(
  'other userlands',
  PATIENT,
  () => {
    it.each([
      ['BusyBox', busyBox],
      ['BSD-flavoured', bsdFlavoured],
    ])('take trees, files and commands, and give them back: %s', async (_, programs) => {
      const bench = new Workbench({ env: { PATH: pathOf(programs()) } });
      const good = tarOf([
        ['a/b\\x2d c', 'file', 'new'],
        ['a/hard', 'hard', 'a/b\\x2d c'],
        ['a/l', 'link', 'hard'],
        ['old'],
      ]);
      bench.folder.write({
        'www/a.tar': good,
        'bad.tar': tarOf([
          ['l', 'link', '/'],
          ['h', 'hard', 'l/etc/passwd'],
        ]),
      });
      bench.sh('mkdir app tidy; echo mine >app/old; touch tidy/stray tidy/kept');
      const server = await serve(bench.folder.path('www'));
      const before = bench.tree();
      const { root } = bench;
      const state = {
        download: { [`${root}/a.tar`]: { url: `${server.url}/a.tar`, checksum: checksumOf(good) } },
        archive: { [`${root}/app`]: { from: `${root}/a.tar` } },
        directory_tree: { [`${root}/tidy`]: { exact: true, exclude: ['kept'], directory_mode: 'go-rx' } },
        command: { mark: { run: `touch ${root}/mark`, check: `test -e ${root}/mark`, undo: `rm ${root}/mark` } },
      };
      bench.converge(state);
      expect(bench.sh('cat app/a/l app/old; ls tidy; stat -c %a tidy')).toBe('newkept\n700\n');
      bench.revoke();
      expect(bench.tree()).toBe(before);
      const bad = { archive: { [`${root}/app`]: { from: bench.folder.path('bad.tar') } } };
      expect(exits(bench.run('apply', bad), 4)).toContain('hard link through');
    });

    it.each<[string, () => Record<string, string>]>([
      ['curl', () => themselves(['curl', 'awk', 'grep'])],
      ['bash', () => themselves(['bash', 'awk', 'cat'])],
      ['perl', () => themselves(['perl', 'awk'])],
      ['BusyBox', () => ({ wget: 'busybox', nc: 'busybox', awk: 'busybox', grep: 'busybox', true: 'true' })],
    ])('check a port and an HTTP answer with only %s', async (_, programs) => {
      const PATH = pathOf(programs());
      const { url, port } = await serve(scratch().dir);
      const said = (parts: JsonObject): string => {
        const { text, args = [] } = probeOf(parts);
        const run = spawnSync('/bin/sh', ['-euc', text, 'sh', ...args], { env: { PATH }, encoding: 'utf8' });
        return run.status === 0 ? 'passes' : run.stdout + run.stderr;
      };
      expect(said({ port })).toBe('passes');
      expect(said({ port, open: false })).toContain('is open');
      expect(said({ port, host: '127.0.0.2' })).toContain('is closed');
      expect(said({ http: `${url}/status/200`, contains: `for 127.0.0.1:${port}` })).toBe('passes');
      expect(said({ http: `${url}/status/200`, contains: 'HTTP' })).toContain('answers without "HTTP"');
      expect(said({ http: `${url}/status/503` })).toContain('answers with status 503');
      expect(said({ http: `${url}/status/401`, status: [200, 401] })).toBe('passes');
      expect(said({ http: `http://127.0.0.2:${port}/` })).toContain('does not answer');
    });
  },
);
