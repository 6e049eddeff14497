import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { describe, expect, it } from 'vitest';
import { type Files, type Run, type Scratch, scratch } from '../support/cli.ts';

/** Imports tasks that work under `top`, which is the folder `host`. */
function imported(tasks: string, files: Files = {}): { folder: Scratch; ordain(...args: string[]): Run } {
  const folder = scratch({ 'role/tasks/main.yml': tasks, 'role/files/a.txt': 'a', 'host/kept': 'old', ...files });
  expect(folder.run(['import', 'role', '--out', 'new']).stdout).toContain('Unsettled: 0.');
  const ordain = (...args: string[]): Run =>
    folder.run([...args, '-e', `top=${folder.path('host')}`], { prefix: ['env', '-C', 'new'] });
  return { folder, ordain };
}

describe('an imported role', () => {
  it('leaves what ansible-core 2.20 does, where the host or a keyword decides', () => {
    const { folder, ordain } = imported(
      `
- file: path={{ top }}/plain/one state=directory
- {file: "path={{ top }}/{{ item }} state=directory mode=0710", loop: [plain/two/three, deep/a/b]}
- file: path={{ top }}/deep/c/d state=directory mode=0700
- copy: src=a.txt dest={{ top }}/into/this/ directory_mode=0711
- {copy: "dest={{ top }}/linked content=new", notify: fails}
- lineinfile: path={{ top }}/kept line=none state=absent mode=0600
- file: path={{ top }}/tool mode=u+x,o-r
- {lineinfile: {path: "{{ top }}/lines", regexp: ^z, line: z, create: yes}}
- {lineinfile: {path: "{{ top }}/lines", regexp: ^a, line: a}}
- shell: pwd > {{ top }}/began creates={{ top }}/began
- shell: echo >> {{ top }}/tries; test $(wc -l < {{ top }}/tries) = 2 && touch {{ top }}/tried creates={{ top }}/tried
  register: tried
  until: tried is succeeded
  delay: 0
- {stat: path=/, register: passed, when: top == 'elsewhere'}
- copy: dest={{ top }}/skipped content="{{ passed is defined and passed.skipped }}!"
- {copy: "dest={{ top }}/{{ item }} content=x", with_items: "{{ nested }}"}
`,
      {
        'role/defaults/main.yml': 'nested: [n0]',
        'role/handlers/main.yml': '- {name: fails, shell: "touch {{ top }}/handled; false", ignore_errors: yes}',
        'host/tool': '',
      },
    );
    symlinkSync('kept', folder.path('host/linked'));
    chmodSync(folder.path('host/tool'), 0o664);
    const nested = ['-e', '{"nested": [["n1", "n2"]]}'];
    const applied = ordain('apply', '--yes', ...nested);
    expect(applied.code, applied.text).toBe(0);
    const modes = {
      ...{ plain: '755', 'plain/two': '710', deep: '710', 'deep/a': '710', 'deep/c': '700' },
      ...{ into: '711', 'into/this': '711', 'into/this/a.txt': '644', kept: '600', tool: '760', linked: '644' },
    };
    const modeOf = (name: string): string => (lstatSync(folder.path(`host/${name}`)).mode & 0o7777).toString(8);
    expect(Object.fromEntries(Object.keys(modes).map((name) => [name, modeOf(name)]))).toEqual(modes);
    const texts = {
      ...{ kept: 'old', linked: 'new', lines: 'z\na\n', began: `${folder.path('new')}\n` },
      ...{ tries: '\n\n', skipped: 'True!', n2: 'x', handled: '' },
    };
    expect(Object.fromEntries(Object.keys(texts).map((name) => [name, folder.read(`host/${name}`)]))).toEqual(texts);
    const checked = ordain('check', ...nested);
    expect([checked.code, checked.text.includes('no longer')], checked.text).toEqual([0, false]);
  });

  it('is refused where it would put a file in the place of a folder, or the reverse', () => {
    const { folder, ordain } = imported(
      `
- copy: src=a.txt dest={{ top }}/empty
- template: src=a.j2 dest={{ top }}/linked
- get_url: url=file:///a dest={{ top }}/fetched
- file: path={{ top }}/kept state=directory
- file: path={{ top }}/other src=kept state=link
`,
      { 'role/templates/a.j2': 'a', 'host/other': '', 'host/fetched/a': '' },
    );
    mkdirSync(folder.path('host/empty'));
    symlinkSync('empty', folder.path('host/linked'));
    const { code, text } = ordain('apply', '--yes');
    expect(code).toBe(3);
    expect(text).toMatch(/fetched is unknown: it is a directory/);
    expect(text).toMatch(
      /empty is unknown: it is a directory.*other goal: \S*linked\..*kept is unknown: it is a file/s,
    );
    expect(text).toMatch(/other goal: \S*other\./);
    expect(readdirSync(folder.path('host/empty'))).toEqual([]);
  });

  it('is refused where a variable names a folder, or a copied folder would change its mode', () => {
    const { folder, ordain } = imported(
      '- copy: src=a.txt dest={{ place }}\n- copy: src=tree/ dest={{ top }} directory_mode=0711',
      { 'role/files/tree/b': '' },
    );
    const plan = (place: string): string => ordain('plan', '-e', `place=${folder.path('host')}/${place}`).text;
    expect(plan('missing/')).toContain('missing/ names a directory');
    expect(plan('missing')).toContain('the folder is there with another owner or mode');
  });

  it('leaves its mode to a file that a copied folder replaces, or is refused', () => {
    const { folder, ordain } = imported('- copy: src=tree/ dest={{ top }}', { 'role/files/tree/kept': 'new' });
    chmodSync(folder.path('host/kept'), 0o600);
    expect(ordain('apply', '--yes').code).toBe(0);
    expect([folder.read('host/kept'), lstatSync(folder.path('host/kept')).mode & 0o777]).toEqual(['new', 0o600]);
    chmodSync(folder.path('role/files/tree/kept'), 0o755);
    rmSync(folder.path('new'), { recursive: true });
    folder.run(['import', 'role', '--out', 'new']);
    expect(ordain('plan').text).toContain('a file whose mode is not 0644');
  });

  it('reaches with recurse what other tasks declare, and is refused where a link leads further', () => {
    const { folder, ordain } = imported(`
- {file: "path={{ top }}/{{ item.name }} state=directory", loop: [{name: parent}]}
- copy: src=a.txt dest={{ top }}/parent/app/early mode=0664
- file: path={{ top }}/parent/app recurse=yes mode=o-rwx
- copy: src=a.txt dest={{ top }}/parent/app/late mode=0644
- file: path={{ top }}/parent/app/inner src=early state=link
`);
    const applied = ordain('apply', '--yes');
    expect(applied.code, applied.text).toBe(0);
    const modeOf = (name: string): number => lstatSync(folder.path(`host/parent/${name}`)).mode & 0o777;
    expect(['.', 'app', 'app/early', 'app/late'].map(modeOf)).toEqual([0o755, 0o750, 0o660, 0o644]);
    expect(ordain('check').code).toBe(0);
    symlinkSync('../../kept', folder.path('host/parent/app/outer'));
    expect(ordain('plan').text).toMatch(/a link or a mount leads out of the folder.*Change that on the host/s);
  });

  it('is refused where Ansible would close a folder of keys to others', () => {
    const key = `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}`;
    const task = { authorized_key: { user: userInfo().username, key, path: '{{ top }}/ssh/keys' } };
    const { folder, ordain } = imported(JSON.stringify([task]));
    mkdirSync(folder.path('host/ssh'));
    chmodSync(folder.path('host/ssh'), 0o755);
    expect(ordain('plan').text).toContain('or its folder with 0700');
    chmodSync(folder.path('host/ssh'), 0o700);
    expect([ordain('apply', '--yes').code, ordain('check').code]).toEqual([0, 0]);
  });

  it('stops where a command that only looks fails after other tasks', () => {
    const { folder, ordain } = imported(`
- copy: dest={{ top }}/first content=x
- {shell: echo broken >&2; false, register: r, changed_when: false}
- copy: dest={{ top }}/second content={{ r.stdout }}x
`);
    const { code, text } = ordain('apply', '--yes');
    expect([code === 0, existsSync(folder.path('host/second'))]).toEqual([false, false]);
    expect(text).toContain('the command failed: broken');
  });
});
