import type { Run } from './cli.ts';

/** A role with every kind of resource, for lab hosts. `release` is what nginx answers with. */
export function webRole(release = 'one', extra: Record<string, unknown> = {}) {
  return {
    name: 'web',
    state: {
      service: { nginx: { running: true, enabled: true, watch: ['file:/etc/nginx/*'], on_change: 'reload' } },
      file: {
        '/srv/shop/pages/index.html': { content: `page ${release}\n`, owner: 'shop', group: 'shoppers', mode: '0644' },
        '/etc/nginx/conf.d/shop.conf': {
          content: `server {\n  listen 8080;\n  root /srv/shop/pages;\n  location /release { return 200 "${release}"; }\n}\n`,
        },
        '/etc/nginx/sites-enabled/default': 'absent',
        '/etc/issue.net': { content: `Shop ${release}\n` },
      },
      line: {
        'shop in hosts': { path: '/etc/hosts', line: `127.0.0.1 shop-${release} shop`, match: '\\sshop$' },
      },
      user: { shop: { group: 'shoppers', groups: ['www-data'], comment: `Release ${release}` } },
      group: { shoppers: 'present' },
      package: { nginx: 'present' },
    },
    ...extra,
  };
}

/** One host's part of what `--json` printed. */
export function reportOf(run: Run, host = 'h1') {
  try {
    const report = JSON.parse(run.stdout).hosts[host];
    if (report) return report;
  } catch {}
  throw new Error(`No report for ${host} (exit ${run.code}):\n${run.text}`);
}

/** The differences that no entry of `kept` accounts for. */
export function unlisted(changes: readonly string[], kept: readonly { what: string; why: string }[]): string[] {
  const paths = kept.flatMap(({ what }) => what.match(/\/[^\s,]+/g) ?? []);
  const names = kept.map(({ what }) => what.replace(/^\w+[: ]/, ''));
  return changes.filter(
    (change) =>
      !paths.some((path) => change.includes(path)) &&
      !names.some((name) => new RegExp(`(?<![\\w-])${name.replace(/\W/g, '\\$&')}(?![\\w-])`).test(change)),
  );
}
