import { execFileSync, spawnSync } from 'node:child_process';
import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Secrets } from '../../core/secrets.ts';
import type { Manifest, StoredEntry } from '../../project/bundle/model.ts';
import { withUnpacked } from '../../project/bundle/unpack.ts';
import { seal, signerOf, verified } from '../../runtime/pull/envelope.ts';
import { fetchBundle } from '../../runtime/pull/fetch.ts';
import { fileNameFor, locate } from '../../runtime/pull/place.ts';
import { PROJECT_ROOT, scratch } from '../support/cli.ts';
import { finished } from '../support/lab.ts';
import { pullFleet } from './support.ts';

const hasAge = spawnSync('age', ['--version']).status === 0;

function release(text: string, check = 'true'): Record<string, string> {
  return {
    'group_vars/web.yml': 'ordain_roles: {app: {}}\n',
    'roles/app/role.yaml': `state: {file: {"{{ out }}/motd": {content: ${text}}}}\nchecks: {works: "${check}"}\n`,
  };
}

async function serve(answer: RequestListener, tls?: { key: string; cert: string }): Promise<string> {
  const server = (tls ? createSecureServer(tls, answer) : createServer(answer)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http${tls ? 's' : ''}://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test('a pull over HTTP applies, mends drift, rolls back, and reports each time', async () => {
  const fleet = await pullFleet(release('one'));
  fleet.bundle();
  const url = await serve((request, response) => response.end(readFileSync(fleet.folder.path(request.url ?? ''))));
  expect(fleet.pull('web1', 'bundles', '--check')).toMatchObject({ code: 0, status: 'planned' });
  expect(readdirSync(fleet.folder.dir).filter((name) => /^(?:state|out)-/.test(name))).toEqual([]);

  const first = await finished(
    fleet.folder.start(fleet.pullArgs('web1', `${url.replace('//', '//me:hunter2@')}/bundles/`)),
  );
  expect(JSON.parse(first.stdout)).toMatchObject({
    format: 1,
    status: 'changed',
    source: `${url}/bundles/web1.bundle`,
  });
  expect(fleet.read('state-web1-pull/report.json')).toBe(first.stdout);
  expect(fleet.read('state-web1-pull/ordain_pull.prom')).toContain('ordain_pull_success{project="shop"} 1\n');
  fleet.write({ 'out-web1/motd': 'drifted' });
  const mended = fleet.pull('web1');
  expect([mended.status, fleet.read('out-web1/motd')]).toEqual(['changed', 'one']);

  fleet.write(release('two', 'false'));
  fleet.bundle();
  expect(fleet.pull('web1')).toMatchObject({ code: 4, status: 'rolled_back', lastSuccess: mended.started });
  expect(fleet.read('out-web1/motd')).toBe('one');
  const metrics = fleet.read('state-web1-pull/ordain_pull.prom');
  expect(metrics).toContain('ordain_pull_status{project="shop",status="rolled_back"} 1\n');
  expect(metrics).toContain(`last_success_timestamp_seconds{project="shop"} ${Date.parse(mended.started) / 1000}\n`);
  expect(readdirSync(fleet.folder.path('state-web1-pull'))).toEqual(['ordain_pull.prom', 'report.json']);
  expect(statSync(fleet.folder.path('state-web1-pull/ordain_pull.prom')).mode & 0o777).toBe(0o644);
});

test('push and pull mix, and an old bundle takes back no newer push', async () => {
  const fleet = await pullFleet(release('one'));
  fleet.bundle();
  expect(fleet.push('apply', '--yes').status).toBe('changed');
  expect(fleet.pull('web1').status).toBe('unchanged');

  fleet.write(release('two'));
  fleet.push('apply', '--yes');
  expect(fleet.pull('web1')).toMatchObject({ code: 1, status: 'refused', problems: [{ kind: 'superseded' }] });
  expect(fleet.read('out-web1/motd')).toBe('two');

  fleet.write(release('three'));
  fleet.bundle();
  expect(fleet.pull('web1').status).toBe('changed');
  fleet.write({ 'group_vars/web.yml': '' });
  expect(fleet.push('revoke', 'app', '--yes').status).toBe('changed');
  expect(fleet.pull('web1').problems).toMatchObject([{ kind: 'superseded' }]);
  expect(fleet.read('out-web1/motd')).toBeUndefined();
});

test('a role that is no longer assigned stays, until the project prunes', async () => {
  const fleet = await pullFleet(release('one'));
  fleet.push('apply', '--yes');
  fleet.write({ 'group_vars/web.yml': '' });
  fleet.bundle('-l', 'web1');
  expect(fleet.pull('web1')).toMatchObject({ status: 'unchanged', run: { undeclared: [{ role: 'app' }] } });
  fleet.write({ 'ordain.yaml': 'name: shop\ninventory: hosts.ini\nprune: true\n' });
  fleet.bundle('-l', 'web1');
  expect([fleet.pull('web1').status, fleet.read('out-web1/motd')]).toEqual(['changed', undefined]);
});

