import { describe, expect, it } from 'vitest';
import { exits, Workbench } from '../systems/workbench.ts';
import { checksumOf, PATIENT, serve, undo } from './support.ts';

async function prepared() {
  const bench = new Workbench();
  const sums = `${checksumOf('other').slice(7)}  other\n${checksumOf('two\n').slice(7)} *./dist/two\r\n`;
  bench.folder.write({ 'www/one': 'one\n', 'www/two': 'two\n', 'www/SUMS': sums });
  const server = await serve(bench.folder.path('www'));
  const getting = (name: string, checksum: string, more: object = {}): Record<string, object> => ({
    download: { [`${bench.root}/tool`]: { url: `${server.url}/${name}`, checksum, ...more } },
  });
  return { bench, server, getting };
}

describe('download', PATIENT, () => {
  it('asks no server once it is right, and brings back the file that it replaced', async () => {
    const { bench, server, getting } = await prepared();
    bench.sh('echo mine >tool; chmod 600 tool');
    const before = bench.tree();
    expect(exits(bench.run('apply', getting('two', checksumOf('one\n'))), 4)).toContain(checksumOf('two\n'));
    expect(exits(bench.run('apply', getting('none', checksumOf('one\n'))), 4)).toContain('404');
    expect(bench.tree()).toBe(before);
    bench.converge(getting('moved/one', checksumOf('one\n', 'sha512'), { mode: '0755' }));
    const first = bench.tree();
    bench.converge(getting('two', `sha256:${server.url}/SUMS`, { mode: '0755' }));
    expect(bench.sh('cat tool')).toBe('two\n');
    undo(bench);
    expect(bench.tree()).toBe(first);
    bench.revoke();
    expect(bench.tree()).toBe(before);
    expect(server.requests()).toEqual(['/two', '/none', '/moved/one', '/one', '/two', '/SUMS']);
  });

  it('goes unverified only when told to, and then says so', async () => {
    const { bench, server, getting } = await prepared();
    const lacking = { download: { [`${bench.root}/tool`]: { url: `${server.url}/one` } } };
    expect(exits(bench.run('plan', lacking), 1)).toContain('needs `checksum`');
    expect(bench.converge(getting('one', 'none'))).toContain(
      `not verified. To pin it, write checksum: ${checksumOf('one\n')}`,
    );
    bench.folder.write({ 'www/one': 'newer\n' });
    exits(bench.run('check', getting('one', 'none')), 0);
    expect(server.requests()).toHaveLength(1);
    bench.rollBack(getting('one', 'none', { force: true }));
    bench.converge(getting('one', 'none', { force: true }));
    expect(bench.sh('cat tool')).toBe('newer\n');
    bench.revoke();
    expect(bench.sh('ls -A')).toBe('');
  });

  it('keeps credentials out of arguments and output', async () => {
    const { bench, server } = await prepared();
    bench.folder.write({
      'bin/curl': `#!/bin/sh\necho "$@" >>${bench.root}/arguments; PATH=\${PATH#*:} exec curl "$@"\n`,
    });
    bench.sh('chmod +x ../bin/curl');
    const request = { url: `${server.url}/private/one`, checksum: checksumOf('one\n') };
    const download = {
      [`${bench.root}/a`]: { ...request, username: 'ada', password: 's3cret "pass\\word' },
      [`${bench.root}/b`]: { ...request, headers: { Authorization: 'Bearer s3cret-token' } },
    };
    bench.folder.write({ 'role.yaml': { name: 'role', state: { download } } });
    const env = { PATH: `${bench.folder.path('bin')}:${process.env.PATH}` };
    expect(exits(bench.folder.run(['apply', 'role.yaml', '--yes', '-vvv'], { env }), 0)).not.toContain('s3cret');
    expect(bench.sh('cat a b arguments')).toBe('one\none\n-q --config -\n-q --config -\n');
  });
});
