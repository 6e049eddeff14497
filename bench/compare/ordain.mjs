// Ordain as a contestant: the built command, as a user would start it.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT, writeFiles } from './lab.mjs';
import * as web from './web-100.mjs';

export const ORDAIN = join(resolve(ROOT, process.env.ORDAIN_DIST ?? 'dist'), 'ordain.cjs');

/** Only /proc tells the CPU time of the children, in hundredths of a second. */
const WRITE_USAGE = `process.on('exit', () => {
  const { readFileSync, writeFileSync } = require('node:fs');
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13, 15).map(Number);
  writeFileSync('usage.json', JSON.stringify({ ...process.resourceUsage(), sshSeconds: (user + system) / 100 }));
});`;

const attributes = ({ owner, group, mode }) => ({ owner, group, mode });

/** JSON is YAML too. */
const ROLE = JSON.stringify(
  {
    name: 'web-100',
    defaults: web.variables,
    state: {
      group: web.keyed(web.groups, '', () => 'present'),
      user: web.keyed(web.users, 'name', ({ group, shell }) => ({ group, shell })),
      file: {
        ...web.keyed(web.directories, 'path', (each) => ({ type: 'directory', ...attributes(each) })),
        ...web.keyed(web.literals, 'path', (each) => ({ content: each.content, ...attributes(each) })),
        ...web.keyed(web.templates, 'path', (each) => ({ template: `${each.name}.j2`, ...attributes(each) })),
      },
      line: web.keyed(web.lines, 'line', (each) => ({ path: web.lineFile, ...each, create: true })),
      package: web.keyed(web.packages, '', () => 'present'),
      service: {
        [web.service]: { running: true, enabled: true, watch: ['file:/srv/*/app.conf'], on_change: 'reload' },
      },
    },
  },
  null,
  2,
);

export const ordain = {
  name: 'Ordain',
  prepare(scene, revision, language = web.JINJA) {
    const templates = web.templateFiles(revision, (name) => `templates/${name}.j2`, language);
    writeFiles(scene.lab.folder, { 'role.yaml': ROLE, ...templates });
  },
  run: (scene) => runOrdain(scene, 'apply role.yaml --yes'),
};

/** With `scene.usage`, the result also has the controller's own memory and CPU time, and ssh's CPU time. */
export async function runOrdain({ lab, hosts, forks, sshOptions, usage }, command) {
  const variables = `ansible_ssh_common_args="-F ${lab.sshConfig} ${sshOptions}"`;
  writeFiles(lab.folder, { 'hosts.ini': `${hosts.join('\n')}\n[all:vars]\n${variables}\n`, 'usage.cjs': WRITE_USAGE });
  const node = `'${process.execPath}'${usage ? ' --require ./usage.cjs' : ''}`;
  const result = await lab.onController(`exec ${node} '${ORDAIN}' ${command} -i hosts.ini -l all -f ${forks} --json`);
  const changed = Object.values(JSON.parse(result.output).hosts).some(({ status }) => status !== 'unchanged');
  if (!usage) return { ...result, changed };
  const used = JSON.parse(readFileSync(join(lab.folder, 'usage.json'), 'utf8'));
  const cpuSeconds = (used.userCPUTime + used.systemCPUTime) / 1e6;
  return { ...result, changed, megabytes: (used.maxRSS * 1024) / 1e6, cpuSeconds, sshSeconds: used.sshSeconds };
}
