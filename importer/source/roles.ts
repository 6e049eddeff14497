import { dirname, join, resolve } from 'node:path';
import { expandPath } from '../../project/inventory/config.ts';
import { isFolder } from '../../project/paths.ts';
import { firstExisting, isFile, readOpenText } from './files.ts';

const INSTALLED = ['~/.ansible/roles', '/usr/share/ansible/roles', '/etc/ansible/roles'];
const COLLECTIONS = ['~/.ansible/collections', '/usr/share/ansible/collections'];

export function isRole(folder: string): boolean {
  return ['tasks', 'meta', 'defaults', 'vars', 'handlers'].some((part) => isFolder(join(folder, part)));
}

/** The folder of a role, where Ansible would look for it. `near` is the role that asks for it. */
export function findRole(name: string, top: string, near: string | undefined): string | undefined {
  const folders = [
    join(top, 'roles'),
    ...configured(top, 'ANSIBLE_ROLES_PATH', 'roles_path'),
    ...INSTALLED.map((path) => expandPath(path)),
    ...(near ? [dirname(near)] : []),
    top,
  ];
  const [, space, collection, role] = /^(\w+)\.(\w+)\.(\w+)$/.exec(name) ?? [];
  const collections = [
    join(top, 'collections'),
    ...configured(top, 'ANSIBLE_COLLECTIONS_PATH', 'collections_paths?'),
    ...COLLECTIONS.map((path) => expandPath(path)),
  ];
  const found = [
    ...folders.map((folder) => resolve(folder, expandPath(name))),
    role && firstExisting(`ansible_collections/${space}/${collection}/roles/${role}`, collections),
    // A collection's roles name each other in full.
    role && near && isFile(join(near, '../../galaxy.yml')) && join(dirname(near), role),
  ];
  return found.find((path): path is string => typeof path === 'string' && isRole(path));
}

function configured(top: string, variable: string, key: string): string[] {
  const file = firstExisting('ansible.cfg', [process.cwd(), top]);
  const written = file && new RegExp(`^${key}\\s*[=:]\\s*(.+)$`, 'm').exec(readOpenText(file) ?? '')?.[1];
  const paths = (text: string | undefined, base: string): string[] =>
    text ? text.split(':').map((path) => resolve(base, expandPath(path.trim()))) : [];
  return [...paths(process.env[variable], process.cwd()), ...paths(written, dirname(file ?? top))];
}
