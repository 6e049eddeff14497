import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ansible, ansibleBin, hasAnsible } from '../support/ansible.ts';
import { scratch } from '../support/cli.ts';
import { SITE } from './site.ts';

function treeOf(top: string): Record<string, string> {
  const entries = readdirSync(top, { recursive: true, encoding: 'utf8' }).map((name) => {
    const [path, stats] = [join(top, name), lstatSync(join(top, name))];
    const holds = stats.isSymbolicLink() ? readlinkSync(path) : stats.isFile() ? readFileSync(path, 'utf8') : '';
    return [name, `${stats.mode.toString(8)} ${holds}`];
  });
  return Object.fromEntries(entries);
}

describe.skipIf(!hasAnsible)('an imported playbook, beside ansible-core 2.20', () => {
  it('leaves the same files, and then has nothing to do', () => {
    const folder = scratch({ ...SITE, 'theirs/stale': '', 'theirs/kept': '', 'ours/stale': '', 'ours/kept': '' });
    const python = `ansible_python_interpreter=${join(ansibleBin, 'python')}`;
    const args = ['-i', 'hosts.ini', 'site.yml', '-e', `top=${folder.path('theirs')}`, '-e', python];
    const env = { ANSIBLE_PIPELINING: '1', ANSIBLE_GATHER_SUBSET: 'min' };
    const theirs = ansible('ansible-playbook', args, { cwd: folder.dir, env });
    expect(theirs.status, theirs.stdout + theirs.stderr).toBe(0);

    const imported = folder.run(['import', 'site.yml', '-i', 'hosts.ini', '--out', 'new', '--json']);
    const { tasks } = JSON.parse(imported.stdout) as { tasks: { status: string; module: string }[] };
    expect(tasks.filter(({ status }) => status === 'unsettled').map(({ module }) => module)).toEqual(['some_module']);
    const ordain = (...words: string[]): ReturnType<typeof folder.run> =>
      folder.run([...words, '-e', `top=${folder.path('ours')}`], { prefix: ['env', '-C', 'new'] });
    const applied = ordain('apply', '--yes');
    expect(applied.code, applied.text).toBe(0);
    expect(treeOf(folder.path('ours'))).toEqual(treeOf(folder.path('theirs')));
    const checked = ordain('check');
    expect(checked.code, checked.text).toBe(0);
  });
});
