import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ORDAIN, PROJECT_ROOT } from '../support/cli.ts';
import { describeLab } from '../support/lab.ts';
import { inline, VAULT_PASSWORD } from './support.ts';

const SERVER = `require('node:http').createServer((request, response) =>
  require('node:fs').readFile('/run/bundles' + request.url, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes)),
).listen(8099, '127.0.0.1')`;

describeLab('the role ordain_pull', { hosts: 1 }, (lab) => {
  const homes = () => ({ XDG_CONFIG_HOME: lab.folder.path('config'), XDG_CACHE_HOME: lab.folder.path('cache') });
  const ordain = (...args: string[]) => lab.folder.run(args, { prefix: lab.prefix, env: homes() });
  const succeed = (...args: string[]): string => {
    const run = ordain(...args);
    expect(run.code, run.text).toBe(0);
    return run.stdout;
  };
  const copy = (from: string, to: string): void => {
    const script = `mkdir -p ${dirname(to)} && cat >${to} && chmod 755 ${to}`;
    const env = { ...process.env, ORDAIN_LAB: lab.name };
    execFileSync(join(PROJECT_ROOT, 'test/lab/lab.sh'), ['enter', 'h1', 'sh', '-c', script], {
      env,
      input: readFileSync(from),
    });
  };
  const assign = (roles: object): void => void lab.write({ 'group_vars/lab.yml': { ordain_roles: roles } });
  const vault = ['--vault-password-file', '.vault'];
  const metrics = '/run/collector/ordain.prom';
  const timer = { ordain_pull: { url: 'http://127.0.0.1:8099/', interval: '1h', splay: '1s', delay: '1h', metrics } };
  const publish = (): void => copy(lab.folder.path('bundles/h1.bundle'), '/run/bundles/h1.bundle');
  /** Its one difference is the file dist/next.txt. */
  const bundleWithAnotherBuild = (): void => {
    cpSync(dirname(ORDAIN), lab.folder.path('next/dist'), { recursive: true });
    lab.write({ 'next/dist/next.txt': 'upgraded' });
    for (const name of ['package.json', 'node_modules', 'roles'])
      symlinkSync(join(PROJECT_ROOT, name), lab.folder.path(`next/${name}`));
    const options = { cwd: lab.folder.dir, env: { PATH: process.env.PATH, ...homes() } };
    execFileSync(process.execPath, ['next/dist/ordain.js', 'bundle', ...vault], options);
  };

  it('enrols a host, whose timer then pulls; upgrades Ordain; and is revoked, by a push and by its own pull', {
    timeout: 600_000,
  }, async () => {
    lab.write({
      'ordain.yaml': 'name: shop\ninventory: hosts.ini\n',
      '.vault': VAULT_PASSWORD,
      'roles/app/role.yaml': `defaults:\n  word: ${inline('planted-secret', '  ')}\nstate: {file: {/etc/app.conf: {content: "{{ ansible_hostname }} {{ word }}"}}}`,
    });
    assign(timer);
    expect(ordain('plan').stderr).toContain('ordain keys init');
    succeed('keys', 'init');
    const withoutNode = ordain('apply', '--yes');
    expect([withoutNode.code, withoutNode.text]).toEqual([3, expect.stringMatching(/needs Node.js 20/)]);

    copy(process.execPath, '/usr/local/bin/node');
    lab.sh('h1', 'systemd-run --quiet --unit=bundles --description=bundles /usr/local/bin/node -e "$1"', SERVER);
    const before = lab.fingerprint('h1');
    succeed('apply', '--yes');
    expect(succeed('keys', 'collect')).toBe('h1: added\n');

    assign({ ...timer, app: {} });
    succeed('bundle', ...vault);
    publish();
    await lab.until('h1', 'curl -fs -o /dev/null http://127.0.0.1:8099/h1.bundle');
    lab.sh('h1', 'systemctl stop ordain-pull.timer; mkdir -p /run/systemd/system/ordain-pull.timer.d');
    lab.sh('h1', 'printf "[Timer]\\nOnActiveSec=1s\\n" >/run/systemd/system/ordain-pull.timer.d/now.conf');
    lab.sh('h1', 'systemctl daemon-reload; systemctl start ordain-pull.timer');
    await lab.until('h1', 'test -s /var/lib/ordain-pull/report.json');
    const report = JSON.parse(lab.sh('h1', 'cat /var/lib/ordain-pull/report.json'));
    expect(report, JSON.stringify(report.problems)).toMatchObject({ status: 'changed', host: 'h1' });
    expect(report.run.steps.map(({ address }: { address: string }) => address)).toEqual(['file:/etc/app.conf']);
    expect(lab.sh('h1', 'cat /etc/app.conf')).toBe('h1 planted-secret');
    expect(lab.sh('h1', `cat ${metrics}`)).toContain('success{project="shop"} 1');
    await lab.until('h1', 'test ! -e /run/ordain-pull');
    expect(lab.sh('h1', 'journalctl -u ordain-pull; cat /var/lib/ordain-pull/*')).not.toContain('planted-secret');
    lab.sh('h1', 'rm -r /run/systemd/system/ordain-pull.timer.d; systemctl daemon-reload');
    succeed('check', ...vault);

    bundleWithAnotherBuild();
    publish();
    lab.sh('h1', `echo drift >/etc/app.conf; rm ${metrics}; ordain-pull`);
    expect(lab.sh('h1', 'cat /etc/app.conf /opt/ordain/dist/next.txt')).toBe('h1 planted-secretupgraded');
    expect(lab.sh('h1', `cat ${metrics}`)).toContain('status="changed"} 1');
    expect(lab.sh('h1', 'ls /run')).not.toContain('ordain-program');

    // A stopped server keeps the pull waiting.
    lab.sh('h1', 'systemctl kill -s STOP bundles; systemctl start --no-block ordain-pull');
    await lab.until('h1', 'pgrep -f "[o]rdain.js pull"');
    assign({});
    expect(succeed('apply', '--prune', '--yes')).toContain('What is kept is looked at again');
    expect(lab.sh('h1', 'systemctl show -P ActiveState ordain-pull; systemctl kill -s CONT bundles')).toBe('inactive');
    expect(lab.changesSince('h1', before)).toEqual([]);

    assign(timer);
    succeed('apply', '--yes');
    succeed('keys', 'collect', '--replace');
    assign({});
    lab.write({ 'ordain.yaml': 'name: shop\ninventory: hosts.ini\nprune: true\n' });
    succeed('bundle');
    publish();
    lab.sh('h1', 'systemctl start --no-block ordain-pull');
    await lab.until('h1', 'test -s /var/lib/ordain-pull/report.json');
    expect(JSON.parse(lab.sh('h1', 'cat /var/lib/ordain-pull/report.json; test ! -e /opt/ordain')).status).toBe(
      'changed',
    );
  });
});
