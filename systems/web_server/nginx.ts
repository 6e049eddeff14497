import { defineSystem, type SystemDefinition } from '../../core/definition.ts';
import { FLAG } from '../shared/contracts.ts';
import validate from './nginx-validate.sh';
import { DEBIAN, HEADER, isStockSiteInTheWay, type Site, STOCK_SITE, serving, siteOf } from './site.ts';

export const nginx: SystemDefinition = defineSystem({
  system: 'nginx',
  description: "Debian's nginx, with a file for each site in /etc/nginx/conf.d.",
  implements: 'web_server',
  platform: DEBIAN,
  settings: {
    properties: {
      stock_site: STOCK_SITE,
      ipv6: { ...FLAG, default: true, description: 'Listen on IPv6 too. Turn it off where the kernel has none.' },
    },
  },
  compose(resource) {
    const site = siteOf(resource);
    const content = configurationOf(site, resource.settings.ipv6 === true);
    return serving('nginx', '/run/nginx.pid', site, {
      file: {
        [`/etc/nginx/conf.d/ordain-${site.key}.conf`]: { content, mode: '0644', validate },
        '/etc/nginx/sites-enabled/default': isStockSiteInTheWay(site, resource) ? 'absent' : undefined,
      },
    });
  },
});

function configurationOf({ names, port, root, upstream }: Site, ipv6: boolean): string {
  const fallback = names.length === 0 ? ' default_server' : '';
  const source =
    root === undefined
      ? [
          'location / {',
          // With a path, even "/", nginx would pass the request's own on in a normalised form.
          `    proxy_pass "${upstream}${/:\d+$/.test(upstream) ? '' : '/'}";`,
          '    proxy_http_version 1.1;',
          '    proxy_set_header Host $http_host;',
          '    proxy_set_header X-Forwarded-Host $http_host;',
          '    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;',
          '}',
        ]
      : [`root "${root}";`, 'index index.html;'];
  const directives = [
    `listen ${port}${fallback};`,
    ...(ipv6 ? [`listen [::]:${port}${fallback};`] : []),
    ...(names.length > 0 ? [`server_name ${names.join(' ')};`] : []),
    ...source,
  ];
  return [HEADER, 'server {', ...directives.map((line) => `    ${line}`), '}', ''].join('\n');
}
