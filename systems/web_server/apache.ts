import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { DEBIAN, HEADER, isStockSiteInTheWay, type Site, STOCK_PORT, STOCK_SITE, serving, siteOf } from './site.ts';

const HOME = '/etc/apache2';
const PROXY_MODULES = ['proxy.load', 'proxy.conf', 'proxy_http.load'];

export const apache: SystemDefinition = defineSystem({
  system: 'apache',
  description: "Debian's Apache, with a file for each site in /etc/apache2/sites-enabled.",
  implements: 'web_server',
  platform: DEBIAN,
  settings: { properties: { stock_site: STOCK_SITE } },
  compose(resource) {
    const site = siteOf(resource);
    const modules = (site.upstream === undefined ? [] : PROXY_MODULES).map(
      (name) => [`${HOME}/mods-enabled/${name}`, { type: 'link', target: `../mods-available/${name}` }] as const,
    );
    const listen = (port: number): object => ({ path: `${HOME}/ports.conf`, line: `Listen ${port}` });
    const freesStockPort =
      resource.settings.stock_site === false && resource.all.every(({ fields }) => fields.port !== STOCK_PORT);
    // The first site on a port answers to the names that no other has.
    const order = site.names.length === 0 ? '000-' : '';
    return serving('apache2', '/run/apache2/apache2.pid', site, {
      file: {
        ...Object.fromEntries(modules),
        [`${HOME}/sites-enabled/${order}ordain-${site.key}.conf`]: {
          content: configurationOf(site),
          mode: '0644',
          validate: 'apache2ctl -t -c "Include $1"',
          requires: modules.map(([path]) => `file:${path}`),
        },
        [`${HOME}/sites-enabled/000-default.conf`]: isStockSiteInTheWay(site, resource) ? 'absent' : undefined,
      },
      line: {
        [`Apache listens on port ${site.port}`]: listen(site.port),
        'Apache leaves the stock port': freesStockPort ? { ...listen(STOCK_PORT), exists: false } : undefined,
      },
    });
  },
});

function configurationOf({ key, names, port, root, upstream }: Site): string {
  // It takes no wildcard, and without one the site would also answer to the machine's own name.
  const serverName = names.find((name) => !name.startsWith('*')) ?? `${key}.invalid`;
  const aliases = names.filter((name) => name !== serverName);
  const source =
    root === undefined
      ? ['ProxyPreserveHost On', `ProxyPass "/" "${upstream}/"`, `ProxyPassReverse "/" "${upstream}/"`]
      : [
          `DocumentRoot "${root}"`,
          `<Directory "${root}">`,
          '    Options FollowSymLinks',
          '    AllowOverride None',
          '    DirectoryIndex index.html',
          '    Require all granted',
          '</Directory>',
        ];
  const directives = [`ServerName ${serverName}`, ...aliases.map((name) => `ServerAlias ${name}`), ...source];
  return [HEADER, `<VirtualHost *:${port}>`, ...directives.map((line) => `    ${line}`), '</VirtualHost>', ''].join(
    '\n',
  );
}
