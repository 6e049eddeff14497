// What Ordain is held against: the least that any tool must do. Neither can tell whether it changed a host.
import { writeFiles } from './lab.mjs';
import * as web from './web-100.mjs';

const pathsOf = (...lists) => lists.flatMap((list) => list.map(({ path }) => path)).join(' ');

/** Seven batched commands that observe all 100. */
const OBSERVE = [
  `getent group ${web.groups.join(' ')}`,
  `getent passwd ${web.users.map(({ name }) => name).join(' ')}`,
  `stat -c '%n %F %U %G %a' ${pathsOf(web.directories, web.literals, web.templates)}`,
  `sha256sum ${pathsOf(web.literals, web.templates)}`,
  `cat ${web.lineFile}`,
  `dpkg-query -W ${web.packages.join(' ')}`,
  `systemctl show -p ActiveState -p UnitFileState ${web.service}`,
].join(' && ');

/** `node -e 0`, and then one fresh login to each host that observes web-100. */
export const floor = {
  name: 'Floor',
  prepare() {},
  run({ lab, hosts, forks, sshOptions }) {
    const ssh = (host) => `ssh -F ${lab.sshConfig} ${sshOptions} ${host} "${OBSERVE}"`;
    const logins =
      hosts.length === 1
        ? `exec ${ssh(hosts[0])}`
        : `printf '%s\\n' ${hosts.join(' ')} | xargs -P ${forks} -I {} ${ssh('{}')}`;
    return lab.onController(`'${process.execPath}' -e 0 && ${logins}`);
  },
};

/** Makes web-100 on a bare host over one login. It observes nothing, checks nothing and can undo nothing. */
const scriptEndingWith = (name, serviceLines) => ({
  name,
  prepare({ lab, hosts: [host] }, revision) {
    const rendered = web.templateFiles(revision, (name) => name, {
      host,
      port: (i) => web.variables.port + i,
      upstreams: web.variables.upstreams.map((name) => `upstream ${name}\n`).join(''),
    });
    const give = ({ path, owner, group, mode }) => `chown ${owner}:${group} ${path}; chmod ${mode} ${path}`;
    const write = (file, text) => `printf %s '${text}' >${file.path}; ${give(file)}`;
    const script = [
      'set -e',
      `DEBIAN_FRONTEND=noninteractive apt-get install -qy ${web.packages.join(' ')} </dev/null`,
      ...web.groups.map((name) => `groupadd ${name}`),
      ...web.users.map(({ name, group, shell }) => `useradd -m -g ${group} -s ${shell} ${name}`),
      ...web.directories.map(({ path, owner, group, mode }) => `install -d -o ${owner} -g ${group} -m ${mode} ${path}`),
      ...web.literals.map((file) => write(file, file.content)),
      ...web.templates.map((file) => write(file, rendered[file.name])),
      ...web.lines.map(({ line }) => `echo '${line}' >>${web.lineFile}`),
      ...serviceLines,
    ];
    writeFiles(lab.folder, { 'plain.sh': `${script.join('\n')}\n` });
  },
  run: ({ lab, hosts: [host], sshOptions }) =>
    lab.onController(`exec ssh -F ${lab.sshConfig} ${sshOptions} ${host} sh <plain.sh`),
});

const RELOAD = `systemctl reload ${web.service}`;

export const plainScript = scriptEndingWith('Plain sh script', [`systemctl enable --now ${web.service}`, RELOAD]);

/** Debian's package enables and starts its service, and enabling that again has systemd reload its units. */
export const trustingScript = scriptEndingWith('Plain sh script, without enabling', [RELOAD]);
