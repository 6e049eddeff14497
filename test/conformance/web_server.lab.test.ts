import { expect, it } from 'vitest';
import { outcomeOf, PATIENT, Site } from '../hosts/site.ts';
import { describeLab } from '../support/lab.ts';
import { conforms } from './suite.ts';

/** It has what each server's syntax would act on, were it not quoted. */
const ROOT = "/srv/my shop; { #'x'}";
const SHOP = { names: ['shop.test', '*.shop.test'], port: 8080, root: ROOT };
const STATE = {
  file: { [`${ROOT}/index.html`]: { content: 'shop\n' }, '/srv/other/docs/index.html': { content: 'other\n' } },
  web_server: {
    shop: SHOP,
    other: { port: 8080, root: '/srv/other' },
    front: { upstream: '127.0.0.1:8080' },
    docs: { names: ['docs.test'], upstream: 'http://127.0.0.1:8080/docs' },
  },
};

/** Shell that succeeds if the server with this name serves all four sites. */
const servedBy = (server: string): string => `
  get() { curl -fsS --max-time 20 -H "Host: $1" "127.0.0.1:$2"; }
  test "$(get shop.test 8080/) $(get www.shop.test 8080/) $(get any.test 8080/docs/)" = 'shop shop other'
  test "$(get shop.test 80/) $(get docs.test 80/)" = 'shop other'
  curl -sI --max-time 20 127.0.0.1:8080 | grep -qi '^Server: ${server}'`;

/** What Apache's package needs. Installing Perl again and again would take most of the time. */
const BENEATH_APACHE = ['apache2-bin', 'apache2-data', 'apache2-utils', 'media-types', 'procps', 'ssl-cert'];
const LONG = { timeout: 1_200_000 };

describeLab('web_server', { packages: BENEATH_APACHE }, (lab) => {
  const site = new Site(lab);
  const choose = (choice: unknown): unknown =>
    lab.write({ 'host_vars/h1.yml': { ordain_implementations: { web_server: choice } } });

  conforms(site, {
    system: 'web_server',
    implementation: 'nginx',
    title: 'sites by name, a fallback and two proxies',
    state: STATE,
    holds: servedBy('nginx'),
    drift: 'rm /etc/nginx/conf.d/ordain-shop.conf; systemctl restart nginx',
  });

  conforms(site, {
    system: 'web_server',
    implementation: 'apache',
    title: 'sites by name, a fallback and two proxies',
    vars: { ordain_implementations: { web_server: 'apache' } },
    state: STATE,
    holds: servedBy('Apache'),
    drift: 'sed -i /8080/d /etc/apache2/ports.conf; systemctl restart apache2',
    // The package's record of what it enabled, which only purging deletes.
    kept: [/^\+ \/var\/lib\/apache2\/(conf|module|site)\b/],
  });

  it('moves from one to the other in one transaction, or not at all', LONG, () => {
    choose('nginx');
    site.converge(STATE);
    choose('apache');
    site.rollBack(STATE);
    site.sh(servedBy('nginx'));

    const { did, transaction } = site.converge(STATE);
    site.sh(`${servedBy('Apache')}; ! command -v nginx`);
    const order = ['package.install apache2', 'service.stop nginx', 'service.start apache2', 'package.remove nginx'];
    expect(did.filter((step) => order.includes(step))).toEqual(order);

    const undone = outcomeOf(lab.ordain(['undo', String(transaction), '-l', 'h1', '--yes', '--json'], PATIENT));
    expect(undone.code, undone.text).toBe(0);
    site.sh(servedBy('nginx'));
  });

  it('adopts a server, rolls back a site that it cannot serve, and moves once told to stop it', LONG, () => {
    site.sh('apt-get install -qy nginx; systemctl start nginx');
    choose('nginx');
    const withSite = (extra: object) => ({ ...STATE, web_server: { ...STATE.web_server, extra } }) as typeof STATE;
    site.converge(STATE);
    const taken = site.apply(withSite({ port: 22, root: '/srv' }));
    expect([taken.code, taken.said]).toEqual([4, expect.stringContaining('does not listen on port 22')]);
    const refused = site.apply(withSite({ port: 81, upstream: 'nowhere.invalid:80' }));
    expect([refused.code, refused.said]).toEqual([4, expect.stringContaining('did not pass validation')]);
    choose('apache');
    expect(site.apply(STATE).status).toBe('rolled_back');
    site.sh(servedBy('nginx'));
    site.converge({ ...STATE, service: { nginx: { running: false, enabled: false } } });
    site.sh(`${servedBy('Apache')}; command -v nginx`);
  });
});