test("a bundle that is forged, another host's, another project's or older is refused, and reported", async () => {
  const fleet = await pullFleet(release('old'));
  fleet.bundle('--out', 'old');
  fleet.write(release('new'));
  fleet.bundle();
  expect(fleet.pull('web1').status).toBe('changed');

  const key = createPrivateKey(readFileSync(fleet.signingKey));
  const [own, other] = ['web1', 'web2'].map((host) => fleet.folder.read(`pull/hosts/${host}.pub`)) as [string, string];
  const header = { project: 'shop', host: 'web1', serial: Date.now() };
  const junk = Buffer.from('junk');
  fleet.folder.write({
    bad_signature: await seal(header, junk, own, generateKeyPairSync('ed25519').privateKey),
    wrong_project: await seal({ ...header, project: 'other' }, junk, own, key),
    wrong_key: await seal(header, junk, other, key),
    from_the_future: await seal({ ...header, serial: 2 * header.serial }, junk, own, key),
    bad_bundle: await seal(header, junk, own, key),
    not_a_bundle: '<html>Not found</html>',
    unknown_format: 'ordain-bundle 2\n',
  });
  cpSync(fleet.folder.path('bundles/web2.bundle'), fleet.folder.path('wrong_host'));
  cpSync(fleet.folder.path('old/web1.bundle'), fleet.folder.path('older_bundle'));
  const kinds =
    'bad_signature wrong_project wrong_key from_the_future bad_bundle not_a_bundle unknown_format wrong_host older_bundle';
  for (const kind of kinds.split(' ')) {
    expect(fleet.pull('web1', kind)).toMatchObject({ code: 1, status: 'refused', problems: [{ kind }] });
    expect(fleet.read('state-web1-pull/ordain_pull.prom')).toContain(
      `ordain_pull_problem{project="shop",kind="${kind}"} 1`,
    );
  }
  expect(fleet.pull('web1', 'nowhere')).toMatchObject({ code: 6, status: 'unreachable' });
  expect(fleet.pull('web1').status).toBe('unchanged');
  chmodSync(fleet.folder.path('keys-web1/host.key'), 0o644);
  expect(fleet.pull('web1').stderr).toContain('Another user can read');
});

test('of two bundles of one instant, the host keeps to the first that it gets', async () => {
  const fleet = await pullFleet({ 'clock.cjs': `Date.now = () => ${Date.now()};` });
  for (const out of ['one', 'two']) {
    fleet.write(release(out));
    const args = ['bundle', '--signing-key', fleet.signingKey, '--out', out];
    fleet.folder.run(args, { env: { NODE_OPTIONS: '--require ./clock.cjs' } });
  }
  expect(fleet.pull('web1', 'two').status).toBe('changed');
  expect(fleet.pull('web1', 'one').problems).toMatchObject([{ message: expect.stringContaining('the same instant') }]);
  expect(fleet.pull('web1', 'two').status).toBe('unchanged');
});

test('what hosts pull of one set of bundles is undone as one run', async () => {
  const fleet = await pullFleet(release('one'));
  fleet.bundle();
  for (const host of ['web1', 'web2']) fleet.pull(host);
  expect(fleet.folder.run(['undo', '--yes']).code).toBe(0);
  expect([fleet.read('out-web1/motd'), fleet.read('out-web2/motd')]).toEqual([undefined, undefined]);
});

test('the role that installs the timer is valid where it lies', () => {
  const { code, text } = scratch().run(['validate', join(PROJECT_ROOT, 'roles/ordain_pull')]);
  expect(code, text).toBe(0);
});

test('no byte of a bundle can be changed, dropped or added', async () => {
  const fleet = await pullFleet({});
  const key = createPrivateKey(readFileSync(fleet.signingKey));
  const header = { project: 'shop', host: 'web1', serial: 1 };
  const bundle = await seal(header, Buffer.from('x'), fleet.folder.read('pull/hosts/web1.pub'), key);
  const signers = [signerOf(key)];
  expect(verified(bundle, signers).header).toEqual(header);
  const altered = [...bundle.keys()].flatMap((at) => [
    bundle.subarray(0, at),
    Buffer.from(bundle.with(at, (bundle[at] ?? 0) ^ 1)),
  ]);
  for (const each of [...altered, Buffer.concat([bundle, Buffer.from('\n')])])
    expect(() => verified(each, signers)).toThrow(/not signed|not a bundle|has format/);
});

