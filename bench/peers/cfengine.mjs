// web-100 for cf-agent, on the host itself: no login is counted. The policy lies where the agent validates it only
// once, and has bodies of its own, which are quicker to load than the standard library.
import { readFileSync } from 'node:fs';
import { writeFiles } from '../compare/lab.mjs';
import * as web from '../compare/web-100.mjs';

const APT_MODULE = '/usr/share/cfengine3/masterfiles/modules/packages/vendored/apt_get.mustache';
const MUSTACHE = {
  host: '{{host}}',
  port: (i) => `{{port${i}}}`,
  upstreams: '{{#upstreams}}\nupstream {{.}}\n{{/upstreams}}\n',
};

const DATA = {
  host: '$(sys.uqhost)',
  upstreams: web.variables.upstreams,
  ...Object.fromEntries(web.templates.map((_, i) => [`port${i}`, web.variables.port + i])),
};

const perms = ({ mode, owner, group }) => `create => "true", perms => mog("${mode}", "${owner}", "${group}")`;
const each = (items, promise) => items.map((item) => `    ${promise(item)};`).join('\n');
const systemctl = (verb) => `"/usr/bin/systemctl -q ${verb} ${web.service}"`;

const POLICY = `
body common control { bundlesequence => { "accounts", "web", "service" }; package_module => apt_get; }
body package_module apt_get {
  interpreter => "/usr/bin/python3"; query_installed_ifelapsed => "60"; query_updates_ifelapsed => "1440";
}
body perms mog(mode, owner, group) { mode => "$(mode)"; owners => { "$(owner)" }; groups => { "$(group)" }; rxdirs => "false"; }
body classes if_repaired(name) { promise_repaired => { "$(name)" }; }

bundle agent accounts {
  packages:
${each(web.packages, (name) => `"${name}" policy => "present"`)}
  commands:
${each(web.groups, (name) => `"/usr/sbin/groupadd ${name}" if => not(groupexists("${name}"))`)}
}

bundle agent web {
  vars:
    "data" data => '${JSON.stringify(DATA)}';
  methods:
    "users" usebundle => members;
    "files" usebundle => contents;
}

bundle agent members {
  users:
${each(web.users, ({ name, group, shell }) => `"${name}" policy => "present", group_primary => "${group}", shell => "${shell}"`)}
}

bundle agent contents {
  files:
${each(web.directories, (folder) => `"${folder.path}/." ${perms(folder)}`)}
${each(web.literals, (file) => `"${file.path}" ${perms(file)}, content => "${file.content}"`)}
${each(
  web.templates,
  (file) =>
    `"${file.path}" ${perms(file)}, edit_template => "$(sys.inputdir)/${file.name}.mustache", ` +
    'template_method => "mustache", template_data => @(web.data), classes => if_repaired("reload")',
)}
    "${web.lineFile}" create => "true", edit_line => settings;
}

bundle edit_line settings {
  insert_lines:
${each(web.lines, ({ line }) => `"${line}"`)}
  delete_lines:
${each(web.lines, ({ line, match }) => `"(?!${line}$)${match}.*"`)}
}

bundle agent service {
  commands:
    ${systemctl('enable')} if => not(returnszero(${systemctl('is-enabled')}, "noshell"));
    ${systemctl('start')} if => not(returnszero(${systemctl('is-active')}, "noshell"));
    ${systemctl('reload')} if => "reload";
}
`;

export const cfengine = {
  name: 'cf-agent, on the host',
  async prepare({ lab, hosts: [host] }, revision) {
    writeFiles(`${lab.rootOf(host)}/var/lib/cfengine3`, {
      'modules/packages/apt_get': readFileSync(`${lab.rootOf(host)}${APT_MODULE}`),
      'inputs/promises.cf': POLICY,
      ...web.templateFiles(revision, (name) => `inputs/${name}.mustache`, MUSTACHE),
    });
    // It takes the "!" that useradd gives for a lock, and tries to lift it on every run. "*" is no password either.
    await lab.inHost(host, `sed -i -E 's/^(member[0-9]+):!:/\\1:*:/' /etc/shadow`);
    await lab.inHost(host, 'cf-promises -T /var/lib/cfengine3/inputs');
  },
  // Without its locks, as it would otherwise skip each promise that it has checked in the last minute.
  async run({ lab, hosts: [host] }) {
    const result = await lab.inHost(host, 'exec cf-agent --no-lock --inform');
    if (/error:/.test(result.output + result.errors))
      throw new Error(`cf-agent failed:\n${result.output}${result.errors}`);
    return { ...result, changed: /info:/.test(result.output) };
  },
};
