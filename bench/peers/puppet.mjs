// web-100 for `puppet apply`, on the host itself: no login is counted.
import { writeFiles } from '../compare/lab.mjs';
import * as web from '../compare/web-100.mjs';

/** facter would ask the clouds' metadata addresses for these. */
const FACTER = 'facts : { blocklist : [ "EC2", "GCE", "az_metadata", "cloud" ] }\n';
const CHANGED = 2;
const EPP = {
  host: "<%= $facts['networking']['hostname'] %>",
  port: (i) => `<%= $web::port + ${i} %>`,
  upstreams: '<% $web::upstreams.each |$name| { -%>\nupstream <%= $name %>\n<% } -%>\n',
};

const owned = ({ owner, group, mode }) => `owner => '${owner}', group => '${group}', mode => '${mode}'`;
const reload = `restart => 'systemctl reload ${web.service}', require => Package['${web.service}']`;

const MANIFEST = [
  `class web (Integer $port = ${web.variables.port}, Array[String] $upstreams = ${JSON.stringify(web.variables.upstreams)}) {`,
  `package { ${JSON.stringify(web.packages)}: ensure => installed }`,
  `group { ${JSON.stringify(web.groups)}: ensure => present }`,
  ...web.users.map(
    ({ name, group, shell }) =>
      `user { '${name}': ensure => present, gid => '${group}', shell => '${shell}', managehome => true }`,
  ),
  ...web.directories.map((each) => `file { '${each.path}': ensure => directory, ${owned(each)} }`),
  ...web.literals.map((each) => `file { '${each.path}': content => ${JSON.stringify(each.content)}, ${owned(each)} }`),
  ...web.templates.map(
    (each) =>
      `file { '${each.path}': content => epp('web/${each.name}.epp'), ${owned(each)}, notify => Service['${web.service}'] }`,
  ),
  `file { '${web.lineFile}': ensure => file }`,
  ...web.lines.map(
    ({ line, match }) => `file_line { '${line}': path => '${web.lineFile}', line => '${line}', match => '${match}' }`,
  ),
  `service { '${web.service}': ensure => running, enable => true, ${reload} }`,
  '}\n',
].join('\n');

export const puppet = {
  name: 'puppet apply, on the host',
  prepare({ lab, hosts: [host] }, revision) {
    writeFiles(`${lab.rootOf(host)}/etc`, {
      'facter/facter.conf': FACTER,
      'puppet/code/modules/web/manifests/init.pp': MANIFEST,
      ...web.templateFiles(revision, (name) => `puppet/code/modules/web/templates/${name}.epp`, EPP),
    });
  },
  async run({ lab, hosts: [host] }) {
    const apply = "exec puppet apply --detailed-exitcodes --no-report -e 'include web'";
    const result = await lab.inHost(host, apply, { codes: [0, CHANGED] });
    return { ...result, changed: result.code === CHANGED };
  },
};
