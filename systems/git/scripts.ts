import type { Call } from '../../core/definition.ts';
import { quote, type Script } from '../../core/script.ts';
import type { Fields } from '../../core/state.ts';
import usersText from '../command/users.sh';
import { exportsOf } from '../file/validator.ts';
import { changing } from '../tree/scripts.ts';
import ownerText from './owner.sh';
import repositoryText from './repository.sh';

/** The outer functions, and in `$library` those that run as the folder's owner. */
export const FUNCTIONS = `${usersText}\n${ownerText}\nlibrary=${quote(repositoryText)}`;

/** Shell that sets the variables of repository.sh. */
export function settingsOf(fields: Fields): string {
  const { path, repository = '', version = '', remote = 'origin', depth = '', refspec = '' } = fields;
  const { update = true, submodules = true, force = false, single_branch = false, verify_commit = false } = fields;
  const own = { path, repository, version, remote, depth, refspec };
  const flags = { update, submodules, force, single_branch, verify_commit };
  const server = /^https?:\/\/(?:[^/@]*@)?[^/]*/.exec(String(repository))?.[0] ?? '';
  const assignments = Object.entries({ ...own, ...flags, server }).map(
    ([name, value]) => `${name}=${quote(String(value))}\n`,
  );
  return assignments.join('') + exportsOf(environmentOf(fields));
}

function environmentOf(fields: Fields): Fields {
  const { username = '', password = '', key_file, accept_new_host_key, ca_file, validate_certs } = fields;
  const ssh = [
    ...['ssh', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=30'],
    ...(key_file ? ['-o', 'IdentitiesOnly=yes', '-i', String(key_file)] : []),
    ...(accept_new_host_key ? ['-o', 'StrictHostKeyChecking=accept-new'] : []),
    ...[fields.ssh_options ?? []].flat().flatMap((option) => ['-o', String(option)]),
  ];
  return {
    git_username: username,
    git_password: password,
    GIT_SSH_COMMAND: ssh.map(quote).join(' '),
    ...(ca_file && { GIT_SSL_CAINFO: ca_file }),
    ...(validate_certs === false && { GIT_SSL_NO_VERIFY: '1' }),
  };
}

/** A body that runs a line of shell with the functions of owner.sh. */
export function calling(line: string): (call: Call) => Script {
  const text = changing(`${FUNCTIONS}\nunset password\nsettings=$1\n${line}`);
  return ({ args }) => ({ text, args: [settingsOf(args)] });
}
