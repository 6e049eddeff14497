import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { exits, Workbench } from '../systems/workbench.ts';
import { checksumOf, type Entry, PATIENT, serve, tarOf, undo } from './support.ts';

/** Two releases, in `../releases`. */
const RELEASES = `mkdir ../releases; cd ../releases
  mkdir -p app-1/bin app-1/etc app-1/old/empty; echo one >app-1/bin/app; chmod 4755 app-1/bin/app
  ln app-1/bin/app app-1/bin/same; ln -s bin/app app-1/run; echo stock >app-1/etc/app.conf
  echo odd >'app-1/old/a b\\x2d -> é'; echo 1 >app-1/shape
  cp -a app-1 app-2; rm -r app-2/old app-2/shape app-2/bin/same; echo two >app-2/bin/app; mkdir app-2/shape
  echo 2 >app-2/shape/inner; echo newer >app-2/etc/app.conf
  tar -czf app-1.tgz app-1; tar -cjf app-2.tar.bz2 ./app-2; zip -qry app-1.zip app-1`;

function prepared(): { bench: Workbench; release: (name: string, more?: object) => Record<string, object> } {
  const bench = new Workbench();
  bench.sh(RELEASES);
  const release = (name: string, more = {}): Record<string, object> => ({
    archive: { [`${bench.root}/app`]: { from: bench.folder.path('releases', name), strip_components: 1, ...more } },
  });
  return { bench, release };
}