test('fetching has limits, and follows a redirection only on the same server', async () => {
  const elsewhere = await serve((_, response) => response.end('elsewhere'));
  const url = await serve(({ url: path }, response) => {
    const location = { '/moved': '/here', '/loop': '/loop', '/away': elsewhere }[path ?? ''];
    if (location) response.writeHead(302, { location }).end();
    else if (path === '/slow') response.write('a');
    else if (path === '/announced') response.writeHead(200, { 'content-length': 101 }).write('a');
    else if (path === '/cut') response.writeHead(200, { 'content-length': 2, connection: 'close' }).end('a');
    else if (path === '/large') response.writeHead(200).end('x'.repeat(101));
    else if (path === '/gone') response.writeHead(404).end();
    else response.end('x'.repeat(100));
  });
  const interrupt = new AbortController();
  const get = (path: string, seconds = 120) =>
    fetchBundle(locate(url + path, 'web1'), { bytes: 100, seconds, signal: interrupt.signal });
  expect(await get('/moved')).toHaveLength(100);
  await expect(get('/large')).rejects.toThrow('larger than the limit');
  await expect(get('/announced')).rejects.toThrow('larger than the limit');
  await expect(get('/cut')).rejects.toThrow('ended before');
  await expect(get('/slow', 0.2)).rejects.toThrow('did not arrive');
  await expect(get('/gone')).rejects.toThrow('answers 404');
  await expect(get('/loop')).rejects.toThrow('more than 5 times');
  await expect(get('/away')).rejects.toThrow('another server');
  const interrupted = get('/slow');
  interrupt.abort();
  await expect(interrupted).rejects.toThrow('was aborted');
  expect(locate('file:///no%20where/x', 'web1')).toBe('/no where/x');
  expect(() => locate('file://server/x', 'web1')).toThrow('neither');
  expect(() => locate('http://me:100%@127.0.0.1/', 'web1')).toThrow('stray %');
  for (const slip of ['me:word@server/x', 'https:/me:word@server/x'])
    await expect(fetchBundle(locate(slip, 'web1'), { bytes: 1, seconds: 120 })).rejects.toThrow('Cannot get server/x');
  expect(fileNameFor('../a b', '.bundle')).toBe('+2e.+2fa+20b.bundle');
});

test("HTTPS trusts the host's authorities, and keeps the password that plain HTTP was given", async () => {
  const folder = scratch();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
    cwd: folder.dir,
    stdio: 'ignore',
  });
  const tls = { key: folder.read('key'), cert: folder.read('cert') };
  const location = await serve(({ headers }, response) => response.end(headers.authorization), tls);
  const url = await serve((_, response) => response.writeHead(301, { location }).end());
  const get = () => fetchBundle(locate(url.replace('//', '//me:word@'), 'web1'), { bytes: 100, seconds: 120 });
  await expect(get()).rejects.toThrow(/self.signed/);
  vi.stubEnv('SSL_CERT_FILE', folder.path('cert'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(String(await get())).toBe(`Basic ${btoa('me:word')}`);
});

test('no entry is written outside the private folder', async () => {
  const outside = scratch();
  const file = (path: string): StoredEntry => ({ path, type: 'file', mode: 0o644, size: 1 });
  const link: StoredEntry = { path: '/p/link', type: 'link', mode: 0o777, target: outside.dir };
  const escapes = [
    [file(`/../../../../../..${outside.path('x')}`)],
    [file('relative')],
    [link, file('/p/link/x')],
    [link, { ...link, path: '/p/link/x' }],
  ];
  for (const entries of escapes) {
    const manifest = {
      root: '/p',
      packageRoots: [],
      systemPaths: [],
      withheld: [],
      vaults: {},
      entries,
    } as unknown as Manifest;
    const unpacking = withUnpacked({ manifest, bytes: [Buffer.from('x')] }, new Secrets(), async () => {});
    await expect(unpacking).rejects.toThrow('cannot be unpacked');
    expect(readdirSync(outside.dir)).toEqual([]);
  }
});

test.skipIf(!hasAge)("age's own keys serve, and age opens a bundle", async () => {
  const fleet = await pullFleet(release('one'));
  const key = fleet.folder.path('keys-web1/host.key');
  rmSync(key);
  spawnSync('age-keygen', ['-o', key]);
  const recipient = spawnSync('age-keygen', ['-y', key], { encoding: 'utf8' }).stdout;
  expect(fleet.folder.run(['keys', 'host', '--keys', 'keys-web1']).stdout).toBe(recipient);
  expect(fleet.folder.run(['keys', 'add', 'web1', recipient.trim()]).stderr).toContain('pass --replace');
  expect(fleet.folder.run(['keys', 'add', 'web1', recipient.trim(), '--replace']).stdout).toBe('web1: replaced\n');
  fleet.bundle();
  expect(fleet.pull('web1').status).toBe('changed');
  const open = (host: string): string =>
    spawnSync(
      'sh',
      ['-c', 'tail -n +4 "$1" | age -d -i "$2" | gunzip', 'sh', fleet.folder.path(`bundles/${host}.bundle`), key],
      { encoding: 'utf8' },
    ).stdout;
  expect(open('web1')).toContain('{content: one}');
  expect(open('web2')).toBe('');
});
