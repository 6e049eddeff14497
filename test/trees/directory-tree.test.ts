import { describe, expect, it } from 'vitest';
import { expressionOf } from '../../systems/tree/patterns.ts';
import { exits, Workbench } from '../systems/workbench.ts';
import { PATIENT, undo } from './support.ts';

describe('directory_tree', PATIENT, () => {
  it('copies and renders, is watched as one, and leaves no trace', () => {
    const bench = new Workbench();
    bench.folder.write({
      'files/site/.hidden': '{{ raw }}',
      'files/site/bin/run': 'run',
      'files/site/notes.tmp': '',
      'templates/site/conf/app.conf.j2': 'host {{ inventory_hostname }}\n',
      'templates/site/logo.png': Buffer.from([0, 0xff, 0x7b, 0x7b]),
    });
    bench.sh('chmod +x ../files/site/bin/run; ln -s bin/run ../files/site/start; mkdir ../files/site/empty');
    const site = `${bench.root}/srv/site`;
    const state = {
      directory_tree: { [site]: { source: 'site', template: 'site/', exclude: ['*.tmp'], mode: 'go=' } },
      command: {
        reload: { run: `echo >>${bench.folder.path('reloads')}`, undo: ':', watch: [`directory_tree:${site}`] },
      },
    };
    bench.converge(state);
    expect(
      bench.sh('cd srv/site; find . ! -type d -printf "%p %m\\n" | sort; cat conf/app.conf .hidden; ls -d empty'),
    ).toBe(
      './.hidden 600\n./bin/run 700\n./conf/app.conf 600\n./logo.png 600\n./start 777\nhost localhost\n{{ raw }}empty\n',
    );
    bench.folder.write({ 'files/site/bin/run': 'run faster' });
    expect(bench.converge(state)).toContain('+run faster');
    expect(bench.folder.read('reloads')).toBe('\n\n');
    bench.revoke();
    expect(bench.sh('ls -A')).toBe('');
  });

  it('is exact but for what is excluded or declared, and brings back what it removed', () => {
    const bench = new Workbench();
    bench.folder.write({ 'files/conf/a': 'a', 'files/conf/b': 'b' });
    bench.sh(`mkdir -p conf/old/deep conf/cache ../elsewhere; cd conf; echo mine >a; echo x >old/deep/x; mkfifo pipe
      echo y >cache/y.log; echo z >cache/z; ln -s ../../elsewhere link; touch link/safe; chmod 700 old`);
    const before = bench.tree();
    const state = {
      directory_tree: { [`${bench.root}/conf`]: { source: 'conf', exact: true, exclude: ['*.log'] } },
      ...bench.files({ 'conf/other/declared': { content: '' } }),
    };
    const listing = (): string => bench.sh('cd conf; find . ! -type d | sort | xargs');
    bench.rollBack(state);
    bench.converge(state);
    expect(listing()).toBe('./a ./b ./cache/y.log ./other/declared\n');
    bench.sh('rm ../files/conf/b');
    bench.converge(state);
    expect(listing()).toBe('./a ./cache/y.log ./other/declared\n');
    bench.revoke();
    expect(bench.tree()).toBe(before);
    expect(bench.sh('ls ../elsewhere')).toBe('safe\n');
  });

  it.runIf(process.getuid?.() === 0)('hands over all that is there, through no link, and hands it back', () => {
    const bench = new Workbench();
    bench.sh(`mkdir -p data/sub; echo s >secret; chmod 600 secret; cd data; touch sub/plain sub/tool; ln -s ../secret link
      chown 4321:4321 sub sub/tool; chmod 4755 sub/tool`);
    const before = bench.tree();
    const goal = { owner: 1234, group: 'daemon', mode: 'g=rX,o=', directory_mode: '2770' };
    const state = { directory_tree: { [`${bench.root}/data`]: goal } };
    bench.rollBack(state);
    bench.converge(state);
    expect(bench.sh('stat -c "%u:%G %a" data data/sub data/sub/* data/link secret | xargs')).toBe(
      '1234:daemon 2770 1234:daemon 2770 1234:daemon 640 1234:daemon 750 1234:daemon 777 0:root 600\n',
    );
    bench.sh('touch data/late');
    const drifted = bench.tree();
    expect(bench.converge(state)).toContain('differs in late');
    undo(bench);
    expect(bench.tree()).toBe(drifted);
    bench.sh('rm data/late');
    bench.revoke();
    expect(bench.tree()).toBe(before);
  });

  it('reports each faulty goal at once', () => {
    const bench = new Workbench();
    const directory_tree = { '/a': { source: 'none' }, '/b': { mode: 'rw' }, '/': { exact: true }, '/c': 'absent' };
    const said = exits(bench.run('plan', { directory_tree }), 1);
    for (const words of ['no folder "none"', 'not a mode', 'root directory', 'declared absent'])
      expect(said).toContain(words);
  });

  it.each([
    ['*.log', 'a/b.log', 'a/b.logs'],
    ['/cache', 'cache/x', 'a/cache'],
    ['a/*/c', 'a/b/c', 'a/b/b/c'],
    ['a/**/c', 'a/c', 'a/bc'],
    ['v[0-9]+(x).^', 'v1+(x).^', 'v11(x).^'],
  ])('has %s match %s and not %s', (glob, yes, no) => {
    const expression = new RegExp(expressionOf([glob]));
    expect([yes, no].map((path) => expression.test(`./${path}`))).toEqual([true, false]);
  });
});