describe('archive', PATIENT, () => {
  it('upgrades, undoes and revokes, and what it overwrote comes back', () => {
    const { bench, release } = prepared();
    bench.sh('mkdir -p app/etc; chmod 750 app/etc; echo mine >app/etc/app.conf; chmod 600 app/etc/app.conf');
    const before = bench.tree();
    bench.rollBack(release('app-1.tgz'));
    bench.converge(release('app-1.tgz'));
    expect(bench.sh('cat app/run app/etc/app.conf; stat -c %a app/bin/app app/etc')).toBe('one\nstock\n755\n750\n');
    const first = bench.tree();
    const second = release('app-2.tar.bz2', { strip_components: 2 });
    bench.rollBack(second);
    bench.converge(second);
    expect(bench.sh('cat app/run app/shape/inner; ls app')).toBe('two\n2\nbin\netc\nrun\nshape\n');
    undo(bench);
    expect(bench.tree()).toBe(first);
    bench.revoke();
    expect(bench.tree()).toBe(before);
    undo(bench);
    expect(bench.tree()).toBe(first);
  });

  it('keeps the modes and owners of the archive if told to, also for folders that were there', () => {
    const { bench, release } = prepared();
    bench.sh(`mkdir -p app/etc app/other; chmod 700 app/etc app/other; cd ../releases/app-1
      chmod 750 .; chmod 775 etc; chmod 666 shape; tar --owner=1234 --group=2345 -cf ../packed.tar .`);
    const before = bench.tree();
    const state = release('packed.tar', { strip_components: 0, as_packed: true });
    bench.rollBack(state);
    bench.converge(state);
    // As for tar, only root gets more than its umask allows.
    const [modes, ids] =
      process.getuid?.() === 0 ? ['775 666 4755', '1234:2345'] : ['755 644 755', '$(id -u):$(id -g)'];
    expect(bench.sh('cd app; echo $(stat -c %a . other etc shape bin/app)')).toBe(`750 700 ${modes}\n`);
    expect(bench.sh('cd app; stat -c %u:%g . etc bin/app run | uniq')).toBe(bench.sh(`echo ${ids}`));
    bench.revoke();
    expect(bench.tree()).toBe(before);
  });

  it('mends drift, preserves what it is told to, and keeps what it did not write', () => {
    const { bench, release } = prepared();
    const state = release('app-1.zip', { preserve: ['*.conf'], exclude: ['old'], mode: 'u=rwX,g=rX,o=' });
    bench.converge(state);
    bench.sh('echo edited >app/etc/app.conf; echo data >app/bin/data; rm app/run; chmod 777 app/bin/app');
    expect(exits(bench.run('check', state), 2)).toContain('differs in bin/app, run');
    bench.converge(state);
    expect(bench.sh('cat app/run app/etc/app.conf; stat -c %a app/bin/app app/shape')).toBe('one\nedited\n750\n640\n');
    expect(bench.revoke()).toMatch(/app\.conf.*changed since/);
    expect(bench.sh('find app -type f | sort')).toBe('app/bin/data\napp/etc/app.conf\n');
  });

  it('shares a folder, and comes from the role, a URL or a download, without being told the order', async () => {
    const { bench } = prepared();
    const server = await serve(bench.folder.path('releases'));
    const bytes = readFileSync(bench.folder.path('releases/app-1.tgz'));
    const request = { url: `${server.url}/app-1.tgz`, checksum: checksumOf(bytes) };
    const common = { path: `${bench.root}/opt/shared`, strip_components: 1 };
    const state = (text: string): Record<string, object> => {
      bench.folder.write({ 'files/own.tar': tarOf([['own/x', 'file', text]]) });
      return {
        archive: {
          a: { ...common, from: `${bench.root}/cache/a.tgz`, include: ['bin/app'] },
          b: { ...common, ...request, include: ['/etc'] },
          c: { ...common, source: 'own.tar' },
        },
        download: { [`${bench.root}/cache/a.tgz`]: request },
        directory_tree: { [common.path]: { mode: 'go=' } },
        ...bench.files({ 'opt/shared/etc/extra.conf': { content: 'extra\n' } }),
      };
    };
    bench.converge(state('first'));
    bench.converge(state('second'));
    expect(server.requests()).toHaveLength(2);
    expect(bench.sh('cd opt/shared; cat bin/app etc/* x')).toBe('one\nstock\nextra\nsecond');
    undo(bench);
    expect(bench.sh('cat opt/shared/x')).toBe('first');
    bench.revoke();
    expect(bench.sh('ls -A')).toBe('');
  });

  it('is back before a build that watches it is undone', () => {
    const bench = new Workbench();
    const [from, source] = [`${bench.root}/app.tar`, `${bench.root}/src`];
    const state = (version: string): Record<string, object> => {
      bench.folder.write({ 'files/app.tar': tarOf([['version', 'file', version]]) });
      const build = { cwd: source, run: 'cp version ../built', undo: 'rm ../built', creates: `${bench.root}/built` };
      return {
        file: { [from]: { source: 'app.tar' } },
        archive: { [source]: { from } },
        command: { build: { ...build, watch: [`archive:${source}`] } },
      };
    };
    exits(bench.run('apply', state('1')), 0);
    expect(exits(bench.run('apply', state('2'), 'role', { checks: { never: 'false' } }), 4)).toContain('rerun');
    expect(bench.sh('cat built')).toBe('1');
  });

  it('lets no entry out of its folder', () => {
    const bench = new Workbench();
    bench.sh('mkdir app outside; echo safe >outside/file; ln -s ../outside app/planted');
    const outside = `${bench.root}/outside`;
    const cases: [Entry[], string][] = [
      [[['a/../../outside/file']], 'through ".."'],
      [[[`${outside}/file`]], 'absolute name'],
      [[['l', 'link', outside], ['./l/file']], 'lies behind l'],
      [[['l', 'link', '../outside/file'], ['l']], 'twice'],
      [[['h', 'hard', '../outside/file']], 'leads out'],
      [
        [
          ['l', 'link', outside],
          ['h', 'hard', 'l/file'],
        ],
        'hard link through',
      ],
      [
        [
          ['a', 'link', '.'],
          ['b', 'link', 'a/../outside'],
        ],
        'its link b leads out',
      ],
      [[['p', 'pipe']], 'a pipe'],
      [[['new\nline']], 'control character'],
      [[['planted/file']], 'planted is a link'],
    ];
    const before = bench.tree();
    const refusal = (from: string): string =>
      exits(bench.run('apply', { archive: { [`${bench.root}/app`]: { from: bench.folder.path(from) } } }), 4);
    for (const [entries, words] of cases) {
      bench.folder.write({ 'bad.tar': tarOf([['harmless'], ...entries]) });
      expect(refusal('bad.tar')).toContain(words);
    }
    bench.sh('cd app; zip -q ../../up.zip ../outside/file; zip -qy ../../link.zip planted planted/file');
    expect(refusal('up.zip')).toContain('through ".."');
    expect(refusal('link.zip')).toContain('lies behind planted');
    expect(bench.tree()).toBe(before);
  });
});
