// The web-100 workload: 100 resources of a small web server, and the least that any tool must do to observe them.
const range = (length, name) => Array.from({ length }, (_, index) => name(index));
const declare = (keys, goal) => Object.fromEntries(keys.map((key, index) => [key, goal(index)]));

const groups = range(5, (i) => `team${i}`);
const users = range(10, (i) => `member${i}`);
const directories = range(15, (i) => `/srv/app${i}`);
const literals = range(40, (i) => `${directories[i % 15]}/literal${i}.txt`);
const templates = range(15, (i) => `${directories[i]}/app.conf`);
const lineFile = '/etc/web-100.conf';
const packages = ['nginx', 'tree', 'jq', 'bc'];

const ownership = (i, mode) => ({ owner: users[i % 10], group: groups[i % 5], mode });

/** By path. JSON is YAML too. */
export const roleFiles = {
  'role.yaml': JSON.stringify({
    name: 'web-100',
    defaults: { port: 8080, upstreams: ['alpha', 'beta', 'gamma'] },
    state: {
      group: declare(groups, () => 'present'),
      user: declare(users, (i) => ({ group: groups[i % 5], shell: '/bin/sh' })),
      file: {
        ...declare(directories, (i) => ({ type: 'directory', ...ownership(i, '0755') })),
        ...declare(literals, (i) => ({ content: `This is file ${i}.\n`, ...ownership(i % 15, '0644') })),
        ...declare(templates, (i) => ({ template: `app${i}.conf.j2`, ...ownership(i, '0640') })),
      },
      line: declare(
        range(10, (i) => `setting ${i}`),
        (i) => ({ path: lineFile, line: `setting${i} = on`, match: `^setting${i} `, create: true }),
      ),
      package: declare(packages, () => 'present'),
      service: { nginx: { running: true, enabled: true } },
    },
  }),
  ...declare(
    range(15, (i) => `templates/app${i}.conf.j2`),
    (i) =>
      `host {{ inventory_hostname }}\nport {{ port + ${i} }}\n{% for name in upstreams %}\nupstream {{ name }}\n{% endfor %}\n`,
  ),
};

/** Seven batched commands that observe all 100. */
export const floorScript = [
  `getent group ${groups.join(' ')}`,
  `getent passwd ${users.join(' ')}`,
  `stat -c '%n %F %U %G %a' ${[...directories, ...literals, ...templates].join(' ')}`,
  `sha256sum ${[...literals, ...templates].join(' ')}`,
  `cat ${lineFile}`,
  `dpkg-query -W ${packages.join(' ')}`,
  'systemctl show -p ActiveState -p UnitFileState nginx',
].join(' && ');

export function manyFilesRole(count) {
  const paths = range(count, (i) => `/srv/many${count}/file${i}`);
  return JSON.stringify({ name: `files-${count}`, state: { file: declare(paths, (i) => ({ content: `${i}\n` })) } });
}
