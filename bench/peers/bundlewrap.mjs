// web-100 for BundleWrap, over a fresh connection that items share. It has no item for a line, so that file is whole.
import { writeFiles } from '../compare/lab.mjs';
import * as web from '../compare/web-100.mjs';

const FOLDER = '/root/bundlewrap';
const MAKO = {
  host: '${node.name}',
  port: (i) => `\${node.metadata.get('port') + ${i}}`,
  upstreams: `% for name in node.metadata.get('upstreams'):\nupstream \${name}\n% endfor\n`,
};

const python = (value) => JSON.stringify(value, null, 2).replace(/: true\b/g, ': True');
const attributes = ({ owner, group, mode }) => ({ owner, group, mode });

const ITEMS = {
  groups: web.keyed(web.groups, '', () => ({})),
  users: web.keyed(web.users, 'name', ({ group, shell }) => ({ gid: group, shell })),
  directories: web.keyed(web.directories, 'path', attributes),
  files: {
    ...web.keyed(web.literals, 'path', (each) => ({ content: each.content, ...attributes(each) })),
    ...web.keyed(web.templates, 'path', (each) => ({
      source: each.name,
      content_type: 'mako',
      triggers: [`svc_systemd:${web.service}:reload`],
      ...attributes(each),
    })),
    [web.lineFile]: { content: web.lines.map(({ line }) => `${line}\n`).join('') },
  },
  pkg_apt: web.keyed(web.packages, '', () => ({})),
  svc_systemd: { [web.service]: { running: true, enabled: true, needs: [`pkg_apt:${web.service}`] } },
};

export const bundlewrap = {
  name: 'BundleWrap',
  overSsh: true,
  prepare({ lab, hosts, peersController }, revision) {
    const node = { bundles: ['web'], os: 'debian', cmd_wrapper_outer: 'sh -c {0}', metadata: web.variables };
    writeFiles(`${lab.rootOf(peersController)}${FOLDER}`, {
      'nodes.py': `nodes = ${python(web.keyed(hosts, '', () => node))}\n`,
      'groups.py': 'groups = {}\n',
      'bundles/web/items.py': Object.entries(ITEMS)
        .map(([kind, items]) => `${kind} = ${python(items)}\n`)
        .join(''),
      ...web.templateFiles(revision, (name) => `bundles/web/files/${name}`, MAKO),
    });
  },
  async run({ lab, hosts, forks, sshOptions, peersController }) {
    const ssh = `-o ControlMaster=auto -o ControlPersist=30s -o ControlPath=${FOLDER}/sockets/%h ${sshOptions}`;
    const apply = `BW_SSH_ARGS='${ssh}' bw apply --no-summary -p ${forks} ${hosts.join(' ')}`;
    const result = await lab.inHost(peersController, `cd ${FOLDER} && rm -rf sockets && mkdir sockets && ${apply}`);
    return { ...result, changed: /[1-9]\d* fixed/.test(result.output) };
  },
};
