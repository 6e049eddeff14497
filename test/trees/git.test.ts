import { describe, expect, it } from 'vitest';
import { exits, Workbench } from '../systems/workbench.ts';
import { GIT, PATIENT, serve, undo } from './support.ts';

async function prepared() {
  const bench = new Workbench();
  bench.sh(`${GIT}; mkdir ../www; cd ../www; git init -q lib.git; (cd lib.git; release lib)
    git init -q app.git; cd app.git; echo '*.log' >.gitignore; release v1; release v2`);
  const server = await serve(bench.folder.path('www'));
  const app = `${bench.root}/srv/app`;
  const at = (more: object): Record<string, object> => ({
    git: { [app]: { repository: `${server.url}/app.git`, ...more } },
  });
  const upstream = (script: string): string => bench.sh(`${GIT}; cd ../www/app.git; ${script}`).trim();
  const inside = (script: string): string => bench.sh(`${GIT}; cd srv/app; ${script}`).trim();
  return { bench, server, at, upstream, inside };
}

describe('git', PATIENT, () => {
  it('asks no server about a pinned version, and moves between versions', async () => {
    const { bench, server, at, upstream, inside } = await prepared();
    const secret = { repository: `${server.url}/private/app.git`, username: 'ada', password: 's3cret "pass\\word' };
    bench.rollBack(at({ version: 'v1' }));
    expect(exits(bench.run('apply', at({ version: 'v9' })), 4)).toContain('no branch or tag v9');
    expect(bench.converge(at({ ...secret, version: 'v1', depth: 1 }))).not.toContain('s3cret');
    expect(inside('cat src/version; git rev-list --all --count; ! grep -r s3cret .git')).toBe('v1\n1');
    const pinned = at({ ...secret, version: upstream('git rev-parse v2'), depth: 1 });
    bench.converge(pinned);
    const asked = server.requests().length;
    exits(bench.run('apply', pinned), 0);
    undo(bench);
    expect(inside('cat src/version')).toBe('v1');
    expect(server.requests()).toHaveLength(asked);
    bench.revoke();
    expect(bench.sh('ls -A')).toBe('');
    undo(bench);
    expect(inside('git status --short; git describe --tags')).toBe('v1');
  });

  it('follows a branch with its submodules, and leaves untracked files', async () => {
    const { bench, at, upstream, inside } = await prepared();
    bench.converge(at({}));
    upstream('git -c protocol.file.allow=always submodule -q add ../lib.git lib; release v3');
    exits(bench.run('check', at({ update: false })), 0);
    inside('echo data >src/app.log');
    const refs = inside('git show-ref --head');
    exits(bench.run('apply', at({}), 'role', { checks: { never: 'false' } }), 4);
    expect(inside('git show-ref --head; git status --short')).toBe(refs);
    bench.converge(at({}));
    expect(inside('git branch --show-current; cat src/version lib/src/version')).toBe('main\nv3\nlib');
    bench.revoke();
    expect(bench.sh('find . ! -type d')).toBe('./srv/app/src/app.log\n');
  });

  it('takes over a clone that was made by hand, and gives it back', async () => {
    const { bench, server, at, inside } = await prepared();
    const url = `${server.url.replace('//', '//ada:s3cret@')}/app.git`;
    bench.sh('git clone -q "$1" srv/app', url);
    expect(bench.converge(at({ version: 'v1' }))).not.toContain('s3cret');
    bench.revoke();
    expect(inside('git branch --show-current; cat src/version; git remote get-url origin')).toBe(`main\nv2\n${url}`);
  });

  it('loses no local work', async () => {
    const { bench, at, inside } = await prepared();
    bench.converge(at({ version: 'main' }));
    inside('echo edited >src/version');
    expect(exits(bench.run('apply', at({ version: 'v1' })), 3)).toContain('edits to src/version');
    bench.converge(at({ version: 'v1', force: true }));
    undo(bench);
    expect(inside('git branch --show-current; cat src/version')).toBe('main\nedited');
    inside('git commit -qam mine');
    expect(exits(bench.run('apply', at({ version: 'main' })), 3)).toContain('commits that its server lacks');
    expect(bench.revoke()).toContain('commits that its server lacks');
    expect(inside('cat src/version')).toBe('edited');
  });
});
