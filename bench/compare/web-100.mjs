// The web-100 workload: 100 resources of a small web server. Each contestant says this in its own language.
export const range = (length, item) => Array.from({ length }, (_, index) => item(index));

export const groups = range(5, (i) => `team${i}`);
export const users = range(10, (i) => ({ name: `member${i}`, group: groups[i % 5], shell: '/bin/sh' }));

const ownership = (i, mode) => ({ owner: users[i % 10].name, group: groups[i % 5], mode });

export const directories = range(15, (i) => ({ path: `/srv/app${i}`, ...ownership(i, '0755') }));
export const literals = range(40, (i) => ({
  path: `/srv/app${i % 15}/literal${i}.txt`,
  content: `This is file ${i}.\n`,
  ...ownership(i % 15, '0644'),
}));
/** The service is reloaded when one of these changes. */
export const templates = range(15, (i) => ({
  path: `/srv/app${i}/app.conf`,
  name: `app${i}`,
  ...ownership(i, '0640'),
}));
export const variables = { port: 8080, upstreams: ['alpha', 'beta', 'gamma'] };
export const lineFile = '/etc/web-100.conf';
export const lines = range(10, (i) => ({ line: `setting${i} = on`, match: `^setting${i} ` }));
export const packages = ['nginx', 'tree', 'jq', 'bc'];
export const service = 'nginx';

/**
 * The templates' files in some language: `host` and `upstreams` are its text for the host's name and for the loop,
 * and `port` gives its text for the port plus a number. A new revision changes the first template only.
 */
export function templateFiles(revision, fileOf, { host, port, upstreams }) {
  const text = (i) => `# revision ${i === 0 ? revision : 0}\nhost ${host}\nport ${port(i)}\n${upstreams}`;
  return Object.fromEntries(templates.map(({ name }, i) => [fileOf(name), text(i)]));
}

export const JINJA = {
  host: '{{ inventory_hostname }}',
  port: (i) => `{{ port + ${i} }}`,
  upstreams: '{% for name in upstreams %}\nupstream {{ name }}\n{% endfor %}\n',
};

/** A map from each item's key to what `value` makes of the item. */
export function keyed(items, key, value) {
  return Object.fromEntries(items.map((item) => [key ? item[key] : item, value(item)]));
}
