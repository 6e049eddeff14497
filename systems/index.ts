import type { Bridge } from '../core/bridge.ts';
import type { SystemDefinition } from '../core/definition.ts';
import { ansibleModule } from './ansible_module/index.ts';
import { archive } from './archive/index.ts';
import { authorizedKey } from './authorized_key/index.ts';
import { block } from './block/index.ts';
import { command } from './command/index.ts';
import { cron } from './cron/index.ts';
import { directoryTree } from './directory_tree/index.ts';
import { download } from './download/index.ts';
import { dsc } from './dsc/index.ts';
import { file } from './file/index.ts';
import { git } from './git/index.ts';
import { group } from './group/index.ts';
import { ldapGroup } from './group/ldap.ts';
import { busyboxGroup, shadowGroup } from './group/local.ts';
import { host } from './host/index.ts';
import { line } from './line/index.ts';
import { locale } from './locale/index.ts';
import { mount } from './mount/index.ts';
import { output } from './output/index.ts';
import { apt } from './package/apt/index.ts';
import { aptTrial } from './package/apt/trial.ts';
import { debconf } from './package/debconf/index.ts';
import { dnf } from './package/dnf/index.ts';
import { dnfTrial } from './package/dnf/trial.ts';
import { packages } from './package/index.ts';
import { postgresDatabase } from './postgres_database/index.ts';
import { postgresRole } from './postgres_role/index.ts';
import { reboot } from './reboot/index.ts';
import { aptRepository } from './repository/apt.ts';
import { dnfRepository } from './repository/dnf.ts';
import { repository } from './repository/index.ts';
import { service } from './service/index.ts';
import { openrc, sysvinit } from './service/scripts/index.ts';
import { systemd } from './service/systemd.ts';
import { setting } from './setting/index.ts';
import { sysctl } from './sysctl/index.ts';
import { tool } from './tool/index.ts';
import { userActivity } from './user/activity.ts';
import { gid, uid } from './user/ids.ts';
import { user } from './user/index.ts';
import { ldapActivity, ldapGid, ldapUid } from './user/ldap/helpers.ts';
import { ldapUser } from './user/ldap/user.ts';
import { busyboxUser, shadowUser } from './user/local.ts';
import { apache } from './web_server/apache.ts';
import { webServer } from './web_server/index.ts';
import { nginx } from './web_server/nginx.ts';

export const builtInSystems: readonly SystemDefinition[] = [
  ...[host, tool, file, line, command, output],
  ...[block, setting, authorizedKey, cron, mount, sysctl],
  ...[directoryTree, download, archive, git],
  ...[user, group, uid, gid, userActivity],
  ...[shadowUser, shadowGroup, busyboxUser, busyboxGroup],
  ...[ldapUser, ldapGroup, ldapUid, ldapGid, ldapActivity],
  ...[packages, apt, aptTrial, dnf, dnfTrial, debconf],
  ...[repository, aptRepository, dnfRepository],
  ...[service, systemd, openrc, sysvinit],
  ...[locale, reboot],
  ...[postgresRole, postgresDatabase],
  ...[webServer, apache, nginx],
];

export const bridges: readonly Bridge[] = [dsc, ansibleModule];
